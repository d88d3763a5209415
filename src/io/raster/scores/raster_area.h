/* The area of a thresholded score raster. */
#pragma once

#include "io/raster/layers/layer.h"

/* Sets *out to the area on the sphere of the pixels whose value is at least `threshold`. Thread-safe. */
rk_status rk_layer_compute_area_km2(rk_context *ctx, const rk_layer *layer, float threshold, double *out);
