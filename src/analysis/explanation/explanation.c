#include "analysis/explanation/explanation.h"

#include "analysis/explanation/importance.h"
#include "base/memory.h"
#include "base/parallel.h"

typedef struct {
    const rk_explanation_batch *batch;
    rk_scorer *scorer;
} explanation_job;

static rk_status init_explanation(rk_context *ctx, void *data, size_t index, size_t) {
    const rk_explanation_batch *batch = data;
    rk_explanation *explanation = &batch->species[index];
    size_t predictor_count = batch->model->predictors.count;
    RK_TRY(RK_NEW(explanation->permuted_aurocs, predictor_count + 1));
    RK_TRY(RK_NEW(explanation->curves, predictor_count));
    RK_TRY(RK_NEW(explanation->correlations, rk_count_predictor_pairs(predictor_count)));
    return rk_labeled_sites_gather(ctx, batch->samples, batch->first + index, &explanation->rows);
}

static rk_status compute_curves(rk_context *ctx, rk_species_scorer target, rk_explanation *explanation,
                                size_t predictor) {
    rk_response_curves *curves = &explanation->curves[predictor];
    RK_TRY(rk_response_curves_init(ctx, &explanation->rows.sites, predictor,
                                   target.model->is_categorical[predictor], curves));
    for (rk_curve_kind kind = rk_model_is_pointwise(target.model) ? RK_CURVE_AT_MEANS : RK_CURVE_AVERAGED;
         kind <= RK_CURVE_AVERAGED; kind++)
        RK_TRY(rk_compute_response_curve(ctx, target, &explanation->rows, predictor, kind, curves,
                                         curves->scores[kind]));
    return RK_OK;
}

/* Each species has one task for each term, and a last task for its baseline AUROC and correlations. */
static rk_status run_explanation_task(rk_context *ctx, void *data, size_t task, size_t thread) {
    const explanation_job *job = data;
    const rk_explanation_batch *batch = job->batch;
    const rk_model *model = batch->model;
    size_t term_count = rk_get_term_count(model), index = task / (term_count + 1),
           term = task % (term_count + 1);
    rk_explanation *explanation = &batch->species[index];
    const rk_labeled_sites *rows = &explanation->rows;
    rk_species_scorer target = {.model = model,
                                .scorer = job->scorer,
                                .thread = thread,
                                .species = batch->model_indexes[batch->first + index]};
    if (term == term_count) {
        RK_TRY(rk_labeled_sites_compute_auroc(ctx, rows, target, rows->sites.values, &explanation->auroc));
        return rk_compute_correlations(ctx, &rows->sites, model->is_categorical, explanation->correlations);
    }
    /* All terms use the same permutations, which reduces the variance of their differences. */
    rk_random random = rk_random_stream(batch->samples->request->seed,
                                        rk_explanation_batch_get_species_name(batch, index), "shuffles");
    RK_TRY(rk_compute_permuted_auroc(ctx, target, rows, term, batch->permutation_count, random,
                                     &explanation->permuted_aurocs[term]));
    return term < model->predictors.count ? compute_curves(ctx, target, explanation, term) : RK_OK;
}

rk_status rk_explain_species(rk_context *ctx, rk_explanation_batch *batch) {
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    RK_TRY(RK_NEW(batch->species, batch->count));
    RK_TRY(rk_parallel_for(ctx, nullptr, batch->count, init_explanation, batch));
    RK_TRY(rk_scorer_new(ctx, batch->model, &scorer));
    return rk_parallel_for(ctx, "Explaining", batch->count * (rk_get_term_count(batch->model) + 1),
                           run_explanation_task, &(explanation_job){batch, scorer});
}

void rk_explanation_batch_free(rk_explanation_batch *batch) {
    for (size_t i = 0; batch->species && i < batch->count; i++) {
        rk_explanation *explanation = &batch->species[i];
        for (size_t predictor = 0; explanation->curves && predictor < batch->model->predictors.count;
             predictor++)
            rk_response_curves_free(&explanation->curves[predictor]);
        rk_labeled_sites_free(&explanation->rows);
        free(explanation->permuted_aurocs);
        free(explanation->curves);
        free(explanation->correlations);
        free(explanation->refits);
    }
    free(RK_MOVE(batch->species));
}

double rk_compute_importance_percent(const rk_explanation *explanation, size_t term_count, size_t term) {
    if (isnan(explanation->auroc))
        return NAN;
    double total_loss = 0;
    for (size_t i = 0; i < term_count; i++)
        total_loss += RK_MAX(explanation->auroc - explanation->permuted_aurocs[i], 0);
    return total_loss > 0
               ? 100 * RK_MAX(explanation->auroc - explanation->permuted_aurocs[term], 0) / total_loss
               : 0;
}
