/* Applies the rules that need no expert maps. Any number of rules share one pass of scoring. */
#pragma once

#include "thresholds/thresholds.h"

/* A species descriptor is the feature vector of the learned rules, for a model without head weights: seven
 * quantiles of the presence scores, and the logarithms of the presence cell count and the record count. */
constexpr size_t RK_SPECIES_DESCRIPTOR_LENGTH = 9;

/* Fills the rows of each of the `set_count` sets whose rule has compute_levels. Unless `descriptors` is
 * nullptr, it also fills descriptors[i] for each requested species i that has records. Returns RK_ERROR_USAGE
 * if the request lacks the records or background that a rule needs. */
rk_status rk_apply_record_rules(rk_context *ctx, const rk_threshold_request *request, rk_thresholds *sets,
                                size_t set_count, float (*descriptors)[RK_SPECIES_DESCRIPTOR_LENGTH]);
