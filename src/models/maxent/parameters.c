#include "models/maxent/parameters.h"

#include "base/memory.h"
#include "models/maxent/options.h"

#include <math.h>
#include <string.h>

/* Parameters have only float alignment, so structs that contain doubles are accessed with memcpy. */
#define PARAMETERS_IN(type) (sizeof(type) / sizeof(rk_parameter))

/* Within these bounds, no sum of features overflows for any float input. */
constexpr double MAX_MAGNITUDE = 1e90;
constexpr double MIN_FEATURE_SPAN = 1e-100;

static size_t get_feature_offset(size_t variable_count, size_t index) {
    return PARAMETERS_IN(rk_maxent_header) + variable_count * PARAMETERS_IN(rk_variable_limits) +
           index * PARAMETERS_IN(rk_maxent_feature);
}

static size_t count_parameters(const rk_maxent_header *header, size_t variable_count) {
    return get_feature_offset(variable_count, header->feature_count) +
           header->curve_length * PARAMETERS_IN(rk_cumulative_point);
}

rk_maxent_header rk_maxent_get_header(const rk_parameter *parameters) {
    rk_maxent_header header;
    memcpy(&header, parameters, sizeof header);
    return header;
}

void rk_maxent_set_header(rk_parameter *parameters, const rk_maxent_header *header) {
    memcpy(parameters, header, sizeof *header);
}

const rk_variable_limits *rk_maxent_get_limits(const rk_parameter *parameters) {
    return (const rk_variable_limits *)(parameters + PARAMETERS_IN(rk_maxent_header));
}

rk_maxent_feature rk_maxent_get_feature(rk_schema schema, const rk_parameter *parameters, size_t index) {
    rk_maxent_feature feature;
    memcpy(&feature, parameters + get_feature_offset(schema.variable_count, index), sizeof feature);
    return feature;
}

const rk_cumulative_point *rk_maxent_get_cumulative_curve(rk_schema schema, const rk_parameter *parameters) {
    return (const rk_cumulative_point *)(parameters +
                                         get_feature_offset(schema.variable_count,
                                                            rk_maxent_get_header(parameters).feature_count));
}

rk_status rk_maxent_store_parameters(rk_context *ctx, const rk_maxent_header *header, size_t variable_count,
                                     const rk_variable_limits *limits, const rk_maxent_feature *features,
                                     const rk_cumulative_point *curve, rk_learner_fit *out) {
    RK_TRY(RK_RESERVE(out->parameters, out->parameter_capacity, count_parameters(header, variable_count)));
    out->parameter_count = count_parameters(header, variable_count);
    rk_maxent_set_header(out->parameters, header);
    memcpy(out->parameters + PARAMETERS_IN(rk_maxent_header), limits, variable_count * sizeof *limits);
    if (header->feature_count)
        memcpy(out->parameters + get_feature_offset(variable_count, 0), features,
               header->feature_count * sizeof *features);
    if (header->curve_length)
        memcpy(out->parameters + get_feature_offset(variable_count, header->feature_count), curve,
               header->curve_length * sizeof *curve);
    return RK_OK;
}

static bool is_valid_feature(rk_schema schema, rk_maxent_feature feature) {
    if (feature.kind >= RK_MAXENT_FEATURE_KIND_COUNT || feature.variable >= schema.variable_count ||
        feature.second_variable >= schema.variable_count ||
        !(fabs(feature.weight) < MAX_MAGNITUDE && fabs(feature.low) < MAX_MAGNITUDE &&
          fabs(feature.high) < MAX_MAGNITUDE))
        return false;
    double class_count = (double)schema.variables[feature.variable].class_count;
    if (feature.kind == RK_MAXENT_INDICATOR)
        return feature.low >= 0 && feature.low < class_count;
    return class_count == 0 && !schema.variables[feature.second_variable].class_count &&
           (feature.kind == RK_MAXENT_THRESHOLD || feature.high == feature.low ||
            feature.high - feature.low > MIN_FEATURE_SPAN);
}

bool rk_maxent_is_valid(rk_schema schema, const rk_parameter *parameters, size_t parameter_count) {
    if (parameter_count < PARAMETERS_IN(rk_maxent_header))
        return false;
    rk_maxent_header header = rk_maxent_get_header(parameters);
    bool is_valid = parameter_count == count_parameters(&header, schema.variable_count) &&
                    isfinite(header.linear_predictor_normalizer) && header.density_normalizer > 0 &&
                    isfinite(header.density_normalizer) && fabs(header.entropy) < 100 &&
                    header.prevalence > 0 && header.prevalence < 1 &&
                    header.output_format < RK_OUTPUT_FORMAT_COUNT &&
                    header.clamping < RK_CLAMPING_MODE_COUNT &&
                    (header.output_format != RK_CUMULATIVE_OUTPUT || header.curve_length);
    for (size_t v = 0; is_valid && v < schema.variable_count; v++) {
        rk_variable_limits limits = rk_maxent_get_limits(parameters)[v];
        is_valid = limits.min <= limits.max && isfinite(limits.min) && isfinite(limits.max);
    }
    for (size_t i = 0; is_valid && i < header.feature_count; i++)
        is_valid = is_valid_feature(schema, rk_maxent_get_feature(schema, parameters, i));
    for (size_t i = 0; is_valid && i < header.curve_length; i++) {
        rk_cumulative_point point = rk_maxent_get_cumulative_curve(schema, parameters)[i];
        is_valid = point.raw >= 0 && point.raw <= 1 && point.fraction >= 0 && point.fraction <= 1;
    }
    return is_valid;
}

static double interpolate_cumulative(const rk_cumulative_point *curve, size_t length, float raw) {
    size_t upper_index = 0;
    RK_BISECT(upper_index, 0, length, curve[upper_index].raw <= raw);
    if (upper_index == length)
        return 1;
    rk_cumulative_point from = upper_index ? curve[upper_index - 1] : (rk_cumulative_point){},
                        to = curve[upper_index];
    return from.fraction + ((double)to.fraction - from.fraction) * (raw - from.raw) / (to.raw - from.raw);
}

static void score_rows(rk_schema schema, const rk_parameter *parameters, bool is_clamped,
                       const rk_learner_rows *rows, float *scores) {
    rk_maxent_header header = rk_maxent_get_header(parameters);
    double sums[RK_BLOCK_POINTS] = {}, exp_entropy = exp(header.entropy),
           odds = header.prevalence / (1 - header.prevalence);
    for (size_t i = 0; i < header.feature_count; i++) {
        rk_maxent_feature feature = rk_maxent_get_feature(schema, parameters, i);
        rk_maxent_feature_accumulate(&feature, is_clamped ? rk_maxent_get_limits(parameters) : nullptr, rows,
                                     sums);
    }
    for (size_t row = 0; row < rows->count; row++) {
        double raw = fmin(exp(sums[row] - header.linear_predictor_normalizer) / header.density_normalizer, 1),
               score = raw;
        if (header.output_format == RK_CLOGLOG_OUTPUT)
            score = -expm1(-raw * exp_entropy);
        else if (header.output_format == RK_LOGISTIC_OUTPUT)
            score = odds * raw * exp_entropy / (1 + odds * raw * exp_entropy);
        else if (header.output_format == RK_CUMULATIVE_OUTPUT)
            score = interpolate_cumulative(rk_maxent_get_cumulative_curve(schema, parameters),
                                           header.curve_length, (float)raw);
        scores[row] = (float)score;
    }
}

static void zero_extrapolated_scores(rk_schema schema, const rk_variable_limits *limits,
                                     const rk_learner_rows *rows, float *scores) {
    for (size_t v = 0; v < schema.variable_count; v++) {
        const float *values = rk_learner_rows_get_column(rows, v);
        for (size_t row = 0; !schema.variables[v].class_count && row < rows->count; row++)
            if (values[row] < limits[v].min || values[row] > limits[v].max)
                scores[row] = 0;
    }
}

void rk_maxent_score(rk_schema schema, const rk_parameter *parameters, size_t, const rk_learner_rows *rows,
                     float *scores) {
    uint32_t clamping = rk_maxent_get_header(parameters).clamping;
    score_rows(schema, parameters, clamping != RK_CLAMP_NOTHING, rows, scores);
    if (clamping == RK_ZERO_OUTSIDE)
        zero_extrapolated_scores(schema, rk_maxent_get_limits(parameters), rows, scores);
    if (clamping == RK_FADE_OUTSIDE) {
        float unclamped[RK_BLOCK_POINTS];
        score_rows(schema, parameters, false, rows, unclamped);
        for (size_t row = 0; row < rows->count; row++)
            scores[row] = fmaxf(scores[row] - fabsf(scores[row] - unclamped[row]), 0);
    }
}
