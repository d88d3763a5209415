/* Sorts one species' records by longitude, then latitude. */
#pragma once

#include "data/records.h"

/* On entry `points` is grouped by record flag, with flag_counts[f] points for flag f. Sorts all of them, with
 * the lower flag first among equal points. If any point has a flag, writes each point's flag to `flags`;
 * otherwise `flags` is unused. */
rk_status rk_sort_flagged_points(rk_context *ctx, rk_point *points,
                                 const size_t flag_counts[RK_RECORD_FLAG_COUNT], uint8_t *flags);
