/* Reranks an image classifier's candidates by a geographic prior, and counts top-1 accuracy. */
#pragma once

#include "data/predictions.h"

/* Returns the prior plus the smoothing term `delta`, limited to 1. */
static inline double rk_candidate_get_smoothed_prior(rk_candidate candidate, double delta) {
    return candidate.prior + delta < 1 ? candidate.prior + delta : 1;
}

/* Returns the unnormalized posterior by which candidates are ranked. */
static inline double rk_candidate_get_weight(rk_candidate candidate, double delta) {
    return candidate.probability * rk_candidate_get_smoothed_prior(candidate, delta);
}

/* Sorts each photo's candidates by descending weight. Ties go by descending probability, then by class name.
 */
rk_status rk_rerank_candidates(rk_context *ctx, rk_predictions *predictions, double delta);

/* The rankings whose accuracies are compared. */
enum { RK_RANKING_CLASSIFIER_ONLY, RK_RANKING_WITH_PRIOR, RK_RANKING_WITHOUT_DELTA, RK_RANKING_COUNT };

/* A number of photos, and how many of them have the true class first in each ranking. */
typedef struct {
    size_t photo_count, correct_counts[RK_RANKING_COUNT];
} rk_top1_counts;

/* Adds each photo with a known class to by_class[its class] and to *overall. A photo whose candidates all
 * have weight 0 counts as incorrect. */
void rk_count_top1_correct(const rk_predictions *predictions, double delta, rk_top1_counts *by_class,
                           rk_top1_counts *overall);
