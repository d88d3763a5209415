/* Removal of the small polygons that clipping leaves: rocks, slivers, and shores that an outline only
 * overshot. */
#pragma once

#include "data/shape.h"
#include "grid/cell_set.h"
#include "models/footprints.h"

/* The pointers are borrowed. */
typedef struct {
    const rk_cell_set *cells; /* that were outlined */
    rk_footprint footprint;
    double min_area_km2;
    const rk_shape *required; /* polygons that must stay covered, or nullptr */
} rk_fragment_filter;

/* Returns the area below which a polygon adds nothing to a map of `shape`. */
double rk_get_min_fragment_km2(const rk_shape *shape);

/* Removes from `shape` each polygon that is below the minimum area or lies outside the cells, unless it is in
 * a recorded cell or covers a required polygon. The caller frees `shape`, even on failure. */
rk_status rk_remove_fragments(rk_context *ctx, rk_fragment_filter filter, rk_shape *shape);
