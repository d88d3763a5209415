#include "models/linear/additive.h"

#include "base/memory.h"

#include <math.h>

static size_t count_model_parameters(rk_schema schema) {
    size_t count = 1;
    for (size_t v = 0; v < schema.variable_count; v++)
        count += rk_additive_count_parameters(&schema.variables[v]);
    return count;
}

rk_status rk_additive_allocate_parameters(rk_context *ctx, rk_schema schema, rk_learner_fit *out) {
    out->parameter_count = out->parameter_capacity = count_model_parameters(schema);
    return RK_NEW(out->parameters, out->parameter_count);
}

bool rk_additive_is_valid(rk_schema schema, const rk_parameter *parameters, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(parameters[i].real))
            return false;
    return count == count_model_parameters(schema);
}

/* Computes in double precision, where no product of these float parameters overflows. */
void rk_additive_score(rk_schema schema, const rk_parameter *parameters, size_t, const rk_learner_rows *rows,
                       float *scores) {
    double logits[RK_BLOCK_POINTS];
    for (size_t i = 0; i < rows->count; i++)
        logits[i] = parameters->real;
    parameters++;
    for (size_t v = 0; v < schema.variable_count;
         parameters += rk_additive_count_parameters(&schema.variables[v++])) {
        const float *values = rk_learner_rows_get_column(rows, v);
        size_t class_count = schema.variables[v].class_count;
        for (size_t i = 0; i < rows->count && class_count; i++)
            logits[i] += (size_t)values[i] < class_count ? parameters[(size_t)values[i]].real : 0;
        for (size_t i = 0; i < rows->count && !class_count; i++) {
            double z = ((double)values[i] - parameters[RK_TERM_CENTER].real) * parameters[RK_TERM_SCALE].real;
            logits[i] += z * (parameters[RK_TERM_SLOPE].real + z * parameters[RK_TERM_CURVATURE].real);
        }
    }
    for (size_t i = 0; i < rows->count; i++)
        scores[i] = (float)(1 / (1 + exp(-logits[i])));
}

rk_column_sums rk_compute_column_sums(const rk_learner_rows *rows, size_t variable, double center) {
    rk_column_sums sums = {.count = (double)rows->count};
    for (size_t i = 0; i < rows->count; i++) {
        double value = rk_learner_rows_get_column(rows, variable)[i] - center;
        sums.sum += value;
        sums.sum_of_squares += value * value;
    }
    return sums;
}

void rk_count_classes(const rk_learner_rows *rows, size_t variable, double *counts) {
    for (size_t i = 0; i < rows->count; i++)
        counts[(size_t)rk_learner_rows_get_column(rows, variable)[i]]++;
}

void rk_additive_flag_if_constant(rk_schema schema, rk_learner_fit *out) {
    constexpr float MIN_EFFECT = 1e-6F;
    const rk_parameter *parameters = out->parameters + 1;
    for (size_t v = 0; v < schema.variable_count;
         parameters += rk_additive_count_parameters(&schema.variables[v++]))
        for (size_t i = schema.variables[v].class_count ? 0 : RK_TERM_SLOPE;
             i < rk_additive_count_parameters(&schema.variables[v]); i++)
            if (fabsf(parameters[i].real) > MIN_EFFECT)
                return;
    out->constant_reason = "no predictor tells the presences from the negatives";
}
