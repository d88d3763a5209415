/* Conversion of polygons to cells. A cell is selected if its center is inside. */
#pragma once

#include "grid/cell_set.h"
#include "grid/region.h"

/* Returns the subset of a tile's `cells` for which `region` contains centers[slot]. */
rk_tile_bitset rk_polyfill_tile(const rk_region *region, rk_tile_bitset cells,
                                const rk_point centers[RK_TILE_CELL_COUNT]);

/* Fills the empty `set` with the cells whose centers are in `region`. */
rk_status rk_polyfill_region(rk_context *ctx, const rk_region *region, rk_cell_set *set);

/* Fills the empty `set` with the cells whose centers are in `shape`. If a nonempty shape contains no center,
 * it sets *is_too_small and adds the cells of the shape's vertices instead. */
rk_status rk_polyfill_shape(rk_context *ctx, const rk_shape *shape, rk_cell_set *set, bool *is_too_small);

/* An rk_cap_predicate on an rk_region. Returns false only if `region` and `cap` are disjoint. */
bool rk_region_may_intersect_cap(const void *region, rk_cap cap);
