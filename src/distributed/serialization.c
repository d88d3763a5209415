#include "distributed/serialization.h"

#include "base/memory.h"

#include <string.h>

/* Points *bytes at the next `size` unread bytes, and advances past them. */
static rk_status consume_bytes(rk_context *ctx, rk_serializer *serializer, size_t size, const char **bytes) {
    *bytes = rk_byte_reader_take(&serializer->reader, size);
    if (!*bytes)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "serialized results are truncated: %zu bytes remain, expected %zu. Another build may "
                       "have written them",
                       serializer->reader.size - serializer->reader.offset, size);
    return RK_OK;
}

rk_status rk_serialize_bytes(rk_context *ctx, rk_serializer *serializer, void *bytes, size_t size) {
    const char *source = nullptr;
    if (size == 0)
        return RK_OK;
    if (!serializer->is_reading)
        return rk_string_buffer_append(ctx, &serializer->buffer, bytes, size);
    RK_TRY(consume_bytes(ctx, serializer, size, &source));
    memcpy(bytes, source, size);
    return RK_OK;
}

rk_status rk_serialize_array(rk_context *ctx, rk_serializer *serializer, void *pointer_address, size_t count,
                             size_t item_size) {
    void *items = nullptr;
    if (count == 0)
        return RK_OK;
    if (serializer->is_reading) {
        items = rk_allocate(ctx, count, item_size);
        memcpy(pointer_address, (const void *)&items, sizeof items);
    } else {
        memcpy((void *)&items, pointer_address, sizeof items);
    }
    return items ? rk_serialize_bytes(ctx, serializer, items, count * item_size) : RK_ERROR_MEMORY;
}

rk_status rk_serialize_interned_string(rk_context *ctx, rk_serializer *serializer, const char **string) {
    size_t length = *string ? strlen(*string) : 0;
    const char *source = nullptr;
    RK_TRY(RK_SERIALIZE(serializer, length));
    if (length == 0)
        return RK_OK;
    if (!serializer->is_reading)
        return rk_string_buffer_append(ctx, &serializer->buffer, *string, length);
    RK_TRY(consume_bytes(ctx, serializer, length, &source));
    return rk_intern_string(ctx, source, length, string);
}
