/* Variable importance, response curves and predictor correlations for a batch of species, with any model
 * kind.
 *
 * The terms of a model are its predictors, followed by the location if the model uses it. */
#pragma once

#include "analysis/explanation/correlation.h"
#include "analysis/explanation/response_curves.h"

/* The performance of one jackknife refit. A metric that was not computed is NaN. */
typedef struct {
    double gain; /* Maxent's regularized training gain */
    double training_auroc, heldout_auroc;
} rk_refit_metrics;

/* The results for one species. */
typedef struct {
    rk_labeled_sites rows;
    double auroc;
    double *permuted_aurocs;      /* by term */
    rk_response_curves *curves;   /* by predictor */
    rk_correlation *correlations; /* by pair of predictors */
    rk_refit_metrics *refits;     /* nullptr before rk_run_jackknife; jackknife.h gives the indexes */
} rk_explanation;

/* The caller sets every member except `species`. Their pointers are borrowed. */
typedef struct {
    const rk_model *model;
    const rk_samples *samples;
    const size_t *model_indexes; /* the model's index of each species selected in the request of `samples` */
    size_t first, count;         /* the batch's range of those species */
    size_t permutation_count;

    rk_explanation *species; /* [count] */
} rk_explanation_batch;

static inline size_t rk_get_term_count(const rk_model *model) {
    return model->predictors.count + rk_model_uses_location(model);
}

/* Returns the name that output tables give to `term`. */
static inline const char *rk_get_term_name(const rk_model *model, size_t term) {
    return term < model->predictors.count ? model->predictors.items[term] : "(place)";
}

/* `index` is below batch->count. */
static inline const char *rk_explanation_batch_get_species_name(const rk_explanation_batch *batch,
                                                                size_t index) {
    return batch->model->species.items[batch->model_indexes[batch->first + index]];
}

/* Fills batch->species, apart from the jackknife results. The caller frees the batch, even on failure. */
rk_status rk_explain_species(rk_context *ctx, rk_explanation_batch *batch);
void rk_explanation_batch_free(rk_explanation_batch *batch);

/* Returns the AUROC lost by permuting `term`, as a percentage of the total over all terms. A gain counts as
 * 0. */
double rk_compute_importance_percent(const rk_explanation *explanation, size_t term_count, size_t term);
