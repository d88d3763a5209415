/* Weighted logistic regression with a ridge penalty, by Newton's method. Call it from a task of
 * rk_parallel_for, where BLAS runs on one thread. */
#pragma once

#include "base/context.h"

typedef struct {
    const float *design; /* [term_count][row_count]; term 0 is all ones, and is not penalized */
    const float *weights;
    size_t term_count, row_count, positive_count; /* the positive rows come first */
    double ridge; /* positive; the penalty is ridge / 2 * the sum of the squared coefficients */
} rk_logistic_problem;

/* Fills coefficients[term_count], and logits[row_count] with the fitted log odds. It stops when no logit
 * changes by more than 0.01. */
rk_status rk_logistic_fit(rk_context *ctx, const rk_logistic_problem *problem, float *coefficients,
                          float *logits);
/* Like rk_logistic_fit, but converges to the limit of single precision, and tolerates collinear terms and
 * separable rows. */
rk_status rk_logistic_fit_precisely(rk_context *ctx, const rk_logistic_problem *problem, float *coefficients,
                                    float *logits);
