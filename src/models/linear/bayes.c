/* The naive Bayes learner: a Gaussian for each numeric predictor, and Laplace-smoothed counts for categorical
 * predictors and the prior. */
#include "base/memory.h"
#include "models/linear/additive.h"
#include "models/linear/learners.h"

#include <math.h>

/* The floor on the variance of the presences or negatives, as a fraction of the variance of all rows. Without
 * it, a predictor that is constant at the presences would dominate. */
constexpr double MIN_VARIANCE = 1e-3;

static double compute_variance(rk_column_sums sums) {
    return sums.sum_of_squares / sums.count - (sums.sum / sums.count) * (sums.sum / sums.count);
}

/* Fills the `parameters` of a numeric `variable`, and returns its contribution to the intercept. */
static double fit_numeric_term(const rk_training_set *training_set, size_t variable,
                               rk_parameter *parameters) {
    double origin = rk_learner_rows_get_column(&training_set->presences, variable)[0];
    rk_column_sums presence_sums = rk_compute_column_sums(&training_set->presences, variable, origin),
                   negative_sums = rk_compute_column_sums(&training_set->negatives, variable, origin);
    double total_variance = compute_variance(
        (rk_column_sums){presence_sums.count + negative_sums.count, presence_sums.sum + negative_sums.sum,
                         presence_sums.sum_of_squares + negative_sums.sum_of_squares});
    if (total_variance <= 0)
        return 0;
    parameters[RK_TERM_CENTER].real = (float)(origin + presence_sums.sum / presence_sums.count);
    parameters[RK_TERM_SCALE].real = (float)(1 / sqrt(total_variance));
    double shift = origin - parameters[RK_TERM_CENTER].real, scale = parameters[RK_TERM_SCALE].real;
    double presence_mean = (shift + presence_sums.sum / presence_sums.count) * scale,
           negative_mean = (shift + negative_sums.sum / negative_sums.count) * scale;
    double presence_variance = fmax(compute_variance(presence_sums) * scale * scale, MIN_VARIANCE),
           negative_variance = fmax(compute_variance(negative_sums) * scale * scale, MIN_VARIANCE);
    parameters[RK_TERM_SLOPE].real =
        (float)(presence_mean / presence_variance - negative_mean / negative_variance);
    parameters[RK_TERM_CURVATURE].real = (float)((1 / negative_variance - 1 / presence_variance) / 2);
    return (negative_mean * negative_mean / negative_variance -
            presence_mean * presence_mean / presence_variance + log(negative_variance / presence_variance)) /
           2;
}

static rk_status fit_categorical_term(rk_context *ctx, const rk_training_set *training_set, size_t variable,
                                      rk_parameter *parameters) {
    size_t class_count = training_set->schema.variables[variable].class_count;
    RK_AUTO_FREE double *presence_counts = nullptr;
    double seen_class_count = 0;
    RK_TRY(RK_NEW(presence_counts, 2 * class_count));
    double *negative_counts = presence_counts + class_count;
    rk_count_classes(&training_set->presences, variable, presence_counts);
    rk_count_classes(&training_set->negatives, variable, negative_counts);
    for (size_t c = 0; c < class_count; c++)
        seen_class_count += presence_counts[c] + negative_counts[c] > 0;
    double total_ratio = ((double)training_set->negatives.count + seen_class_count) /
                         ((double)training_set->presences.count + seen_class_count);
    for (size_t c = 0; c < class_count; c++)
        if (presence_counts[c] + negative_counts[c] > 0)
            parameters[c].real =
                (float)log((presence_counts[c] + 1) / (negative_counts[c] + 1) * total_ratio);
    return RK_OK;
}

static rk_status fit_naive_bayes(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out) {
    RK_TRY(rk_additive_allocate_parameters(ctx, training_set->schema, out));
    double intercept =
        log(((double)training_set->presences.count + 1) / ((double)training_set->negatives.count + 1));
    rk_parameter *parameters = out->parameters + 1;
    for (size_t v = 0; v < training_set->schema.variable_count;
         parameters += rk_additive_count_parameters(&training_set->schema.variables[v++])) {
        if (training_set->schema.variables[v].class_count)
            RK_TRY(fit_categorical_term(ctx, training_set, v, parameters));
        else
            intercept += fit_numeric_term(training_set, v, parameters);
    }
    out->parameters[0].real = (float)intercept;
    rk_additive_flag_if_constant(training_set->schema, out);
    return RK_OK;
}

const rk_learner rk_bayes_learner = {
    .name = "bayes", .fit = fit_naive_bayes, .is_valid = rk_additive_is_valid, .score = rk_additive_score};
