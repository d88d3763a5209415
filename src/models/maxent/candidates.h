/* Every feature that a Maxent fit may use, with its L1 penalty and its mean over the presences. Nearly all
 * are hinges, whose means are computed in one running sum over each variable's sorted values. */
#pragma once

#include "models/maxent/background.h"

/* The `count` candidates that start at index `first`. A family of threshold or hinge features has one knot
 * between each two consecutive values of the variable. Any other family is a single feature. */
typedef struct {
    rk_maxent_feature feature;
    size_t first, count;
} rk_candidate_family;

/* Zero-initialize it. `presence_means`, `penalties` and `is_scaled` have `count` elements. */
typedef struct {
    const rk_maxent_background *background;
    rk_candidate_family *families;
    size_t family_count, family_capacity, count;
    double *presence_means;
    double *penalties; /* for a regularization multiplier of 1; infinite if the feature is excluded */
    bool *is_scaled;   /* whether the multiplier applies to the penalty */

    rk_maxent_feature *linear_features; /* by variable; low == high for a categorical one */
    double *masses;                     /* scratch: the total weight at each distinct value of one variable */
    double *moments;                    /* scratch: the Gram matrix of `linear_features` */
    bool has_products;
} rk_maxent_candidates;

/* Returns the RK_USE_ flags that `classes` selects for a species with `presence_count` presences. */
unsigned rk_maxent_resolve_feature_classes(unsigned classes, size_t presence_count);

/* Lists the features of `classes`, a set of RK_USE_ flags. Borrows `background`. The caller frees *out, even
 * on failure. */
rk_status rk_maxent_candidates_init(rk_context *ctx, const rk_maxent_background *background, unsigned classes,
                                    rk_maxent_candidates *out);
void rk_maxent_candidates_free(rk_maxent_candidates *candidates);

/* Returns feature number `member_index` of `family`, with a weight of 0. */
rk_maxent_feature rk_maxent_candidates_get_feature(const rk_maxent_candidates *candidates,
                                                   const rk_candidate_family *family, size_t member_index);

/* Fills `means` with each candidate's mean under `weights`, a probability distribution over the background
 * rows. */
rk_status rk_maxent_candidates_compute_means(rk_context *ctx, rk_maxent_candidates *candidates,
                                             const double *weights, double *means);
