/* Evaluates a model or range polygons at the sites of a presence-absence survey. */
#pragma once

#include "data/shape.h"
#include "data/species_selection.h"
#include "data/survey.h"
#include "evaluation/cross_validation.h"
#include "ranges/mask.h"

/* Removes from `selection` the species that have no observation in `survey`, and notes them. Both index
 * `species`. Returns RK_ERROR_INPUT if no species remains. */
rk_status rk_select_surveyed_species(rk_context *ctx, const rk_survey *survey, const rk_string_list *species,
                                     rk_species_selection *selection);

/* The predictions for one species. Each array has an element for each of `observations`. */
typedef struct {
    const rk_survey_observations *observations;
    const rk_point *points;
    const float *scores;       /* NaN where there is none */
    const float *range_scores; /* after masking; the site is in the range if this is at least `threshold` */
    float threshold;           /* NaN if there is none */
    const rk_metrics *metrics;
} rk_survey_predictions;

typedef struct {
    const rk_survey *survey;
    const rk_species_selection *selection; /* of the survey's species */
    /* Optional: receives the predictions for selected species `index`, on any thread. */
    rk_status (*observe)(rk_context *ctx, void *user, size_t index, const rk_survey_predictions *predictions);
    void *user;
} rk_survey_request;

/* Sets results[i].metrics for selected species i of `request`, which is species i of `model_selection`.
 * `thresholds` may lack some species. They apply as they do in a map: within `mask` and the study area. */
rk_status rk_evaluate_model_on_survey(rk_context *ctx, const rk_survey_request *request,
                                      const rk_model *model, const rk_species_selection *model_selection,
                                      const rk_mask *mask, const rk_thresholds *thresholds,
                                      rk_species_evaluation *results);

/* Fills the zeroed `out` with the range of the survey's species `species`. Called on any thread. */
typedef rk_status rk_shape_loader(rk_context *ctx, void *source, size_t species, rk_shape *out);

/* Sets results[i].metrics for selected species i of `request`. A site scores 1 inside the range, else 0. */
rk_status rk_evaluate_shapes_on_survey(rk_context *ctx, const rk_survey_request *request,
                                       rk_shape_loader *load_shape, void *source,
                                       rk_species_evaluation *results);
