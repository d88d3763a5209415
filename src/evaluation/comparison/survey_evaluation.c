#include "evaluation/comparison/survey_evaluation.h"

#include "base/parallel.h"
#include "data/name_notes.h"
#include "ranges/masked_scorer.h"
#include "thresholds/threshold_lookup.h"

rk_status rk_select_surveyed_species(rk_context *ctx, const rk_survey *survey, const rk_string_list *species,
                                     rk_species_selection *selection) {
    RK_AUTO(rk_string_list) unsurveyed = {};
    size_t kept_count = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const char *name = species->items[selection->indexes[i]];
        if (survey->observations[selection->indexes[i]].count)
            selection->indexes[kept_count++] = selection->indexes[i];
        else
            RK_TRY(rk_string_list_add(ctx, &unsurveyed, name, strlen(name)));
    }
    selection->count = kept_count;
    return kept_count
               ? rk_note_names(ctx, "Not in the truth, so not evaluated", &unsurveyed)
               : rk_fail(ctx, RK_ERROR_INPUT, "the truth has none of the species that --species selects");
}

typedef struct {
    const rk_survey_request *request;
    rk_species_evaluation *results;
    /* For a model. */
    rk_masked_scorer *scorer;
    const rk_masked_scorer *range_scorer; /* nullptr without thresholds, or for sites without locations */
    const float *thresholds;              /* by species of the model */
    /* For range polygons. */
    rk_shape_loader *load_shape;
    void *source;
} survey_job;

/* Sets scores[i] to 1 if site i is inside the range of the survey's `species`. `scores` starts zeroed. */
static rk_status score_by_containment(rk_context *ctx, const survey_job *job, size_t species,
                                      const rk_sites *sites, float *scores) {
    RK_AUTO(rk_shape) shape = {};
    RK_AUTO_PTR(rk_region) region = nullptr;
    RK_TRY(job->load_shape(ctx, job->source, species, &shape));
    if (shape.ring_count)
        RK_TRY(rk_region_new(ctx, &shape, &region));
    for (size_t i = 0; region && i < sites->count; i++)
        scores[i] = rk_region_contains(region, sites->points[i]);
    return RK_OK;
}

static rk_status evaluate_species(rk_context *ctx, void *data, size_t index, size_t thread) {
    const survey_job *job = data;
    const rk_survey_request *request = job->request;
    const rk_sites *all_sites = &request->survey->sites;
    size_t species = request->selection->indexes[index];
    const rk_survey_observations *observations = &request->survey->observations[species];
    RK_AUTO(rk_sites) sites = {.predictor_count = all_sites->predictor_count};
    for (size_t i = 0; i < observations->count; i++)
        RK_TRY(rk_sites_add(ctx, &sites, all_sites->points[observations->items[i].site],
                            rk_sites_get_values(all_sites, observations->items[i].site)));

    RK_AUTO_FREE float *scores = nullptr;
    RK_TRY(RK_NEW(scores, 2 * observations->count));
    RK_TRY(job->scorer ? rk_masked_scorer_score_sites(ctx, job->scorer, &sites, index, 1, scores, thread)
                       : score_by_containment(ctx, job, species, &sites, scores));
    float *range_scores = memcpy(scores + observations->count, scores, observations->count * sizeof *scores);
    if (job->range_scorer)
        rk_masked_scorer_restrict_scores(job->range_scorer, sites.points, sites.count, index, range_scores);

    /* A masked site keeps its score for the ranking metrics, but its threshold becomes infinite. */
    float threshold = job->scorer ? job->thresholds[job->scorer->selection->indexes[index]] : 1;
    RK_AUTO(rk_labeled_scores) labeled = {};
    for (size_t i = 0; i < observations->count; i++)
        RK_TRY(rk_labeled_scores_add(ctx, &labeled, observations->items[i].is_present, scores[i],
                                     range_scores[i] < threshold ? INFINITY : threshold));
    job->results[index].metrics = rk_labeled_scores_finish(&labeled);
    if (!request->observe)
        return RK_OK;
    return request->observe(ctx, request->user, index,
                            &(rk_survey_predictions){.observations = observations,
                                                     .points = sites.points,
                                                     .scores = scores,
                                                     .range_scores = range_scores,
                                                     .threshold = threshold,
                                                     .metrics = &job->results[index].metrics});
}

rk_status rk_evaluate_model_on_survey(rk_context *ctx, const rk_survey_request *request,
                                      const rk_model *model, const rk_species_selection *model_selection,
                                      const rk_mask *mask, const rk_thresholds *thresholds,
                                      rk_species_evaluation *results) {
    RK_AUTO_FREE float *species_thresholds = nullptr;
    RK_AUTO(rk_masked_scorer) scorer = {};
    RK_AUTO(rk_masked_scorer) range_scorer = {};
    bool has_ranges = thresholds->count && request->survey->sites.predictor_count == 0;
    RK_TRY(rk_index_range_thresholds(ctx, thresholds, model->species.count, &species_thresholds));
    RK_TRY(rk_masked_scorer_open(ctx, model, model_selection, mask, &scorer));
    if (has_ranges)
        RK_TRY(rk_masked_scorer_open_for_ranges(ctx, model, model_selection, mask, &range_scorer));
    return rk_parallel_for(ctx, "Evaluating", model_selection->count, evaluate_species,
                           &(survey_job){.request = request,
                                         .results = results,
                                         .scorer = &scorer,
                                         .range_scorer = has_ranges ? &range_scorer : nullptr,
                                         .thresholds = species_thresholds});
}

rk_status rk_evaluate_shapes_on_survey(rk_context *ctx, const rk_survey_request *request,
                                       rk_shape_loader *load_shape, void *source,
                                       rk_species_evaluation *results) {
    return rk_parallel_for(
        ctx, "Evaluating", request->selection->count, evaluate_species,
        &(survey_job){.request = request, .results = results, .load_shape = load_shape, .source = source});
}
