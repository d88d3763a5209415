/* Element-wise network arithmetic, shared by the CPU and GPU kernels. `vector` is a SIMD vector, or one
 * float if gpu/scalar.cuh was included first. */
#pragma once

#include "kernels/kernels.h"

#ifndef ARITHMETIC
#include "kernels/simd/vector.h"
#endif

/* The default, for targets without a faster exp for arguments from -80 to 80. */
#ifndef vector_bounded_exp
#define vector_bounded_exp vector_exp
#endif

/* A 32-bit integer hash with good avalanche, keyed at both ends of its first round. */
ARITHMETIC vector_bits hash_index(vector_bits index, uint64_t key) {
    vector_bits bits = index * 0x9e3779b1U + (uint32_t)key;
    bits = (bits ^ (bits >> 16)) * 0x7feb352dU + (uint32_t)(key >> 32);
    bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
    return bits ^ (bits >> 16);
}

typedef struct {
    uint64_t key;
    uint32_t min_kept_hash;
    float gain;
} dropout_terms;

ARITHMETIC dropout_terms make_dropout_terms(rk_dropout dropout) {
    dropout_terms terms = {dropout.key, (uint32_t)(dropout.rate * 0x1p32F), 1 / (1 - dropout.rate)};
    return terms;
}

ARITHMETIC vector compute_activation(vector sum, vector_bits index, dropout_terms dropout) {
    vector value = vector_max(broadcast(0), sum);
    if (!dropout.min_kept_hash)
        return value;
    return select_or_zero(hash_index(index, dropout.key) >= dropout.min_kept_hash, value * dropout.gain);
}

ARITHMETIC vector compute_activation_gradient(vector upstream, vector activated, float gain) {
    return select_or_zero(activated > 0, upstream * gain);
}

ARITHMETIC vector vector_sigmoid(vector logit) {
    /* The limit keeps subnormal numbers, which are slow, out of the result. */
    return 1 / (1 + vector_exp(vector_min(-logit, broadcast(80))));
}

typedef struct {
    vector gradient;   /* of -weight * ln(likelihood) */
    vector likelihood; /* 1 - p + RK_LOG_EPSILON */
} absence_terms;

/* Returns the loss terms of an absence. For a presence, negate the logit and the gradient. */
ARITHMETIC absence_terms compute_absence_terms(vector raw_logit, float weight) {
    /* Beyond this limit the gradient is below 1e-12. Products of still smaller ones would be subnormal,
     * which is slow on some processors. */
    vector logit = vector_max(broadcast(-40), vector_min(broadcast(40), raw_logit));
    vector odds_against = vector_bounded_exp(-logit), total = 1 + odds_against;
    vector numerator = odds_against + RK_LOG_EPSILON * total;
    absence_terms terms = {select_or_zero(logit > -30, weight * odds_against / (total * numerator)),
                           numerator / total};
    return terms;
}

/* Updates Adam's two moments, and returns the amount to subtract from the parameter. */
ARITHMETIC vector compute_adam_update(vector gradient, vector *mean, vector *variance, rk_adam_step step) {
    vector m = 0.9F * *mean + 0.1F * gradient;
    vector v = 0.999F * *variance + 0.001F * gradient * gradient;
    /* Flushes to zero the moments of a weight without gradients, before they become subnormal. */
    *mean = select_or_zero(vector_max(m, -m) > 1e-30F, m);
    *variance = select_or_zero(v > 1e-35F, v);
    return step.step_size * *mean / (vector_sqrt(*variance) * step.variance_correction + 1e-8F);
}
