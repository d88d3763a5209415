/* The model form of the logistic and bayes learners: log odds that are a sum of one term per predictor. The
 * parameters are the intercept and then, for each predictor, either its RK_TERM_ values or one effect per
 * class. A class that was not seen in training adds 0. */
#pragma once

#include "models/per_species/learner.h"

/* The parameters of a numeric predictor. With z = (value - center) * scale, its term is z * slope + z * z *
 * curvature. */
enum { RK_TERM_CENTER, RK_TERM_SCALE, RK_TERM_SLOPE, RK_TERM_CURVATURE, RK_TERM_PARAMETER_COUNT };

static inline size_t rk_additive_count_parameters(const rk_variable *variable) {
    return variable->class_count ? variable->class_count : RK_TERM_PARAMETER_COUNT;
}

/* Allocates out->parameters for `schema`, zeroed. */
rk_status rk_additive_allocate_parameters(rk_context *ctx, rk_schema schema, rk_learner_fit *out);
/* These implement rk_learner.is_valid and rk_learner.score. */
bool rk_additive_is_valid(rk_schema schema, const rk_parameter *parameters, size_t count);
void rk_additive_score(rk_schema schema, const rk_parameter *parameters, size_t count,
                       const rk_learner_rows *rows, float *scores);

/* Sums of a column's values after subtracting a `center`, which limits cancellation in the variance. */
typedef struct {
    double count, sum, sum_of_squares;
} rk_column_sums;

rk_column_sums rk_compute_column_sums(const rk_learner_rows *rows, size_t variable, double center);
/* Increments counts[class] for the class of `variable` in each row. */
void rk_count_classes(const rk_learner_rows *rows, size_t variable, double *counts);
/* Sets out->constant_reason if no predictor has an effect. */
void rk_additive_flag_if_constant(rk_schema schema, rk_learner_fit *out);
