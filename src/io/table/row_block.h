/* Splits a block of delimited text into rows and fields. */
#pragma once

#include "base/context.h"
#include "io/table/field.h"

#include <stdint.h>

constexpr size_t RK_MAX_ROW_BYTES = 32 << 20;
constexpr size_t RK_MAX_TABLE_COLUMNS = 250000;

typedef struct {
    char separator;
    char quote; /* '\0' if fields are never quoted */
    /* Tab-separated files contain literal quotes as often as enclosing ones. If set, quotes enclose a field
     * only if the resulting row has column_count fields and does not span another complete row. */
    bool allows_stray_quotes;
    size_t column_count;
} rk_dialect;

/* A block of text, with a cursor at its current row. Zero-initialize it. */
typedef struct {
    char *text;
    size_t size, capacity;
    size_t next_offset, next_line; /* the start of the next row */
    size_t line;                   /* the current row's first line, from 1 */
    /* Field i is text[field_starts[i] .. field_starts[i + 1] - 1). All fields beyond the dialect's
     * column_count are merged into one. */
    uint32_t *field_starts;
    size_t field_count, field_capacity;
} rk_row_block;

/* Allocates capacity for `size` bytes of text in `dialect`. */
rk_status rk_row_block_reserve(rk_context *ctx, rk_row_block *block, const rk_dialect *dialect, size_t size);
/* Rewinds the cursor, truncates the text to `size` bytes, and overwrites the bytes after it with padding. */
void rk_row_block_reset(rk_row_block *block, size_t size, size_t first_line);
/* Replaces the block's text with a copy of `text`, and rewinds the cursor. */
rk_status rk_row_block_load(rk_context *ctx, rk_row_block *block, const rk_dialect *dialect, rk_field text,
                            size_t first_line);
void rk_row_block_free(rk_row_block *block);

/* Returns the size in bytes of the leading rows that are complete regardless of what follows the block. Call
 * it before any row is split. */
size_t rk_row_block_measure_complete_rows(rk_row_block *block, const rk_dialect *dialect);

/* Advances to the next row, which must exist, and unquotes its fields in place. Returns false if a quote is
 * not closed. */
bool rk_row_block_split_row(rk_row_block *block, const rk_dialect *dialect);

/* Returns the number of newlines in the `size` bytes at `text`. */
size_t rk_count_lines(const char *text, size_t size);

/* Returns a field of the current row, or an empty field if `column` is out of range. */
static inline rk_field rk_row_block_get_field(const rk_row_block *block, size_t column) {
    if (column >= block->field_count)
        return (rk_field){"", 0};
    rk_field field = {block->text + block->field_starts[column],
                      block->field_starts[column + 1] - block->field_starts[column] - 1};
    /* Fast path: whitespace, apostrophes and non-ASCII bytes all compare low as signed chars. */
    bool is_trimmed = !field.length || ((signed char)field.chars[0] > '\'' &&
                                        (signed char)field.chars[field.length - 1] > ' ');
    return is_trimmed ? field : rk_field_trim_and_unescape(field);
}
