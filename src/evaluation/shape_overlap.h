/* The areas of two shapes and of their intersection, by adaptive integration along parallels. */
#pragma once

#include "data/shape.h"

/* The sizes of a predicted range, of an actual range and of their intersection, in one unit. */
typedef struct {
    double shared, predicted, actual;
} rk_overlap_sizes;

/* Sets *out in km2 on the WGS 84 ellipsoid. Each polygon must be valid, but those of one shape may overlap,
 * and then count once. The relative error is about 1e-5, whatever the sizes and positions of the polygons. */
rk_status rk_compute_shape_overlap(rk_context *ctx, const rk_shape *predicted, const rk_shape *actual,
                                   rk_overlap_sizes *out);
