/* The jackknife test of variable importance: refits a model without each term, and with each term alone. */
#pragma once

#include "analysis/explanation/explanation.h"
#include "evaluation/site_folds.h"

/* The indexes in rk_explanation.refits: with all terms, without each term, and with each term alone. */
constexpr size_t RK_REFIT_ALL = 0;

static inline size_t rk_get_refit_index_without(size_t term) {
    return 1 + term;
}

static inline size_t rk_get_refit_index_alone(const rk_model *model, size_t term) {
    return 1 + rk_get_term_count(model) + term;
}

/* Adds the refits' metrics and RK_CURVE_ALONE to a batch that rk_explain_species has filled. The request of
 * batch->samples must have fitted batch->model. Unless `folds` is nullptr, each refit is also cross-validated
 * on them. */
rk_status rk_run_jackknife(rk_context *ctx, const rk_explanation_batch *batch, const rk_site_folds *folds);
