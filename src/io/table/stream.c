#include "io/table/stream.h"

#include "base/memory.h"

#include <string.h>

rk_status rk_stream_read(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity, size_t *size) {
    *size = RK_MIN(stream->peeked_size, capacity);
    memmove(bytes, stream->peeked, *size);
    stream->peeked_size -= *size;
    memmove(stream->peeked, stream->peeked + *size, stream->peeked_size);
    for (size_t chunk_size = 1; chunk_size && *size < capacity; *size += chunk_size)
        RK_TRY(stream->read(ctx, stream, bytes + *size, capacity - *size, &chunk_size));
    return RK_OK;
}

rk_status rk_stream_peek(rk_context *ctx, rk_stream *stream) {
    size_t size = 0;
    RK_TRY(rk_stream_read(ctx, stream, stream->peeked, RK_STREAM_PEEK_SIZE, &size));
    stream->peeked_size = size;
    return RK_OK;
}

bool rk_stream_starts_with(const rk_stream *stream, const char *signature) {
    size_t length = strlen(signature);
    return stream->peeked_size >= length && memcmp(stream->peeked, signature, length) == 0;
}

void rk_stream_free(rk_stream *stream) {
    while (stream) {
        rk_stream *source = stream->source;
        if (stream->destroy)
            stream->destroy(stream);
        free(stream);
        stream = source;
    }
}
