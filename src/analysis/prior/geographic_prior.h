/* Computes the geographic prior of each of a classifier's candidates from a distribution model. */
#pragma once

#include "data/predictions.h"
#include "ranges/mask.h"
#include "thresholds/thresholds.h"

/* Sets the `prior` of every candidate in `predictions`: the model's score at the photo's location, scaled to
 * 0..1; or, unless `thresholds` is nullptr, 1 inside the species' range and 0 outside. The prior is 1 for a
 * photo without a location, and for a class without a model or a threshold. Returns RK_ERROR_INPUT if no
 * class is a species of `model`. */
rk_status rk_assign_geographic_priors(rk_context *ctx, const rk_model *model, const rk_mask *mask,
                                      const rk_thresholds *thresholds, rk_predictions *predictions);
