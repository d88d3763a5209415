#include "analysis/explanation/jackknife.h"

#include "analysis/explanation/fit_subset.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "models/maxent/view.h"

typedef struct {
    double auroc, presence_count;
} fold_result;

/* A task is one refit in one pass. Pass 0 trains on all rows, and pass i holds out fold i - 1. */
typedef struct {
    const rk_explanation_batch *batch;
    rk_fit_request request; /* for the batch's species */
    const rk_site_folds *folds;
    size_t refit_count, fold_count;
    fold_result *fold_results; /* [species][refit][fold] */
} jackknife_job;

typedef struct {
    const jackknife_job *job;
    size_t refit;
    const rk_fit_subset *subset;
    const rk_model *model;
    rk_scorer *scorer;
} refit_task;

/* Copies the kept predictors of the held-out rows, or of all rows if no fold is held out. */
static rk_status select_test_rows(rk_context *ctx, const rk_fit_subset *subset, const rk_labeled_sites *rows,
                                  rk_labeled_sites *out) {
    out->sites.predictor_count = subset->layers.names.count;
    for (size_t i = 0; i < rows->sites.count; i++)
        if (!subset->folds || rk_fit_subset_is_held_out(subset, rows->sites.points[i])) {
            RK_TRY(rk_fit_subset_add_site(ctx, subset, &rows->sites, i, &out->sites));
            out->presence_count += i < rows->presence_count;
        }
    return RK_OK;
}

static rk_status evaluate_on_training_rows(rk_context *ctx, const refit_task *task, rk_species_scorer target,
                                           const rk_labeled_sites *rows, rk_explanation *explanation) {
    rk_refit_metrics *metrics = &explanation->refits[task->refit];
    RK_TRY(rk_labeled_sites_compute_auroc(ctx, rows, target, rows->sites.values, &metrics->training_auroc));
    RK_TRY(rk_maxent_get_gain(ctx, target.model, target.species, &metrics->gain));
    if (task->subset->is_inverted || rows->sites.predictor_count != 1)
        return RK_OK;
    rk_response_curves *curves = &explanation->curves[task->subset->first_predictor];
    return rk_compute_response_curve(
        ctx, target, rows, 0, rk_model_is_pointwise(target.model) ? RK_CURVE_AT_MEANS : RK_CURVE_AVERAGED,
        curves, curves->scores[RK_CURVE_ALONE]);
}

static rk_status evaluate_species(rk_context *ctx, void *data, size_t index, size_t thread) {
    const refit_task *task = data;
    const jackknife_job *job = task->job;
    rk_explanation *explanation = &job->batch->species[index];
    rk_species_scorer target = {
        .model = task->model, .scorer = task->scorer, .thread = thread, .species = index};
    RK_AUTO(rk_labeled_sites) rows = {};
    RK_TRY(select_test_rows(ctx, task->subset, &explanation->rows, &rows));
    if (!task->subset->folds)
        return evaluate_on_training_rows(ctx, task, target, &rows, explanation);
    /* A fold that contains all the species' presences is skipped. */
    double auroc = NAN;
    if (rows.presence_count < explanation->rows.presence_count)
        RK_TRY(rk_labeled_sites_compute_auroc(ctx, &rows, target, rows.sites.values, &auroc));
    if (!isnan(auroc))
        job->fold_results[(index * job->refit_count + task->refit) * job->fold_count + task->subset->fold] =
            (fold_result){auroc, (double)rows.presence_count};
    return RK_OK;
}

/* Sets the subset's predictors for `refit`. Returns false if that refit is impossible, because it would have
 * no terms or would remove the location from a model that uses it. */
static bool select_refit_predictors(const rk_model *model, size_t refit, rk_fit_subset *subset) {
    size_t term_count = rk_get_term_count(model);
    subset->is_inverted = refit <= term_count;
    if (refit == RK_REFIT_ALL)
        return true;
    subset->first_predictor = (refit - 1) % term_count;
    subset->end_predictor = subset->first_predictor + 1;
    return !subset->is_inverted || (subset->first_predictor < model->predictors.count && term_count > 1);
}

static rk_status run_refit(rk_context *ctx, const jackknife_job *job, size_t task_index) {
    size_t pass = task_index / job->refit_count, refit = task_index % job->refit_count;
    RK_AUTO(rk_fit_subset) subset = {
        .full_request = &job->request, .folds = pass ? job->folds : nullptr, .fold = pass - 1};
    /* Task 0 would repeat the original fit. */
    if (task_index == 0 || !select_refit_predictors(job->batch->model, refit, &subset))
        return RK_OK;
    RK_AUTO(rk_model) model = {};
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    RK_TRY(rk_fit_subset_init(ctx, &subset));
    RK_TRY(rk_model_fit(ctx, &subset.request, &model));
    RK_TRY(rk_scorer_new(ctx, &model, &scorer));
    refit_task task = {.job = job, .refit = refit, .subset = &subset, .model = &model, .scorer = scorer};
    return rk_parallel_for(ctx, nullptr, job->batch->count, evaluate_species, &task);
}

/* Parallel loops cannot nest, so the refit gets a single-threaded context in which its loops run serially. */
static rk_status run_refit_serially(rk_context *ctx, void *job, size_t task_index, size_t) {
    rk_context *serial_context = rk_context_new();
    if (!serial_context)
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for a refit");
    rk_context_begin(serial_context, 1, rk_get_memory_budget(ctx) / rk_get_thread_count(ctx));
    rk_status status = run_refit(serial_context, job, task_index);
    if (status != RK_OK)
        rk_set_error(ctx, "%s", rk_context_error(serial_context));
    rk_context_free(serial_context);
    return status;
}

static rk_status run_refits(rk_context *ctx, jackknife_job *job) {
    size_t task_count = job->refit_count * (1 + job->fold_count);
    /* With one thread per species, a small batch would leave threads idle, so the refits run in parallel
     * instead. */
    if (rk_model_kind_fits_species_independently(job->request.kind) &&
        job->batch->count < 4 * rk_get_thread_count(ctx))
        return rk_parallel_for(ctx, "Refitting", task_count, run_refit_serially, job);
    for (size_t i = 0; i < task_count; i++)
        RK_TRY(run_refit(ctx, job, i));
    return RK_OK;
}

/* Weights each fold by its presences. */
static double compute_mean_auroc(const fold_result *results, size_t fold_count) {
    double weighted_sum = 0, presence_count = 0;
    for (size_t fold = 0; fold < fold_count; fold++) {
        weighted_sum += results[fold].auroc * results[fold].presence_count;
        presence_count += results[fold].presence_count;
    }
    return presence_count > 0 ? weighted_sum / presence_count : NAN;
}

rk_status rk_run_jackknife(rk_context *ctx, const rk_explanation_batch *batch, const rk_site_folds *folds) {
    size_t refit_count = 1 + 2 * rk_get_term_count(batch->model), fold_count = folds ? folds->count : 0;
    for (size_t i = 0; i < batch->count; i++) {
        rk_explanation *explanation = &batch->species[i];
        RK_TRY(RK_NEW(explanation->refits, refit_count));
        for (size_t refit = 0; refit < refit_count; refit++)
            explanation->refits[refit] =
                (rk_refit_metrics){.gain = NAN,
                                   .training_auroc = refit == RK_REFIT_ALL ? explanation->auroc : NAN,
                                   .heldout_auroc = NAN};
        RK_TRY(rk_maxent_get_gain(ctx, batch->model, batch->model_indexes[batch->first + i],
                                  &explanation->refits[RK_REFIT_ALL].gain));
    }
    RK_AUTO_FREE fold_result *fold_results = nullptr;
    RK_TRY(RK_NEW(fold_results, batch->count * refit_count * fold_count));
    jackknife_job job = {.batch = batch,
                         .request = *batch->samples->request,
                         .folds = folds,
                         .refit_count = refit_count,
                         .fold_count = fold_count,
                         .fold_results = fold_results};
    job.request.selected_species += batch->first;
    job.request.selected_count = batch->count;
    RK_TRY(run_refits(ctx, &job));
    for (size_t i = 0; i < batch->count * refit_count; i++)
        batch->species[i / refit_count].refits[i % refit_count].heldout_auroc =
            compute_mean_auroc(fold_results + i * fold_count, fold_count);
    return RK_OK;
}
