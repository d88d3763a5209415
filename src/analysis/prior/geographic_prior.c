#include "analysis/prior/geographic_prior.h"

#include "base/parallel.h"
#include "data/name_notes.h"
#include "models/pairs.h"
#include "ranges/masked_scorer.h"
#include "thresholds/threshold_lookup.h"

constexpr size_t PHOTOS_PER_TASK = 1024;

typedef struct {
    const rk_model *model;
    const rk_masked_scorer *scorer;
    const float *thresholds; /* by species of the model, or nullptr */
    rk_predictions *predictions;
    /* By candidate: its species in the model, or RK_NO_SPECIES if its prior is 1; and its unmasked score. */
    uint32_t *species;
    float *scores;
} prior_job;

static void prior_job_free(prior_job *job) {
    free(job->species);
    free(job->scores);
}

/* Sets class_species[class] to the model's species of the same name, or to RK_NO_SPECIES. */
static rk_status match_classes(rk_context *ctx, const prior_job *job, uint32_t *class_species) {
    const rk_string_list *classes = &job->predictions->classes;
    RK_AUTO(rk_string_list) unmatched = {};
    for (size_t i = 0, species = 0; i < classes->count; i++) {
        class_species[i] = RK_NO_SPECIES;
        if (!rk_string_list_find(&job->model->species, classes->items[i], &species))
            RK_TRY(rk_string_list_add(ctx, &unmatched, classes->items[i], strlen(classes->items[i])));
        else if (!job->thresholds || !isnan(job->thresholds[species]))
            class_species[i] = (uint32_t)species;
    }
    if (unmatched.count && unmatched.count == classes->count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "no class of the predictions (such as '%s') is a species of the model (such as '%s'). "
                       "They are matched by name; use --taxa for taxon ids, or --synonyms for other names",
                       unmatched.items[0], job->model->species.items[0]);
    return rk_note_names(ctx, "In the predictions but not in the model, so with a prior of 1", &unmatched);
}

static rk_status match_candidates(rk_context *ctx, const prior_job *job) {
    const rk_predictions *predictions = job->predictions;
    RK_AUTO_FREE uint32_t *class_species = nullptr;
    RK_TRY(RK_NEW(class_species, predictions->classes.count));
    RK_TRY(match_classes(ctx, job, class_species));
    size_t unlocated_count = 0;
    for (size_t photo = 0; photo < predictions->photo_ids.count; photo++) {
        bool has_location = !isnan(predictions->points[photo].longitude);
        unlocated_count += !has_location;
        for (size_t i = predictions->offsets[photo]; i < predictions->offsets[photo + 1]; i++)
            job->species[i] =
                has_location ? class_species[predictions->candidates[i].class_index] : RK_NO_SPECIES;
    }
    if (unlocated_count)
        rk_emit_note(ctx, "Photos without coordinates, which keep the classifier's ranking: %zu.",
                     unlocated_count);
    return RK_OK;
}

static float compute_prior(const prior_job *job, rk_point point, uint32_t species, float score) {
    if (species == RK_NO_SPECIES)
        return 1;
    rk_masked_scorer_apply_mask(job->scorer, point, species, 1, &score, 0);
    /* NoData in a predictor is uninformative, but NoData in a species' score raster is outside its range. */
    if (isnan(score))
        return rk_model_is_pointwise(job->model) ? 1 : 0;
    if (job->thresholds)
        return score >= job->thresholds[species] ? 1 : 0;
    float normalized = (float)rk_model_normalize_score(job->model, score);
    return RK_CLAMP(normalized, 0, 1);
}

static rk_status assign_block_priors(rk_context *, void *data, size_t block_index, size_t) {
    const prior_job *job = data;
    const rk_predictions *predictions = job->predictions;
    size_t end = RK_MIN((block_index + 1) * PHOTOS_PER_TASK, predictions->photo_ids.count);
    for (size_t photo = block_index * PHOTOS_PER_TASK; photo < end; photo++)
        for (size_t i = predictions->offsets[photo]; i < predictions->offsets[photo + 1]; i++)
            predictions->candidates[i].prior =
                compute_prior(job, predictions->points[photo], job->species[i], job->scores[i]);
    return RK_OK;
}

rk_status rk_assign_geographic_priors(rk_context *ctx, const rk_model *model, const rk_mask *mask,
                                      const rk_thresholds *thresholds, rk_predictions *predictions) {
    RK_AUTO(rk_species_selection) all_species = {};
    RK_AUTO(rk_masked_scorer) scorer = {};
    RK_AUTO_FREE float *species_thresholds = nullptr;
    RK_TRY(rk_select_all_species(ctx, model->species.count, &all_species));
    RK_TRY((thresholds ? rk_masked_scorer_open_for_ranges : rk_masked_scorer_open)(ctx, model, &all_species,
                                                                                   mask, &scorer));
    if (thresholds)
        RK_TRY(rk_index_range_thresholds(ctx, thresholds, model->species.count, &species_thresholds));
    RK_AUTO(prior_job) job = {
        .model = model, .scorer = &scorer, .thresholds = species_thresholds, .predictions = predictions};
    RK_TRY(RK_NEW(job.species, rk_predictions_get_candidate_count(predictions)));
    RK_TRY(RK_NEW(job.scores, rk_predictions_get_candidate_count(predictions)));
    RK_TRY(match_candidates(ctx, &job));
    RK_TRY(rk_model_score_pairs(ctx, model,
                                &(rk_pairs){.points = predictions->points,
                                            .point_count = predictions->photo_ids.count,
                                            .offsets = predictions->offsets,
                                            .species = job.species,
                                            .scores = job.scores,
                                            .is_confined = scorer.is_confined}));
    return rk_parallel_for(ctx, nullptr, rk_divide_up(predictions->photo_ids.count, PHOTOS_PER_TASK),
                           assign_block_priors, &job);
}
