#include "models/per_species/per_species.h"

#include "base/memory.h"

#include <float.h>

typedef struct {
    rk_buffers buffers;
    rk_submodels submodels;
} learner_model;

rk_status rk_per_species_record_status(rk_context *ctx, rk_model *model, size_t species,
                                       rk_submodel_status status, const char *reason) {
    if (status == RK_SUBMODEL_OK && !reason)
        return RK_OK;
    if (!model->fit_results)
        RK_TRY(RK_NEW(model->fit_results, model->species.count));
    rk_fit_result *result = &model->fit_results[species];
    if (status == RK_SUBMODEL_OK) {
        result->status = RK_FIT_STATUS_SUSPECT;
        return rk_format_string(ctx, &result->message, "%s", reason);
    }
    result->status = status == RK_SUBMODEL_FAILED ? RK_FIT_STATUS_FAILED : RK_FIT_STATUS_CONSTANT;
    return rk_format_string(ctx, &result->message, "%s: %s",
                            status == RK_SUBMODEL_FAILED ? "failed" : "constant", reason);
}

rk_status rk_per_species_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model) {
    RK_AUTO(rk_samples) samples = {};
    RK_AUTO_FREE const char **reasons = nullptr;
    rk_submodels submodels = {};
    rk_submodel_config config = {.name = model->kind->name,
                                 .learner = model->kind->learner,
                                 .options = request->learner,
                                 .negative_source = request->background->negative_source,
                                 .min_other_site_count = 1};
    RK_TRY(RK_NEW(reasons, request->selected_count));
    RK_TRY(rk_samples_collect(ctx, request, &model->tensors, &samples));
    RK_TRY(rk_submodels_fit(ctx, &samples, config, &model->tensors, reasons));
    RK_TRY(rk_submodels_open_unchecked(ctx, model, config.name, config.learner, &submodels));
    for (size_t s = 0; s < request->selected_count; s++)
        RK_TRY(
            rk_per_species_record_status(ctx, model, s, rk_submodels_get_status(&submodels, s), reasons[s]));
    return RK_OK;
}

rk_status rk_per_species_open(rk_context *ctx, rk_model *model) {
    learner_model *state = nullptr;
    RK_TRY(RK_NEW(state, 1));
    model->state = state;
    model->scratch_bytes = rk_block_predictors_get_size(model);
    RK_TRY(rk_buffers_open(ctx, &model->tensors, model->species.count, &state->buffers));
    return rk_submodels_open(ctx, model, model->kind->name, model->kind->learner, &state->submodels);
}

bool rk_per_species_is_constant(const rk_model *model, size_t species) {
    return rk_submodels_get_status(&((const learner_model *)model->state)->submodels, species) ==
           RK_SUBMODEL_CONSTANT;
}

void rk_per_species_finalize_scores(const rk_block *block, bool has_failed, float *scores) {
    const rk_block_predictors *predictors = block->scratch;
    for (size_t i = 0; i < block->point_count; i++)
        scores[i] = has_failed || predictors->is_missing[i] ? NAN : RK_CLAMP(scores[i], FLT_MIN, 1);
}

rk_status rk_per_species_score_block(rk_context *, const rk_model *model, rk_block *block,
                                     const size_t *species, size_t species_count) {
    const rk_submodels *submodels = &((const learner_model *)model->state)->submodels;
    for (size_t i = 0; i < species_count; i++) {
        rk_submodels_score(submodels, model, block, species[i], block->scores[i]);
        rk_per_species_finalize_scores(
            block, rk_submodels_get_status(submodels, species[i]) == RK_SUBMODEL_FAILED, block->scores[i]);
    }
    return RK_OK;
}

bool rk_per_species_has_study_buffers(const rk_model *model) {
    return ((const rk_buffers *)model->state)->offsets;
}

bool rk_per_species_support_intersects_cap(const rk_model *model, size_t species, rk_cap cap) {
    if (rk_per_species_has_study_buffers(model))
        return rk_buffer_intersects_cap(rk_buffers_get(model->state, species), cap);
    /* Points up to two raster cells outside the extent also get values, but no range needs to include them.
     */
    return rk_box_intersects(rk_cap_get_bounding_box(cap), model->layers->extent);
}

void rk_per_species_confine(const rk_model *model, size_t species, const rk_point *points, size_t point_count,
                            float *scores) {
    if (rk_per_species_has_study_buffers(model))
        rk_buffer_mask_scores(rk_buffers_get(model->state, species), points, point_count, scores);
}
