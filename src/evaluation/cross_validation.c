#include "evaluation/cross_validation.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "evaluation/site_folds.h"
#include "evaluation/threshold_selection.h"
#include "models/per_species/samples.h"
#include "models/scorer.h"

void rk_species_evaluation_free(rk_species_evaluation *evaluation) {
    free(RK_MOVE(evaluation->fit_status));
}

rk_status rk_species_evaluation_record_fit_status(rk_context *ctx, rk_species_evaluation *evaluation,
                                                  const rk_model *model, size_t species) {
    const char *message = rk_model_get_fit_message(model, species);
    if (!message)
        message = model->fit_warning;
    return message && !evaluation->fit_status ? rk_format_string(ctx, &evaluation->fit_status, "%s", message)
                                              : RK_OK;
}

typedef struct {
    const rk_samples *samples; /* of all folds */
    const rk_rule_options *rule;
    rk_labeled_scores *pooled_scores; /* by selected species */
    rk_species_evaluation *results;   /* by selected species */
} validation_job;

/* One fold of a range of the selected species. */
typedef struct {
    const validation_job *job;
    rk_span species;
    const rk_site_folds *folds;
    size_t fold;

    /* Fitted without the fold. */
    rk_model model;
    rk_thresholds thresholds;
    rk_scorer *scorer;
} fold_job;

static void fold_job_free(fold_job *refit) {
    rk_scorer_free(refit->scorer);
    rk_thresholds_free(&refit->thresholds);
    rk_model_free(&refit->model);
}

static bool is_in_fold(const void *user, rk_point point) {
    const fold_job *refit = user;
    return rk_site_folds_get_fold(refit->folds, point) == refit->fold;
}

static bool is_outside_fold(const void *user, rk_point point) {
    return !is_in_fold(user, point);
}

/* `species` is an index in the refitted model. */
static rk_status score_held_out_sites(rk_context *ctx, void *data, size_t species, size_t thread) {
    const fold_job *refit = data;
    const validation_job *job = refit->job;
    const rk_fit_request *request = job->samples->request;
    size_t selected_index = refit->species.first + species;
    const rk_sites *presences = &job->samples->presences[request->selected_species[selected_index]];
    RK_AUTO(rk_sites) sites = {};
    RK_AUTO_FREE float *scores = nullptr;
    RK_TRY(rk_samples_collect_negatives(ctx, job->samples, request->background->negative_source,
                                        selected_index, &sites));
    rk_sites_remove_if(&sites, is_outside_fold, refit);
    if (request->background->negative_source != RK_NEGATIVES_ABSENCES)
        rk_sites_remove_if(&sites, rk_is_point_in_sites, presences);
    size_t negative_count = sites.count;
    for (size_t i = 0; i < presences->count; i++)
        if (is_in_fold(refit, presences->points[i]))
            RK_TRY(rk_sites_add(ctx, &sites, presences->points[i], rk_sites_get_values(presences, i)));
    RK_TRY(RK_NEW(scores, sites.count));
    RK_TRY(rk_scorer_score_sites(ctx, refit->scorer, thread, &sites, &species, 1, scores, 0));
    for (size_t i = 0; i < sites.count; i++)
        RK_TRY(rk_labeled_scores_add(ctx, &job->pooled_scores[selected_index], i >= negative_count, scores[i],
                                     refit->thresholds.rows[species].levels[RK_LEVEL_RANGE]));
    return rk_species_evaluation_record_fit_status(ctx, &job->results[selected_index], &refit->model,
                                                   species);
}

static rk_status evaluate_fold(rk_context *ctx, fold_job *refit) {
    rk_fit_request request = *refit->job->samples->request;
    rk_background_config background = *request.background;
    background.is_held_out = is_in_fold;
    background.fold = refit;
    request.background = &background;
    request.selected_species += refit->species.first;
    request.selected_count = refit->species.count;
    RK_TRY(rk_model_fit(ctx, &request, &refit->model));
    RK_TRY(rk_select_thresholds_for_fit(ctx, &request, &refit->model, refit->job->rule, &refit->thresholds));
    RK_TRY(rk_scorer_new(ctx, &refit->model, &refit->scorer));
    return rk_parallel_for(ctx, "Scoring a fold", refit->species.count, score_held_out_sites, refit);
}

/* Assigns `folds` from presences[presence_set_count], and evaluates `species` on each fold. */
static rk_status evaluate_folds(rk_context *ctx, const validation_job *job, rk_span species,
                                rk_site_folds settings, const rk_sites *presences,
                                size_t presence_set_count) {
    RK_AUTO(rk_site_folds) folds = settings;
    RK_TRY(rk_site_folds_assign(ctx, &folds, presences, presence_set_count));
    for (size_t fold = 0; fold < folds.count; fold++) {
        RK_AUTO(fold_job) refit = {.job = job, .species = species, .folds = &folds, .fold = fold};
        RK_TRY(evaluate_fold(ctx, &refit));
    }
    return RK_OK;
}

static rk_status run_fold_scheme(rk_context *ctx, const validation_job *job, const rk_fold_options *options) {
    const rk_fit_request *request = job->samples->request;
    size_t species_count = request->records->species.count;
    rk_site_folds folds = {.count = options->fold_count,
                           .random = rk_random_stream(request->seed, "", "folds")};
    if (options->scheme == RK_SPATIAL_FOLDS) {
        folds.block_size = options->block_size;
        if (isnan(options->block_size))
            RK_TRY(rk_compute_default_block_size(ctx, job->samples->presences, species_count,
                                                 &folds.block_size));
    }
    if (options->scheme != RK_LEAVE_ONE_OUT)
        return evaluate_folds(ctx, job, (rk_span){0, request->selected_count}, folds, job->samples->presences,
                              species_count);
    for (size_t i = 0; i < request->selected_count; i++) {
        const rk_sites *presences = &job->samples->presences[request->selected_species[i]];
        folds.count = RK_MAX(presences->count, 1);
        RK_TRY(evaluate_folds(ctx, job, (rk_span){i, 1}, folds, presences, 1));
    }
    return RK_OK;
}

rk_status rk_cross_validate(rk_context *ctx, const rk_fit_request *request, const rk_fold_options *options,
                            const rk_rule_options *rule, rk_species_evaluation *results) {
    RK_AUTO(rk_tensors) study_buffers = {};
    RK_AUTO(rk_samples) samples = {};
    RK_AUTO_FREE rk_labeled_scores *pooled_scores = nullptr;
    RK_TRY(RK_NEW(pooled_scores, request->selected_count));
    RK_TRY(rk_samples_collect(ctx, request, &study_buffers, &samples));
    validation_job job = {
        .samples = &samples, .rule = rule, .pooled_scores = pooled_scores, .results = results};
    rk_status status = run_fold_scheme(ctx, &job, options);
    /* This also releases the scores, so it runs after a failure too. */
    for (size_t i = 0; i < request->selected_count; i++)
        results[i].metrics = rk_labeled_scores_finish(&pooled_scores[i]);
    return status;
}
