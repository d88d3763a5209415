/* Minimizes Maxent's objective by proximal Newton steps on a working set of the candidate features. */
#pragma once

#include "models/maxent/candidates.h"

/* Zero-initialize it. Each run starts from the solution of the previous one. */
typedef struct {
    rk_maxent_candidates *candidates;
    /* The features with nonzero weights, and their indexes among the candidates, ascending. */
    rk_maxent_feature *features;
    size_t *candidate_indexes, feature_count;
    double *probabilities; /* the fitted distribution, by background row */
    bool has_converged;

    double *expected_means, *scratch;
} rk_maxent_solver;

/* Starts from the uniform distribution. Borrows `candidates`. The caller frees *out, even on failure. */
rk_status rk_maxent_solver_init(rk_context *ctx, rk_maxent_candidates *candidates, rk_maxent_solver *out);
void rk_maxent_solver_free(rk_maxent_solver *solver);

/* Iterates until a step predicts a gain below `tolerance`, which sets has_converged, or for `max_iterations`
 * steps. `multiplier` is the regularization multiplier. */
rk_status rk_maxent_solver_run(rk_context *ctx, rk_maxent_solver *solver, double multiplier, double tolerance,
                               size_t max_iterations);

/* Returns the total L1 penalty of the current weights, at the regularization `multiplier`. */
double rk_maxent_solver_get_penalty(const rk_maxent_solver *solver, double multiplier);
