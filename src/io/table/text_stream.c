#include "io/table/text_stream.h"

#include "base/memory.h"
#include "io/table/data_frame_stream.h"
#include "io/table/field.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>
#include <zlib.h>

static constexpr size_t INPUT_BUFFER_SIZE = 1 << 16;

typedef struct {
    rk_stream stream;
    z_stream zlib;
    bool is_between_members;
    char input[INPUT_BUFFER_SIZE];
} gzip_stream;

/* Concatenated gzip files are one file with several members. zlib checks each member's length and CRC. */
static rk_status read_gzip(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity, size_t *size) {
    gzip_stream *gzip = (gzip_stream *)stream;
    z_stream *zlib = &gzip->zlib;
    zlib->next_out = (Bytef *)bytes;
    zlib->avail_out = (uInt)RK_MIN(capacity, UINT_MAX);
    for (*size = 0; !*size; *size = (size_t)((char *)zlib->next_out - bytes)) {
        if (!zlib->avail_in) {
            size_t input_size = 0;
            RK_TRY(rk_stream_read(ctx, stream->source, gzip->input, INPUT_BUFFER_SIZE, &input_size));
            zlib->next_in = (Bytef *)gzip->input;
            zlib->avail_in = (uInt)input_size;
        }
        if (!zlib->avail_in && gzip->is_between_members)
            return RK_OK;
        int result = inflate(zlib, Z_NO_FLUSH);
        gzip->is_between_members = result == Z_STREAM_END;
        if (result != Z_OK && (!gzip->is_between_members || inflateReset(zlib) != Z_OK))
            return rk_fail(ctx, RK_ERROR_INPUT, "%s: the gzip data is %s; download or copy the file again",
                           stream->name, result == Z_BUF_ERROR ? "truncated" : "damaged");
    }
    return RK_OK;
}

static void destroy_gzip(rk_stream *stream) {
    inflateEnd(&((gzip_stream *)stream)->zlib);
}

static rk_status wrap_in_gzip_stream(rk_context *ctx, rk_stream **stream) {
    gzip_stream *gzip = nullptr;
    RK_TRY(RK_NEW(gzip, 1));
    gzip->stream =
        (rk_stream){.read = read_gzip, .destroy = destroy_gzip, .source = *stream, .name = (*stream)->name};
    *stream = &gzip->stream;
    return inflateInit2(&gzip->zlib, MAX_WBITS + 16) == Z_OK ? RK_OK
                                                             : rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
}

/* Converts its source to UTF-8. */
typedef struct {
    rk_stream stream;
    iconv_t converter;
    size_t input_size; /* bytes of `input` that are not yet converted */
    rk_field pending;  /* the part of `output` that is not yet read */
    char input[INPUT_BUFFER_SIZE], output[4 * INPUT_BUFFER_SIZE];
} iconv_stream;

static rk_status convert_next_chunk(rk_context *ctx, iconv_stream *decoder) {
    size_t read_size = 0, output_space = sizeof decoder->output;
    RK_TRY(rk_stream_read(ctx, decoder->stream.source, decoder->input + decoder->input_size,
                          INPUT_BUFFER_SIZE - decoder->input_size, &read_size));
    decoder->input_size += read_size;
    char *input = decoder->input, *output = decoder->output;
    if (iconv(decoder->converter, &input, &decoder->input_size, &output, &output_space) == (size_t)-1 &&
        (errno == EILSEQ || output == decoder->output))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s is not valid text in the specified encoding; check --encoding",
                       decoder->stream.name);
    memmove(decoder->input, input, decoder->input_size);
    decoder->pending = (rk_field){decoder->output, sizeof decoder->output - output_space};
    return RK_OK;
}

static rk_status read_iconv(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity, size_t *size) {
    iconv_stream *decoder = (iconv_stream *)stream;
    if (!decoder->pending.length)
        RK_TRY(convert_next_chunk(ctx, decoder));
    *size = rk_field_consume_bytes(&decoder->pending, bytes, capacity);
    return RK_OK;
}

static void destroy_iconv(rk_stream *stream) {
    iconv_close(((iconv_stream *)stream)->converter);
}

static rk_status wrap_in_iconv_stream(rk_context *ctx, const char *encoding, rk_stream **stream) {
    iconv_stream *decoder = nullptr;
    RK_TRY(RK_NEW(decoder, 1));
    decoder->stream = (rk_stream){.read = read_iconv, .source = *stream, .name = (*stream)->name};
    *stream = &decoder->stream;
    decoder->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder->converter == -1)
        return rk_fail(ctx, RK_ERROR_USAGE, "%s: unknown encoding '%s'; `iconv -l` lists the known ones",
                       decoder->stream.name, encoding);
    decoder->stream.destroy = destroy_iconv;
    return RK_OK;
}

rk_status rk_text_stream_wrap(rk_context *ctx, const char *encoding, rk_stream **stream) {
    RK_TRY(rk_stream_peek(ctx, *stream));
    if (rk_stream_starts_with(*stream, RK_DATA_FRAME_SIGNATURE))
        return rk_data_frame_stream_wrap(ctx, stream);
    if (rk_stream_starts_with(*stream, "\x1f\x8b"))
        RK_TRY(wrap_in_gzip_stream(ctx, stream));
    return encoding ? wrap_in_iconv_stream(ctx, encoding, stream) : RK_OK;
}
