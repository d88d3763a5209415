/* Writes ranges as a table of species and H3 cells. */
#pragma once

#include "ranges/range_summary.h"

/* Writes the cells that each range occupies, as ranges/occupancy/range_cells.h defines them, all at one
 * resolution. The model, plan and thresholds of `results` define the ranges. In its summaries, only
 * polygon_count is set: to 0 for an empty range, and otherwise to 1. Emits a note about empty ranges. All
 * ranks must call it, but only rank 0 gets the summaries. The caller frees `results`, even on failure. */
rk_status rk_cell_table_write(rk_context *ctx, const char *path, rk_range_results *results);
