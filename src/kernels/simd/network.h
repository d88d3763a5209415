/* The element-wise steps of a dense network. kernels.h has their contracts. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

#include "kernels/arithmetic.h"

static void activate(float *values, const float *bias, size_t row_count, size_t width, rk_dropout dropout) {
    const dropout_terms terms = make_dropout_terms(dropout);
    const vector_bits lanes = make_lane_indexes();
    for (size_t start = 0; start < row_count * width; start += width)
        for (size_t i = 0; i < width; i += LANES) {
            vector sum = load(values + start + i, width - i) + load(bias + i, width - i);
            store(values + start + i, compute_activation(sum, lanes + (uint32_t)(start + i), terms),
                  width - i);
        }
}

static void activate_backward(const float *upstream, const float *activations, float gain, size_t row_count,
                              size_t width, float *out, float *bias_gradient) {
    for (size_t start = 0; start < row_count * width; start += width)
        for (size_t i = 0; i < width; i += LANES) {
            size_t remaining = width - i;
            vector gradient = compute_activation_gradient(load(upstream + start + i, remaining),
                                                          load(activations + start + i, remaining), gain);
            store(out + start + i, gradient, remaining);
            store(bias_gradient + i, load(bias_gradient + i, remaining) + gradient, remaining);
        }
}

static void add(const float *a, const float *b, size_t count, float *out) {
    for (size_t i = 0; i < count; i += LANES)
        store(out + i, load(a + i, count - i) + load(b + i, count - i), count - i);
}

static void sigmoid(float *values, size_t count) {
    for (size_t i = 0; i < count; i += LANES)
        store(values + i, vector_sigmoid(load(values + i, count - i)), count - i);
}

static void absence_loss(float *logits, size_t count, float weight, double *loss) {
    size_t i = 0;
    /* The loop that training uses has no branches, so that the CPU pipelines its iterations. */
    for (; !loss && i + LANES <= count; i += LANES)
        store(logits + i, compute_absence_terms(load(logits + i, LANES), weight).gradient, LANES);
    for (; i < count; i += LANES) {
        absence_terms terms = compute_absence_terms(load(logits + i, count - i), weight);
        store(logits + i, terms.gradient, count - i);
        if (!loss)
            continue;
        vector logs = vector_log(terms.likelihood);
        for (size_t lane = 0; lane < LANES && i + lane < count; lane++)
            *loss -= (double)(weight * logs[lane]);
    }
}

static void adam(float *parameters, float *gradient, float *mean, float *variance, size_t count,
                 rk_adam_step step) {
    for (size_t i = 0; i < count; i += LANES) {
        size_t remaining = count - i;
        vector m = load(mean + i, remaining), v = load(variance + i, remaining);
        vector change = compute_adam_update(load(gradient + i, remaining), &m, &v, step);
        store(parameters + i, load(parameters + i, remaining) - change, remaining);
        store(mean + i, m, remaining);
        store(variance + i, v, remaining);
        store(gradient + i, broadcast(0), remaining);
    }
}
