/* Conversion of spherical polygons to polygons on the longitude-latitude plane. */
#pragma once

#include "data/shape.h"

/* Appends to *out the area that `rings` bound, split at the antimeridian. The rings have the area on their
 * left, and neither touch nor cross; their `is_hole` is ignored. `contains_north_pole` describes the area.
 * The caller frees *out, even on failure. */
rk_status rk_split_at_antimeridian(rk_context *ctx, const rk_shape *rings, bool contains_north_pole,
                                   rk_shape *out);
