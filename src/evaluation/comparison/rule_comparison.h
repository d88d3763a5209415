/* Compares threshold rules against expert maps, for one model configuration that is fitted with several
 * seeds. */
#pragma once

#include "data/species_selection.h"
#include "evaluation/comparison/range_scores.h"
#include "options/values.h"

/* Zero-initialize it. */
typedef struct {
    rk_string_list rule_names; /* as given, such as "lpt-r:10" */
    rk_thresholds *rules;      /* by rule name; the rows are those of the last seed evaluated */
    size_t seed_count, species_count;
    rk_range_score *scores; /* [rule][seed][species] */
} rk_rule_comparison;

/* Parses the rules and percentiles of `options` for models of `kind`. Each rule starts from `rule_options`.
 * Returns RK_ERROR_USAGE for an empty list or an invalid rule. The caller frees *out, even on failure. */
rk_status rk_rule_comparison_init(rk_context *ctx, const rk_rule_comparison_options *options,
                                  const rk_rule_options *rule_options, const rk_model_kind *kind,
                                  rk_rule_comparison *out);
void rk_rule_comparison_free(rk_rule_comparison *comparison);

/* Removes from `selection`, which indexes `species`, those that `truth` lacks. Returns RK_ERROR_INPUT if no
 * species remains. */
rk_status rk_select_species_in_truth(rk_context *ctx, const rk_truth *truth, const rk_string_list *species,
                                     rk_species_selection *selection);

/* Applies every rule to the model of `request`, and stores the scores under `seed_index`. The species of
 * `request` must be in its truth, and the same for every seed. `groups` is empty, or has the group of each
 * species of the truth. The caller frees *details, even on failure. */
rk_status rk_rule_comparison_evaluate(rk_context *ctx, rk_rule_comparison *comparison,
                                      const rk_threshold_request *request, const rk_string_list *groups,
                                      size_t seed_index, rk_expert_evaluation *details);

/* Returns the [seed][species] scores of rule number `rule`. */
static inline rk_range_score *rk_rule_comparison_get_scores(const rk_rule_comparison *comparison,
                                                            size_t rule) {
    return comparison->scores + rule * comparison->seed_count * comparison->species_count;
}

/* Returns the standard deviation of the rule's mean F1 across seeds, or NaN for one seed. */
double rk_rule_comparison_compute_f1_deviation(const rk_rule_comparison *comparison, size_t rule);
