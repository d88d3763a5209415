/* The scale of a model's scores. Only Maxent has more than one: cloglog, logistic, raw and cumulative. */
#pragma once

#include "models/model.h"

/* The model's kind and, unless it is cloglog, Maxent's output format: "forest", "maxent" or "maxent logistic
 * 50%". It is "NA" for score rasters, which may come from any model. */
typedef struct {
    char chars[48];
} rk_score_name;

rk_status rk_model_get_score_name(rk_context *ctx, const rk_model *model, rk_score_name *out);

/* Values as in rk_maxent_options. RK_UNSET or NaN keeps the value that is stored in the model. */
typedef struct {
    size_t output_format, clamping;
    double prevalence;
} rk_maxent_score_overrides;

/* Applies `overrides` to every species of `model`, which must have Maxent coefficients. Returns
 * RK_ERROR_INPUT if the output format is cumulative and a species has no cumulative curve. */
rk_status rk_maxent_override_scores(rk_context *ctx, rk_model *model, rk_maxent_score_overrides overrides);
