/* Layer values at points. Each layer is sampled in its own grid, so nothing is resampled twice. All functions
 * are thread-safe. */
#pragma once

#include "io/raster/layers/layer_set.h"

/* Implements rk_predictors.sample; `self` is an rk_layer_set. */
rk_status rk_layer_set_sample(rk_context *ctx, const rk_predictors *self, rk_sampling sampling,
                              const rk_point *points, size_t point_count, float *values, size_t stride);
/* Samples one layer into values[point]. */
rk_status rk_layer_set_sample_layer(rk_context *ctx, const rk_layer_set *set, size_t layer_index,
                                    rk_sampling sampling, const rk_point *points, size_t point_count,
                                    float *values);
/* Sets is_covered[point] to whether any layer has a value in the pixel that contains the point. */
rk_status rk_layer_set_test_coverage(rk_context *ctx, const rk_layer_set *set, const rk_point *points,
                                     size_t point_count, bool *is_covered);
