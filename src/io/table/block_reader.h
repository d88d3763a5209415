/* Reads a table's text as blocks of complete rows, which threads can parse concurrently. */
#pragma once

#include "io/table/header.h"
#include "io/table/stream.h"

/* Zero-initialize it, set `stream`, then call rk_block_reader_find_header or rk_block_reader_set_header. */
typedef struct {
    rk_stream *stream; /* owned */
    rk_header header;
    rk_column_requests requests; /* borrowed */
    size_t *columns;             /* for each request, its column index or RK_NO_COLUMN */
    size_t probe_column; /* a required column; a row with a number in it is neither blank nor a header */
    rk_string_buffer lookahead; /* text read from the stream but not yet returned in a block */
    size_t line;                /* the line number at the start of `lookahead` */
    bool is_at_end;             /* of the stream */
    bool converts_bare_returns; /* a carriage return without a newline ends a line */
} rk_block_reader;

/* Detects the header, and matches `requests` to its columns. Sets *is_found to false if no line has the
 * required columns. */
rk_status rk_block_reader_find_header(rk_context *ctx, rk_block_reader *reader, rk_column_requests requests,
                                      bool *is_found);
/* Copies a `header` from external metadata, skips `header_line_count` lines, and matches `requests` to the
 * columns. */
rk_status rk_block_reader_set_header(rk_context *ctx, rk_block_reader *reader, rk_column_requests requests,
                                     const rk_header *header, size_t header_line_count);
/* Call if no header was found: treats each line as the value of the only requested column. Returns
 * RK_ERROR_INPUT if the file is empty or binary. */
rk_status rk_block_reader_use_lines(rk_context *ctx, rk_block_reader *reader);
/* Returns RK_ERROR_INPUT with the reason that no header was found. If a column is missing, `remedy` ends the
 * message. */
rk_status rk_block_reader_fail_header(rk_context *ctx, const rk_block_reader *reader, const char *remedy);
void rk_block_reader_free(rk_block_reader *reader);

/* Reads the next block. block->size is 0 at the end of the table. Not thread-safe. */
rk_status rk_block_reader_read_block(rk_context *ctx, rk_block_reader *reader, rk_row_block *block);
/* Copies the complete rows of the lookahead into `block`, without consuming them. */
rk_status rk_block_reader_peek_block(rk_context *ctx, const rk_block_reader *reader, rk_row_block *block);

/* Advances `block` to its next data row, skipping blank rows, comments and repeated headers. Sets *has_row to
 * false at the end of the block. Returns RK_ERROR_INPUT for a malformed row. Thread-safe. */
rk_status rk_block_reader_parse_row(rk_context *ctx, const rk_block_reader *reader, rk_row_block *block,
                                    bool *has_row);

/* The same for a single-threaded caller, but reads blocks as needed, so *has_row is false only at the end of
 * the table. Zero-initialize `block`. */
rk_status rk_block_reader_read_row(rk_context *ctx, rk_block_reader *reader, rk_row_block *block,
                                   bool *has_row);

/* Returns the current row's field for the request with index `request`, or the column's default if the field
 * is empty. */
static inline rk_field rk_block_reader_get_field(const rk_block_reader *reader, const rk_row_block *block,
                                                 size_t request) {
    const rk_header *header = &reader->header;
    size_t column = reader->columns[request];
    if (column >= header->defaults.count)
        return rk_row_block_get_field(block, column);
    rk_field field = rk_row_block_get_field(block, column < header->stored_count ? column : RK_NO_COLUMN);
    return field.length ? field : rk_field_from_string(header->defaults.items[column]);
}

/* Returns RK_ERROR_INPUT, naming the current line of `block`, if `field` is not valid UTF-8. */
rk_status rk_block_reader_check_utf8(rk_context *ctx, const rk_block_reader *reader,
                                     const rk_row_block *block, rk_field field);
