/* Conversion of cell sets to polygons. */
#pragma once

#include "data/shape.h"
#include "grid/cell_set.h"

/* Fills *out, initially zeroed, with valid polygons that cover exactly the cells of `set`. They are split at
 * the antimeridian, and their shells are counterclockwise. The caller frees *out, even on failure. */
rk_status rk_cell_set_to_shape(rk_context *ctx, const rk_cell_set *set, rk_shape *out);
