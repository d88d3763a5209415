/* Reads a table row by row from delimited text, an archive, a worksheet, a GIS layer or a data frame.
 *
 *     static const rk_column_request COLUMNS[] = {{"species|taxon", true}};
 *     RK_AUTO_PTR(rk_table) table = nullptr;
 *     RK_TRY(rk_table_open(ctx, path, nullptr, COLUMNS, countof(COLUMNS), &table));
 *     for (bool has_row;;) {
 *         RK_TRY(rk_table_read_row(ctx, table, &has_row));
 *         if (!has_row)
 *             break;
 *         rk_field species = rk_table_get_field(table, 0);
 *     }
 */
#pragma once

#include "io/table/data_frame_stream.h"
#include "io/table/header.h"

typedef struct rk_table rk_table;

/* Opens `path`, detects the header, and matches a copy of `requests` to its columns. `encoding` is nullptr
 * for UTF-8. Returns RK_ERROR_INPUT unless exactly one table in the file has the required columns. The caller
 * frees *out, which is nullptr after a failure. */
rk_status rk_table_open(rk_context *ctx, const char *path, const char *encoding,
                        const rk_column_request *requests, size_t request_count, rk_table **out);
/* The same with one request, for `column_names`. If no line matches it, each line is a value. */
rk_status rk_table_open_list(rk_context *ctx, const char *path, const char *encoding,
                             const char *column_names, rk_table **out);
/* Accepts nullptr. */
void rk_table_free(rk_table *table);
RK_DEFINE_CLEANUP(rk_table, rk_table_free);

/* Advances to the next row, or sets *has_row to false at the end. Returns RK_ERROR_INPUT if the row is
 * malformed, or if a requested field is not UTF-8. */
rk_status rk_table_read_row(rk_context *ctx, rk_table *table, bool *has_row);
/* Returns the current row's line number, from 1. */
size_t rk_table_get_line(const rk_table *table);

/* In the next four functions, `request` is an index into the requests given to rk_table_open. */

/* Returns an empty field if the table lacks the column. */
rk_field rk_table_get_field(const rk_table *table, size_t request);
/* Sets *out to NaN for a missing value. Returns RK_ERROR_INPUT for any other text that is not a number. */
rk_status rk_table_parse_number(rk_context *ctx, rk_table *table, size_t request, double *out);
/* Returns the column index, or RK_NO_COLUMN if the table lacks the column. */
size_t rk_table_get_column(const rk_table *table, size_t request);
static inline bool rk_table_has_column(const rk_table *table, size_t request) {
    return rk_table_get_column(table, request) != RK_NO_COLUMN;
}

/* Returns the column names; there is at least one. R's row names are a first column named "". */
const rk_string_list *rk_table_get_header(const rk_table *table);
/* rk_table_get_field and rk_table_parse_number by column index. */
rk_field rk_table_get_column_field(const rk_table *table, size_t column);
rk_status rk_table_parse_column_number(rk_context *ctx, rk_table *table, size_t column, double *out);

/* Returns the table's name for messages: the path, followed by the member or worksheet if there is one. */
const char *rk_table_get_name(const rk_table *table);
/* Returns nullptr unless the table is a serialized data frame. */
const rk_data_frame *rk_table_get_data_frame(const rk_table *table);
/* Returns whether the longitude and latitude columns are point geometry, already in WGS 84 degrees. */
bool rk_table_has_crs(const rk_table *table);
