/* Binarizes a batch of species' scores into ranges, as sets of H3 cells. */
#pragma once

#include "ranges/tile_scan.h"
#include "thresholds/thresholds.h"

/* Indexes into rk_range.sets, which starts with the levels. */
enum { RK_RANGE_SET_HABITAT = RK_LEVEL_COUNT, RK_RANGE_SET_COUNT };

/* One species' cell sets, which all have the same resolution. */
typedef union {
    struct {
        rk_cell_set levels[RK_LEVEL_COUNT];
        rk_cell_set habitat; /* a subset of RK_LEVEL_RANGE; empty unless the plan includes_habitat */
    };
    rk_cell_set sets[RK_RANGE_SET_COUNT];
} rk_range;

/* Fills the zeroed ranges[i] from rows[i], for each i below `count`. The caller frees each range, even on
 * failure. `stage` labels the progress reports, or is nullptr. */
rk_status rk_generate_ranges(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                             const rk_threshold_row *rows, size_t count, const char *stage, rk_range *ranges);
void rk_range_free(rk_range *range);

/* For an rk_scan_visitor: fills the zeroed cells[i] with the allowed cells of `scanned` that score at least
 * thresholds[i]. Returns false only if all the sets are empty. */
bool rk_binarize_tile(const rk_scanned_tile *scanned, const float *thresholds, size_t threshold_count,
                      rk_tile_bitset *cells);
