/* The input of the add_ramp kernel: one form for Maxent's linear, quadratic, product and hinge features. */
#pragma once

typedef struct {
    const float *values;
    float low, high; /* each value is clamped to these */
} rk_factor;

/* weight * clamp((first * second - offset) * gain, floor, ceiling), in double precision. Without
 * second.values, the product is just the first factor, whose `low` and `high` are then ignored. */
typedef struct {
    rk_factor first, second;
    double offset, gain, floor, ceiling, weight;
} rk_ramp;
