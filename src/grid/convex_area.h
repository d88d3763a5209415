/* The area of the minimum convex polygon (MCP) of points on the WGS 84 ellipsoid. */
#pragma once

#include "base/context.h"
#include "grid/sphere.h"

/* Returns the unit vector of `point` on the authalic sphere, which preserves the areas of the ellipsoid. */
rk_vector rk_point_to_authalic_vector(rk_point point);

/* Sets *center to the center of the smallest cap that contains `count` (at least 1) unit vectors. Returns
 * false if that cap is a hemisphere or larger. */
bool rk_find_enclosing_cap_center(const rk_vector *directions, size_t count, rk_vector *center);

/* Sets *out to the area of the convex hull, with geodesic edges, of `count` results of
 * rk_point_to_authalic_vector; or to NaN if no hemisphere contains them. */
rk_status rk_compute_convex_area_km2(rk_context *ctx, const rk_vector *directions, size_t count, double *out);
