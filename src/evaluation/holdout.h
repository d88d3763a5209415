/* Spatial holdout validation: how well refitted models predict blocks of each species' records that they were
 * not fitted on. */
#pragma once

#include "thresholds/thresholds.h"

/* Both are NaN for a species with too few blocks for the folds. */
typedef struct {
    double recall; /* the fraction of held-out cells that score at least the refit's threshold */
    double auroc;  /* of held-out cells against random points near the records, outside the training blocks */
} rk_holdout_score;

/* Refits once for each fold, and fills a score for each species of `model`, which `request` must have fitted.
 */
rk_status rk_evaluate_holdout(rk_context *ctx, const rk_fit_request *request, const rk_model *model,
                              const rk_rule_options *rule, rk_holdout_score *scores);
