#include "io/predictions/npy.h"

#include "base/memory.h"
#include "base/number.h"
#include "io/table/field.h"

#include <float.h>
#include <math.h>
#include <stdckdint.h>
#include <string.h>
#include <utf8proc.h>

static const char MAGIC[] = "\x93NUMPY";
constexpr size_t MAGIC_SIZE = sizeof MAGIC - 1;
constexpr size_t MAX_HEADER_SIZE = 10000;
constexpr size_t CODE_POINT_SIZE = 4; /* strings are UTF-32 */
constexpr size_t MAX_STRING_LENGTH = 1000;
constexpr size_t CHUNK_SIZE = 1 << 22;

static rk_status read_exactly(rk_context *ctx, rk_stream *stream, char *bytes, size_t size) {
    size_t read_size = 0;
    RK_TRY(rk_stream_read(ctx, stream, bytes, size, &read_size));
    return read_size == size
               ? RK_OK
               : rk_fail(ctx, RK_ERROR_INPUT, "%s is truncated; save or copy it again", stream->name);
}

static uint64_t decode_unsigned(const char *bytes, size_t size, bool is_big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (unsigned char)bytes[is_big_endian ? i : size - 1 - i];
    return bits;
}

static rk_status read_header(rk_context *ctx, rk_stream *stream, char header[MAX_HEADER_SIZE + 1]) {
    char prefix[MAGIC_SIZE + 2], length_bytes[4];
    RK_TRY(read_exactly(ctx, stream, prefix, sizeof prefix));
    int version = (unsigned char)prefix[MAGIC_SIZE];
    if (memcmp(prefix, MAGIC, MAGIC_SIZE) != 0 || version < 1 || version > 3)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s is not a NumPy array of format 1, 2 or 3", stream->name);
    size_t length_size = version == 1 ? 2 : 4;
    RK_TRY(read_exactly(ctx, stream, length_bytes, length_size));
    size_t header_size = decode_unsigned(length_bytes, length_size, false);
    if (header_size > MAX_HEADER_SIZE)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has a damaged header", stream->name);
    header[header_size] = '\0';
    return read_exactly(ctx, stream, header, header_size);
}

/* Returns the text after `key` in the header, which is a Python dictionary; empty if the key is absent. */
static rk_field find_header_value(const char *header, const char *key) {
    const char *value = strstr(header, key);
    value = value ? value + strlen(key) : "";
    return rk_field_from_string(value + strspn(value, ": "));
}

static bool consume_count(rk_field *text, size_t *count) {
    size_t digit_count = strspn(text->chars, "0123456789");
    if (digit_count == 0 || digit_count > 12)
        return false;
    *count = strtoull(text->chars, nullptr, 10);
    *text = rk_field_from_string(text->chars + digit_count + strspn(text->chars + digit_count, "L, "));
    return true;
}

static bool parse_dtype(rk_field text, rk_npy_array *out) {
    if (!rk_field_consume_prefix(&text, "'") || text.length < 2 || !strchr("<>|", text.chars[0]))
        return false;
    out->is_big_endian = text.chars[0] == '>';
    out->kind = text.chars[1];
    size_t size = 0;
    if (!consume_count(&(rk_field){text.chars + 2, text.length - 2}, &size))
        return false;
    out->item_size = out->kind == 'U' ? size * CODE_POINT_SIZE : size;
    if (out->kind == 'U')
        return size > 0 && size <= MAX_STRING_LENGTH;
    return strchr("fiu", out->kind) &&
           (size == 2 || size == 4 || size == 8 || (size == 1 && out->kind != 'f'));
}

static bool parse_shape(rk_field text, rk_npy_array *out) {
    out->column_count = 1;
    if (!rk_field_consume_prefix(&text, "(") || !consume_count(&text, &out->row_count))
        return false;
    consume_count(&text, &out->column_count);
    return rk_field_consume_prefix(&text, ")") && out->column_count > 0;
}

static rk_status parse_header(rk_context *ctx, const char *name, const char *header, rk_npy_array *out) {
    rk_field order = find_header_value(header, "'fortran_order'");
    out->is_column_major = rk_field_consume_prefix(&order, "True");
    if (!out->is_column_major && !rk_field_consume_prefix(&order, "False"))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has a damaged header", name);
    if (!parse_dtype(find_header_value(header, "'descr'"), out))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s contains %s; save it again with .astype(float), .astype(int) or .astype(str)",
                       name,
                       out->kind == 'O' ? "pickled Python objects, which are never loaded"
                                        : "neither plain numbers nor short texts");
    if (!parse_shape(find_header_value(header, "'shape'"), out))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s must have one or two dimensions, and a column", name);
    return RK_OK;
}

rk_status rk_npy_read(rk_context *ctx, rk_stream *stream, rk_npy_array *out) {
    char header[MAX_HEADER_SIZE + 1];
    size_t size = 0, capacity = 0, trailing_size = 0;
    RK_TRY(read_header(ctx, stream, header));
    RK_TRY(parse_header(ctx, stream->name, header, out));
    if (ckd_mul(&size, out->row_count, out->column_count * out->item_size))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has a damaged header", stream->name);
    /* Allocate as data arrives, because a corrupt header can declare any size. */
    for (size_t offset = 0, chunk_size = 0; offset < size; offset += chunk_size) {
        chunk_size = RK_MIN(size - offset, CHUNK_SIZE);
        RK_TRY(RK_RESERVE(out->bytes, capacity, offset + chunk_size));
        RK_TRY(read_exactly(ctx, stream, out->bytes + offset, chunk_size));
        RK_TRY(rk_poll_cancel(ctx));
    }
    /* Reading past the end also makes an archive verify its CRC. */
    RK_TRY(rk_stream_read(ctx, stream, header, 1, &trailing_size));
    return trailing_size ? rk_fail(ctx, RK_ERROR_INPUT, "%s is longer than its header says", stream->name)
                         : RK_OK;
}

static const char *get_item_address(const rk_npy_array *array, size_t row, size_t column) {
    size_t index =
        array->is_column_major ? column * array->row_count + row : row * array->column_count + column;
    return array->bytes + index * array->item_size;
}

/* Decodes an IEEE 754 binary16 value. */
static double decode_half_float(uint64_t bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? (1024 + fraction) * 0x1p-25 * (1U << exponent)
                                      : fraction * 0x1p-24;
    return bits >> 15 ? -magnitude : magnitude;
}

double rk_npy_get_number(const rk_npy_array *array, size_t row, size_t column) {
    size_t size = array->item_size;
    if (array->kind == 'U')
        return NAN;
    union {
        uint64_t bits;
        double float64;
        float float32;
    } item = {decode_unsigned(get_item_address(array, row, column), size, array->is_big_endian)};
    if (array->kind == 'f')
        return size == 2 ? decode_half_float(item.bits) : size == 4 ? item.float32 : item.float64;
    if (array->kind == 'u')
        return (double)item.bits;
    return size == 1   ? (int8_t)item.bits
           : size == 2 ? (int16_t)item.bits
           : size == 4 ? (int32_t)item.bits
                       : (double)(int64_t)item.bits;
}

rk_status rk_npy_get_string(rk_context *ctx, const rk_npy_array *array, size_t row, rk_string_buffer *text) {
    char chars[RK_NUMBER_SIZE];
    text->length = 0;
    if (array->kind != 'U')
        return rk_string_buffer_append(ctx, text, chars,
                                       rk_number_format(rk_npy_get_number(array, row, 0), DBL_DIG, chars));
    RK_TRY(rk_string_buffer_append(ctx, text, "", 0));
    for (size_t offset = 0; offset < array->item_size; offset += CODE_POINT_SIZE) {
        uint64_t code_point =
            decode_unsigned(get_item_address(array, row, 0) + offset, CODE_POINT_SIZE, array->is_big_endian);
        if (code_point == 0)
            break;
        bool is_valid = code_point <= INT32_MAX && utf8proc_codepoint_valid((int32_t)code_point);
        utf8proc_ssize_t length =
            utf8proc_encode_char(is_valid ? (int32_t)code_point : '?', (uint8_t *)chars);
        RK_TRY(rk_string_buffer_append(ctx, text, chars, (size_t)length));
    }
    return RK_OK;
}
