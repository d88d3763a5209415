/* Adapts an rk_learner to the model interface, and provides the parts that the ensemble kind shares. */
#pragma once

#include "models/interface.h"
#include "models/per_species/submodels.h"

/* Initializes the members of rk_model_kind that all per-species kinds have in common. Their open function
 * must make model->state start with the species' rk_buffers. */
#define RK_PER_SPECIES_KIND_MEMBERS                                                                          \
    .default_rule = "lpt-r", .accepts_layers = true, .accepts_categorical = true,                            \
    .supports_fine_resolution = true, .has_optional_footprints = true, .is_pointwise = true,                 \
    .needs_background = true, .fits_species_independently = true,                                            \
    .support_intersects_cap = rk_per_species_support_intersects_cap, .confine = rk_per_species_confine,      \
    .has_study_buffers = rk_per_species_has_study_buffers

/* Evaluates to the address of a kind that fits `kind_learner` to each species. */
#define RK_KIND_FROM_LEARNER(kind_name, kind_learner)                                                        \
    &(const rk_model_kind){.name = (kind_name),                                                              \
                           .learner = (kind_learner),                                                        \
                           RK_PER_SPECIES_KIND_MEMBERS,                                                      \
                           .fit = rk_per_species_fit,                                                        \
                           .open = rk_per_species_open,                                                      \
                           .prepare_block = rk_block_predictors_fill,                                        \
                           .score_block = rk_per_species_score_block,                                        \
                           .is_constant = rk_per_species_is_constant}

/* Implementations of the members of rk_model_kind, which documents them. */
rk_status rk_per_species_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model);
rk_status rk_per_species_open(rk_context *ctx, rk_model *model);
rk_status rk_per_species_score_block(rk_context *ctx, const rk_model *model, rk_block *block,
                                     const size_t *species, size_t species_count);
bool rk_per_species_is_constant(const rk_model *model, size_t species);
bool rk_per_species_support_intersects_cap(const rk_model *model, size_t species, rk_cap cap);
void rk_per_species_confine(const rk_model *model, size_t species, const rk_point *points, size_t point_count,
                            float *scores);
bool rk_per_species_has_study_buffers(const rk_model *model);

/* Sets the fit status and message of `species` from its submodel's `status`, and from `reason`, which is
 * nullptr for a fit without a warning. */
rk_status rk_per_species_record_status(rk_context *ctx, rk_model *model, size_t species,
                                       rk_submodel_status status, const char *reason);
/* Converts a learner's scores[block->point_count] to a model's. They become NaN if `has_failed` or where a
 * predictor is missing. The rest are clamped to [FLT_MIN, 1], so that a threshold taken from them excludes
 * the zeros outside the study area. */
void rk_per_species_finalize_scores(const rk_block *block, bool has_failed, float *scores);
