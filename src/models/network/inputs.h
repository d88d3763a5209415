/* SINR's input encoding of a point: sines and cosines of its coordinates, then standardized layer values. */
#pragma once

#include "data/predictors.h"

typedef struct {
    bool has_coordinates;
    const rk_predictors *layers;       /* may be nullptr */
    const rk_layer_summary *summaries; /* of each layer in the training data */
} rk_sinr_inputs;

constexpr size_t RK_COORDINATE_INPUT_COUNT = 4;

/* Fills out[input * stride + point] for points[point_count]. A missing layer value becomes 0, the
 * standardized mean. */
rk_status rk_sinr_inputs_fill(rk_context *ctx, const rk_sinr_inputs *inputs, const rk_point *points,
                              size_t point_count, float *out, size_t stride);
