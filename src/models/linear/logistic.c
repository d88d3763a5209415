#include "models/linear/logistic.h"

#include "base/memory.h"
#include "kernels/kernels.h"
#include "kernels/matrix.h"

#include <math.h>
#include <string.h>

constexpr float MAX_LOGIT_CHANGE = 8;

typedef struct {
    size_t max_iterations;
    /* Iteration stops when a step changes no logit by more than `tolerance`, or its directional derivative is
     * below `min_slope`. */
    float tolerance, min_slope;
    /* The fraction of the Hessian's first element that is added to its diagonal. It shortens the steps
     * without changing the optimum. */
    float damping;
} solver_config;

typedef struct {
    float *probabilities, *residuals, *weighted_design, *hessian, *step, *gradient;
} newton_workspace;

static void multiply_design(const rk_logistic_problem *problem, const float *coefficients, float *out) {
    rk_multiply(1, problem->row_count, problem->term_count,
                rk_operand_plain(coefficients, problem->term_count),
                rk_operand_plain(problem->design, problem->row_count), RK_OVERWRITE, out);
}

/* Fills workspace->gradient and workspace->step. Returns false if the Hessian is not numerically positive
 * definite. */
static bool compute_newton_step(const rk_logistic_problem *problem, const float *coefficients,
                                const float *logits, float damping, const newton_workspace *workspace) {
    memcpy(workspace->probabilities, logits, problem->row_count * sizeof *logits);
    rk_get_kernels()->sigmoid(workspace->probabilities, problem->row_count);
    for (size_t i = 0; i < problem->row_count; i++) {
        workspace->residuals[i] =
            problem->weights[i] * ((float)(i < problem->positive_count) - workspace->probabilities[i]);
        workspace->probabilities[i] *= problem->weights[i] * (1 - workspace->probabilities[i]);
    }
    for (size_t term = 0; term < problem->term_count; term++)
        for (size_t i = 0; i < problem->row_count; i++)
            workspace->weighted_design[term * problem->row_count + i] =
                problem->design[term * problem->row_count + i] * workspace->probabilities[i];
    rk_multiply(problem->term_count, problem->term_count, problem->row_count,
                rk_operand_plain(workspace->weighted_design, problem->row_count),
                rk_operand_transposed(problem->design, problem->row_count), RK_OVERWRITE, workspace->hessian);
    for (size_t term = 0; term < problem->term_count; term++) {
        float ridge = term ? (float)problem->ridge : 0;
        workspace->gradient[term] = workspace->step[term] =
            rk_dot_product(problem->design + term * problem->row_count, workspace->residuals,
                           problem->row_count) -
            ridge * coefficients[term];
        workspace->hessian[term * problem->term_count + term] += ridge + damping * workspace->hessian[0];
    }
    return rk_solve_positive_definite(problem->term_count, workspace->hessian, workspace->step);
}

static rk_status run_newton_method(rk_context *ctx, const rk_logistic_problem *problem, solver_config config,
                                   float *coefficients, float *logits) {
    size_t row_count = problem->row_count, term_count = problem->term_count;
    RK_AUTO_FREE float *storage = nullptr;
    RK_TRY(RK_NEW(storage, (2 + term_count) * row_count + (2 + term_count) * term_count));
    newton_workspace workspace = {.probabilities = storage};
    workspace.residuals = workspace.probabilities + row_count;
    workspace.weighted_design = workspace.residuals + row_count;
    workspace.hessian = workspace.weighted_design + term_count * row_count;
    workspace.step = workspace.hessian + term_count * term_count;
    workspace.gradient = workspace.step + term_count;
    memset(coefficients, 0, term_count * sizeof *coefficients);
    memset(logits, 0, row_count * sizeof *logits);
    float max_change = INFINITY;
    for (size_t iteration = 0; iteration < config.max_iterations && max_change > config.tolerance;
         iteration++) {
        if (!compute_newton_step(problem, coefficients, logits, config.damping, &workspace)) {
            if (config.damping == 0)
                break;
            config.damping *= 10;
            continue;
        }
        /* Limiting the change of every logit keeps Newton's method from overshooting. */
        multiply_design(problem, workspace.step, workspace.residuals);
        max_change = 0;
        for (size_t i = 0; i < row_count; i++)
            max_change = RK_MAX(max_change, fabsf(workspace.residuals[i]));
        float length = max_change > MAX_LOGIT_CHANGE ? MAX_LOGIT_CHANGE / max_change : 1;
        rk_add_scaled(length, workspace.step, term_count, coefficients);
        rk_add_scaled(length, workspace.residuals, row_count, logits);
        if (config.min_slope > 0 &&
            rk_dot_product(workspace.gradient, workspace.step, term_count) < config.min_slope)
            break;
    }
    return RK_OK;
}

rk_status rk_logistic_fit(rk_context *ctx, const rk_logistic_problem *problem, float *coefficients,
                          float *logits) {
    return run_newton_method(ctx, problem, (solver_config){.max_iterations = 25, .tolerance = 1e-2F},
                             coefficients, logits);
}

rk_status rk_logistic_fit_precisely(rk_context *ctx, const rk_logistic_problem *problem, float *coefficients,
                                    float *logits) {
    return run_newton_method(
        ctx, problem,
        (solver_config){.max_iterations = 100, .tolerance = 1e-4F, .min_slope = 1e-6F, .damping = 1e-6F},
        coefficients, logits);
}
