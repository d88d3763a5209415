/* Pairwise association between predictors, for detecting collinearity. */
#pragma once

#include "data/sites.h"

typedef struct {
    size_t first_predictor, second_predictor;
    /* "pearson" for two continuous predictors, "eta" (the correlation ratio) for a continuous and a
     * categorical one, and "cramer" (Cramér's V) for two categorical ones. */
    const char *measure;
    double value;    /* of that measure; NaN if either predictor is constant */
    double spearman; /* NaN also if either predictor is categorical */
} rk_correlation;

static inline size_t rk_count_predictor_pairs(size_t predictor_count) {
    return predictor_count * (predictor_count - 1) / 2;
}

/* Fills `out` with every pair of the predictors of `rows`, by descending absolute value. */
rk_status rk_compute_correlations(rk_context *ctx, const rk_sites *rows, const bool *is_categorical,
                                  rk_correlation *out);
