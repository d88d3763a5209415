/* The learned rules: a classifier, trained on some species' expert maps, predicts which equal-width bin of
 * the score scale contains each species' optimal threshold. */
#pragma once

#include "evaluation/metrics.h"
#include "thresholds/record_rules.h"

constexpr size_t RK_THRESHOLD_BIN_COUNT = 20;

/* Returns the index of the bin that contains `threshold`, which is in the model's score units. */
static inline size_t rk_get_threshold_bin(const rk_model *model, float threshold) {
    double fraction = rk_model_normalize_score(model, threshold);
    return fraction < 1 ? (size_t)(fraction * RK_THRESHOLD_BIN_COUNT) : RK_THRESHOLD_BIN_COUNT - 1;
}

/* Returns the center of `bin` in the model's score units. */
static inline float rk_get_threshold_bin_center(const rk_model *model, size_t bin) {
    return (float)rk_model_denormalize_score(model, ((double)bin + 0.5) / RK_THRESHOLD_BIN_COUNT);
}

/* Trains the classifier of set->rule on three quarters of the species with expert maps, and predicts a
 * threshold for every species. `metrics` and `descriptors` are by requested species; a descriptor that starts
 * with NaN is missing. If `descriptors` is nullptr, the features are the model's head weights. Returns
 * RK_ERROR_INPUT if fewer than two species have expert maps. */
rk_status rk_learn_thresholds(rk_context *ctx, const rk_threshold_request *request,
                              const rk_expert_metrics *metrics, const float *descriptors, rk_thresholds *set);
