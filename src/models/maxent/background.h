/* The rows over which a Maxent distribution is defined: the negatives, followed by each presence whose values
 * differ from those of every negative. */
#pragma once

#include "models/maxent/feature.h"

/* A variable's distinct values, ascending, and each row's index among them. */
typedef struct {
    float *distinct_values;
    uint32_t *ranks;
    size_t distinct_count;
} rk_variable_ranks;

/* Zero-initialize it. `variable_ranks` and `limits` are indexed by variable, and `values` is the storage of
 * `rows`. */
typedef struct {
    rk_schema schema;
    rk_learner_rows rows, presences;
    double *presence_fractions; /* by row: the fraction of the presences that equal it */
    rk_variable_ranks *variable_ranks;
    rk_variable_limits *limits;
    float *values;
} rk_maxent_background;

/* Borrows `schema` and the values of `presences`. The caller frees *out, even on failure. */
rk_status rk_maxent_background_init(rk_context *ctx, rk_schema schema, const rk_learner_rows *presences,
                                    const rk_learner_rows *negatives, rk_maxent_background *out);
void rk_maxent_background_free(rk_maxent_background *background);

/* Sets sums[row] to the weighted sum of `count` features, without clamping. */
void rk_maxent_sum_features(const rk_maxent_feature *features, size_t count, const rk_learner_rows *rows,
                            double *sums);

/* Fills products[count + 1][count + 1] with the sum over the background of weights[row] times the product of
 * each pair of features. The last feature is the constant 1, and the features' own weights are ignored. Rows
 * whose weight is at most `weight_cutoff` are skipped. */
rk_status rk_maxent_compute_gram_matrix(rk_context *ctx, const rk_maxent_background *background,
                                        const rk_maxent_feature *features, size_t count,
                                        const double *weights, double weight_cutoff, double *products);
