/* Reads NumPy's .npy format, for numeric or Unicode arrays of one or two dimensions. Pickled objects are
 * rejected. */
#pragma once

#include "base/strings.h"
#include "io/table/stream.h"

/* Starts zeroed. A one-dimensional array has one column. */
typedef struct {
    size_t row_count, column_count;
    size_t item_size; /* in bytes */
    char kind;        /* NumPy's dtype.kind: 'f', 'i', 'u', or 'U' for strings */
    bool is_big_endian, is_column_major;
    char *bytes;
} rk_npy_array;

static inline void rk_npy_array_free(rk_npy_array *array) {
    free(array->bytes);
}

/* Reads `stream` to its end. Returns RK_ERROR_INPUT if it is malformed or has another dtype. The caller frees
 * *out, also on failure. */
rk_status rk_npy_read(rk_context *ctx, rk_stream *stream, rk_npy_array *out);

/* Returns an element as a double, or NaN in an array of strings. */
double rk_npy_get_number(const rk_npy_array *array, size_t row, size_t column);
/* Replaces the contents of `text` with the first element of `row` in UTF-8, formatting it if it is a number.
 */
rk_status rk_npy_get_string(rk_context *ctx, const rk_npy_array *array, size_t row, rk_string_buffer *text);
