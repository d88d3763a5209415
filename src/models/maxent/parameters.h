/* The parameters of a fitted Maxent model, in order: the header, the limits of each variable, the features,
 * and the curve of cumulative output. */
#pragma once

#include "models/maxent/feature.h"

typedef struct {
    /* raw output = exp(sum of the weighted features - linear_predictor_normalizer) / density_normalizer */
    double linear_predictor_normalizer, density_normalizer, entropy, background_size;
    double gain, regularization_multiplier; /* informational only; 0 if unknown */
    double prevalence;
    uint32_t output_format, clamping, feature_classes;
    uint32_t feature_count, curve_length; /* curve_length is 0 for a model from a .lambdas file */
    uint32_t padding;
} rk_maxent_header;

/* The `fraction` of the background's total raw output that comes from rows with raw output at most `raw`. */
typedef struct {
    float raw, fraction;
} rk_cumulative_point;

/* Replaces out->parameters with copies of the arguments. `header` gives the lengths of `features` and
 * `curve`. */
rk_status rk_maxent_store_parameters(rk_context *ctx, const rk_maxent_header *header, size_t variable_count,
                                     const rk_variable_limits *limits, const rk_maxent_feature *features,
                                     const rk_cumulative_point *curve, rk_learner_fit *out);

/* These accessors require `parameters` that pass rk_maxent_is_valid. Returned pointers point into
 * `parameters`. */
rk_maxent_header rk_maxent_get_header(const rk_parameter *parameters);
void rk_maxent_set_header(rk_parameter *parameters, const rk_maxent_header *header);
const rk_variable_limits *rk_maxent_get_limits(const rk_parameter *parameters);
rk_maxent_feature rk_maxent_get_feature(rk_schema schema, const rk_parameter *parameters, size_t index);
const rk_cumulative_point *rk_maxent_get_cumulative_curve(rk_schema schema, const rk_parameter *parameters);

/* These implement rk_learner.is_valid and rk_learner.score. */
bool rk_maxent_is_valid(rk_schema schema, const rk_parameter *parameters, size_t parameter_count);
void rk_maxent_score(rk_schema schema, const rk_parameter *parameters, size_t parameter_count,
                     const rk_learner_rows *rows, float *scores);
