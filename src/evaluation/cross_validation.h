/* Cross-validation of the models that are fitted on presence and background sites. */
#pragma once

#include "evaluation/metrics.h"
#include "thresholds/thresholds.h"

/* The values of rk_fold_options.scheme, in the order of the choices of --folds. */
enum { RK_SPATIAL_FOLDS, RK_RANDOM_FOLDS, RK_LEAVE_ONE_OUT };

/* The result of one model for one species. Zero-initialize it. */
typedef struct {
    rk_metrics metrics;
    char *fit_status; /* why a fit was constant, failed or is suspect; or nullptr */
} rk_species_evaluation;

void rk_species_evaluation_free(rk_species_evaluation *evaluation);

/* Copies the fit message of `species` in `model` to fit_status, unless there is none or fit_status is already
 * set. */
rk_status rk_species_evaluation_record_fit_status(rk_context *ctx, rk_species_evaluation *evaluation,
                                                  const rk_model *model, size_t species);

/* Fills a zeroed result for each selected species, from the pooled scores of all folds. Every model kind gets
 * the same folds and test rows: the presences, and the background or absence sites. The caller frees the
 * results, even on failure. */
rk_status rk_cross_validate(rk_context *ctx, const rk_fit_request *request, const rk_fold_options *options,
                            const rk_rule_options *rule, rk_species_evaluation *results);
