/* Operations on whole layers: summary statistics and comparison. */
#pragma once

#include "io/raster/layers/layer_set.h"

/* Computes each layer's summary, infers undeclared NoData values, and protects the layers' files from being
 * overwritten. Collective in a distributed job. */
rk_status rk_layer_set_summarize(rk_context *ctx, rk_layer_set *set);

/* Sets *are_equal to whether two summarized layers have the same grid and the same value in every pixel. */
rk_status rk_layer_compare_pixels(rk_context *ctx, const rk_layer *a, const rk_layer *b, bool *are_equal);
