/* A table with one point per row, such as --points. Coordinates are found and parsed as for records. */
#pragma once

#include "data/point.h"
#include "io/records/coordinates/point_columns.h"
#include "io/table/table.h"

/* The coordinate columns are the table's first requests. The caller's request i has the index
 * RK_POINT_REQUEST_COUNT + i. */
constexpr size_t RK_POINT_REQUEST_COUNT = RK_POINT_COLUMN_COUNT;

/* Zero-initialize it. */
typedef struct {
    rk_table *table; /* for rk_table_read_row and for the other columns */
    rk_point_parser parser;
    rk_point_layout layout;
} rk_point_table;

/* Applies the coordinate column, CRS and encoding `options`. `extra_requests` may be nullptr if `extra_count`
 * is 0. The caller frees `points`, even after a failure. */
rk_status rk_point_table_open(rk_context *ctx, const rk_record_options *options, const char *path,
                              const rk_column_request *extra_requests, size_t extra_count,
                              rk_point_table *points);
void rk_point_table_free(rk_point_table *points);

/* Sets *out to the current row's point, or to two NaNs if a coordinate is missing. Returns RK_ERROR_INPUT if
 * one is unparsable or out of range. */
rk_status rk_point_table_read_point(rk_context *ctx, const rk_point_table *points, rk_point *out);
