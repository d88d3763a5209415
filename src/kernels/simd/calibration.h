/* The default model's calibration network, evaluated on one vector of points at a time. */
#pragma once

#include "base/memory.h"
#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

constexpr size_t UNROLLED_UNITS = 8;

/* Returns `logit` plus the outputs of the hidden units from `first`. Indexes past the last unit add zero. */
static inline vector add_units(const rk_calibration *network, size_t first, const vector *inputs,
                               size_t feature_count, vector logit) {
    vector sums[UNROLLED_UNITS];
    const float *weights[UNROLLED_UNITS];
    for (size_t u = 0; u < UNROLLED_UNITS; u++) {
        size_t unit = RK_MIN(first + u, network->width - 1);
        sums[u] = broadcast(network->biases[unit]);
        weights[u] = network->weights + unit * network->input_count;
    }
    for (size_t k = 0; k < feature_count; k++)
        for (size_t u = 0; u < UNROLLED_UNITS; u++)
            sums[u] += weights[u][k] * inputs[k];
    for (size_t u = 0; u < UNROLLED_UNITS; u++)
        logit +=
            (first + u < network->width ? network->head[first + u] : 0) * vector_max(sums[u], broadcast(0));
    return logit;
}

static void calibrate(const rk_calibration *network, const rk_row *features, size_t feature_count,
                      size_t count, float *logits) {
    vector inputs[RK_MAX_CALIBRATION_INPUTS];
    for (size_t i = 0; i < count; i += LANES) {
        for (size_t k = 0; k < feature_count; k++)
            inputs[k] = vector_min(vector_max(load(features[k] + i, LANES), broadcast(network->limits[k][0])),
                                   broadcast(network->limits[k][1]));
        vector logit = broadcast(network->head[network->width]);
        for (size_t first = 0; first < network->width; first += UNROLLED_UNITS)
            logit = add_units(network, first, inputs, feature_count, logit);
        store(logits + i, logit, LANES);
    }
}
