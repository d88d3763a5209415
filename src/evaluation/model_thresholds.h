/* Threshold selection for some of a model's species by one rule, with notes on the outcome. */
#pragma once

#include "evaluation/threshold_selection.h"
#include "evaluation/truth.h"

/* Whether a species' threshold depends on the expert maps of other species. */
static inline bool rk_rule_is_cross_species(const rk_rule *rule) {
    return rule->expert_method == RK_EXPERT_SINGLE_BEST || rule->expert_method == RK_EXPERT_LEARNED;
}

/* Like rk_select_thresholds, where `options` name `rule`. A cross-species rule learns from all of the model's
 * species, so that a threshold does not depend on which species `request` selects. */
rk_status rk_select_model_thresholds(rk_context *ctx, rk_threshold_request request, const rk_rule *rule,
                                     const rk_rule_options *options, rk_thresholds *out);

/* Emits a note that names the species of `truth` that are not in the sorted list `species`, which `list_name`
 * describes. Returns RK_ERROR_INPUT if that is all of them. */
rk_status rk_check_truth_species(rk_context *ctx, const rk_truth *truth, const rk_string_list *species,
                                 const char *list_name);

/* Emits a note that names the species without a threshold because their fit failed or they have no records.
 * Returns RK_ERROR_INPUT, naming the input `source_name`, if that is all of them. */
rk_status rk_check_missing_thresholds(rk_context *ctx, const rk_model *model, const rk_thresholds *thresholds,
                                      const char *source_name);

/* Emits a note if the rule used expert maps, and another that names the species for which it has no answer.
 */
rk_status rk_note_rule_caveats(rk_context *ctx, const rk_model *model, const rk_thresholds *thresholds);
