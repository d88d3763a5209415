/* Statistics of a file of ranges, which holds either polygons or a table of H3 cells. */
#pragma once

#include "base/strings.h"
#include "io/vector/range_writer.h"

typedef enum { RK_RANGE_FILE_NONE, RK_RANGE_FILE_POLYGONS, RK_RANGE_FILE_CELLS } rk_range_file_type;

/* Zero-initialize it. */
typedef struct {
    rk_range_file_type type;
    rk_string_list species;
    size_t cell_count; /* for RK_RANGE_FILE_CELLS */

    /* For RK_RANGE_FILE_POLYGONS. */
    size_t polygon_count, empty_range_count;
    double min_area_km2, max_area_km2; /* of the ranges that are not empty */
    rk_box bounds;
    bool has_layer[RK_LAYER_COUNT]; /* set for the layers after RK_LAYER_RANGES */
    bool has_habitat;
} rk_range_file_summary;

/* Leaves `out` as RK_RANGE_FILE_NONE if `path` is missing, is a pipe or has other contents. The caller frees
 * `out`, even on failure. */
rk_status rk_range_file_summary_read(rk_context *ctx, const char *path, rk_range_file_summary *out);
void rk_range_file_summary_free(rk_range_file_summary *summary);
