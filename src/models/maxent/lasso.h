/* Solves an L1-penalized Newton step exactly, by an active-set method. Adjacent hinge features are so nearly
 * collinear that coordinate descent would converge too slowly. */
#pragma once

#include "base/context.h"

typedef struct {
    size_t size, stride;
    const double *hessian; /* positive definite, with rows `stride` elements apart */
    const double *gradient, *penalties, *initial_weights;
} rk_lasso_problem;

/* Fills `weights` with the w that minimizes gradient'd + d'Hd / 2 + sum(penalties * |w|), where H is the
 * Hessian and d = w - initial_weights. All vectors have problem->size elements. */
rk_status rk_lasso_solve(rk_context *ctx, const rk_lasso_problem *problem, double *weights);
