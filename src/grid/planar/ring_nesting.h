/* Assembly of rings on the longitude-latitude plane into polygons. */
#pragma once

#include "data/shape.h"

/* Appends `planar_rings`, which do not cross, to `out` by descending shell area, each shell followed by its
 * holes. Holes are the clockwise rings, whatever their `is_hole`. */
rk_status rk_group_holes_with_shells(rk_context *ctx, const rk_shape *planar_rings, rk_shape *out);
