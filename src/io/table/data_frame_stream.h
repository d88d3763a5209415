/* Presents a serialized Python or R data frame as CSV text. The bindings serialize columns in binary, because
 * formatting the numbers in those languages would take longer than most commands do. bindings/README.md
 * describes the format. */
#pragma once

#include "base/strings.h"
#include "io/table/stream.h"

#define RK_DATA_FRAME_SIGNATURE "\x89rangekit frame\n"

/* Replaces *stream, which starts with the signature, with a CSV stream that owns it. Returns RK_ERROR_INPUT
 * if the data is truncated or invalid. The caller frees *stream, even after a failure. */
rk_status rk_data_frame_stream_wrap(rk_context *ctx, rk_stream **stream);

/* The type information that the CSV text lacks. It is owned by its stream. */
typedef struct rk_data_frame rk_data_frame;

typedef struct {
    rk_string_list levels; /* the distinct strings, borrowed; empty for a numeric column */
    bool is_factor;
    bool is_index; /* the column contains row labels */
} rk_data_frame_column;

/* Returns nullptr if `stream` is not a data frame. The next two functions accept nullptr. */
const rk_data_frame *rk_stream_get_data_frame(const rk_stream *stream);
/* Returns whether the longitude and latitude columns come from point geometry with a CRS. */
bool rk_data_frame_has_crs(const rk_data_frame *frame);
/* Returns a zeroed struct if there is no such column. */
rk_data_frame_column rk_data_frame_get_column(const rk_data_frame *frame, size_t column);
/* Returns the value of a string column at `line` of the CSV text, which must have been read; or nullptr if
 * the value is missing. */
const char *rk_data_frame_get_string(const rk_data_frame *frame, size_t column, size_t line);
