/* Streams generated ranges into a file: as polygons or as a GeoTIFF. */
#pragma once

#include "io/vector/red_list_fields.h"
#include "ranges/range_stream.h"
#include "ranges/range_summary.h"

/* Every member is borrowed, and may be nullptr. */
typedef struct {
    const rk_records *records; /* for omission rates */
    rk_checkpoints *checkpoints;
    const rk_red_list_options *red_list;

    /* Receives each block of ranges after it has been written and summarized. */
    rk_range_sink *observer;
    /* Receives the polygons of each row, one for each of its sets, in order. It is called on rank 0, on any
     * thread. */
    rk_status (*shape_observer)(rk_context *ctx, void *user, size_t row, const rk_shape *shapes);
    void *observer_data; /* for both observers */
    /* The thresholds with additional levels, which are generated only for the observer. */
    const rk_thresholds *observed_thresholds;
} rk_range_output_options;

/* Returns RK_ERROR_USAGE unless the extension of `path` names a supported format. */
rk_status rk_range_output_check_extension(rk_context *ctx, const char *path);

/* Writes the ranges that the model, plan and thresholds of `results` define, and fills its summaries and
 * bounds. Emits a note about empty ranges. All ranks must call it, but only rank 0 gets the summaries and
 * bounds. The caller frees `results`, even on failure. */
rk_status rk_range_output_write(rk_context *ctx, const rk_range_output_options *options, const char *path,
                                rk_range_results *results);
