/* Maxent's features. Each is scaled to range from 0 to 1 over the background. */
#pragma once

#include "models/per_species/learner.h"

typedef enum {
    RK_MAXENT_LINEAR,
    RK_MAXENT_QUADRATIC,
    RK_MAXENT_PRODUCT,
    RK_MAXENT_INDICATOR,
    RK_MAXENT_THRESHOLD,
    RK_MAXENT_FORWARD_HINGE,
    RK_MAXENT_REVERSE_HINGE,
    RK_MAXENT_FEATURE_KIND_COUNT
} rk_maxent_feature_kind;

/* A weighted feature, as stored in model files. `low` and `high` are the inputs at which its slope starts and
 * ends, as in a .lambdas file. For an indicator `low` is the class index, and for a threshold feature it is
 * the knot. */
typedef struct {
    double weight, low, high;
    uint32_t kind, variable, second_variable; /* second_variable == variable, except in a product */
    uint32_t padding;
} rk_maxent_feature;

/* The range of a variable's values in the background. */
typedef struct {
    float min, max;
} rk_variable_limits;

/* Adds the weighted value of `feature` to sums[row] for each row. Unless `limits` is nullptr, each variable
 * is clamped to limits[variable] and the feature to 0..1. */
void rk_maxent_feature_accumulate(const rk_maxent_feature *feature, const rk_variable_limits *limits,
                                  const rk_learner_rows *rows, double *sums);
