/* Removal of the patches (connected components) of a range that lie far from every record. */
#pragma once

#include "ranges/range_generation.h"

/* Keeps a patch of `range` if it contains a cell of `footprint`, or lies within 100 km of such a cell or of a
 * patch that contains one. A marine species' distances are measured by water. The sets must be sorted, and
 * stay nested. An empty footprint changes nothing. */
rk_status rk_range_remove_remote_patches(rk_context *ctx, const rk_mask *mask, rk_footprint footprint,
                                         rk_range *range);

/* Applies that to ranges[i], of the species of rows[i], for each i below `count`, if `model` is calibrated.
 */
rk_status rk_remove_remote_patches(rk_context *ctx, const rk_model *model, const rk_mask *mask,
                                   const rk_threshold_row *rows, size_t count, rk_range *ranges);
