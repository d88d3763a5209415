/* A shape that is indexed for point-in-polygon queries, as spans along evenly spaced parallels. */
#pragma once

#include "data/shape.h"

#include <stdint.h>

typedef struct rk_region rk_region;

typedef enum { RK_COVERS_NONE, RK_COVERS_SOME, RK_COVERS_ALL } rk_box_coverage;

/* Indexes `shape`, whose polygons may overlap. Queries round latitudes by at most 1/65,536 of the shape's
 * height or 3 m, whichever is greater. The caller releases *out with rk_region_free. */
rk_status rk_region_new(rk_context *ctx, const rk_shape *shape, rk_region **out);
/* The same, but faster to build: its rows are at least `min_row_degrees` apart, and queries round latitudes
 * to them. */
rk_status rk_region_new_coarse(rk_context *ctx, const rk_shape *shape, double min_row_degrees,
                               rk_region **out);
/* `region` may be nullptr. */
void rk_region_free(rk_region *region);
RK_DEFINE_CLEANUP(rk_region, rk_region_free);

/* Returns the 1-based index of a polygon that contains `point`, or 0 if none does. */
uint32_t rk_region_find_polygon(const rk_region *region, rk_point point);

static inline bool rk_region_contains(const rk_region *region, rk_point point) {
    return rk_region_find_polygon(region, point) != 0;
}

/* RK_COVERS_NONE and RK_COVERS_ALL hold for every point of `box`. RK_COVERS_SOME guarantees nothing. */
rk_box_coverage rk_region_get_coverage(const rk_region *region, rk_box box);
