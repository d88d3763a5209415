#include "models/maxent/lasso.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <math.h>
#include <string.h>

/* A gradient that exceeds its penalty by less than this is rounding error. */
constexpr double GRADIENT_TOLERANCE = 1e-10;

/* The weights that may be nonzero, each constrained to one sign, and the Cholesky factor of their Hessian. */
typedef struct {
    const rk_lasso_problem *problem;
    size_t *members, count;
    double *factor;   /* lower triangular, with rows problem->size elements apart */
    double *signs;    /* by weight; 0 for an inactive one */
    double *gradient; /* of the quadratic model, at `weights` */
    double *step, *weights;
} active_set;

static void solve_lower_triangular(const active_set *set, double *vector) {
    for (size_t i = 0; i < set->count; i++) {
        const double *row = set->factor + i * set->problem->size;
        vector[i] = (vector[i] - rk_dot_product_double(row, vector, i)) / row[i];
    }
}

static void solve_upper_triangular(const active_set *set, double *vector) {
    for (size_t i = set->count; i-- > 0;) {
        const double *row = set->factor + i * set->problem->size;
        double solved = vector[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            vector[j] -= solved * row[j];
    }
}

static void activate_weight(active_set *set, size_t index, double sign) {
    const double *hessian = set->problem->hessian + index * set->problem->stride;
    double *row = set->factor + set->count * set->problem->size;
    for (size_t i = 0; i < set->count; i++)
        row[i] = hessian[set->members[i]];
    solve_lower_triangular(set, row);
    row[set->count] =
        sqrt(fmax(hessian[index] - rk_dot_product_double(row, row, set->count), 1e-14 * hessian[index]));
    set->members[set->count++] = index;
    set->signs[index] = sign;
}

/* Removes members[position] and its row of the factor, then restores the triangular form by Givens
 * rotations. */
static void deactivate_weight(active_set *set, size_t position) {
    size_t size = set->problem->size;
    set->signs[set->members[position]] = set->weights[set->members[position]] = 0;
    set->count--;
    for (size_t i = position; i < set->count; i++) {
        set->members[i] = set->members[i + 1];
        memcpy(set->factor + i * size, set->factor + (i + 1) * size, (i + 2) * sizeof *set->factor);
    }
    for (size_t column = position; column < set->count; column++) {
        double *pair = set->factor + column * size + column;
        double length = sqrt(pair[0] * pair[0] + pair[1] * pair[1]);
        double cosine = pair[0] / length, sine = pair[1] / length;
        for (size_t i = column; i < set->count; i++) {
            pair = set->factor + i * size + column;
            double first = pair[0];
            pair[0] = cosine * first + sine * pair[1];
            pair[1] = cosine * pair[1] - sine * first;
        }
    }
}

/* Steps toward the optimum of the active weights. Returns false if a weight reached zero first and was
 * deactivated. */
static bool take_step(active_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        size_t j = set->members[i];
        set->step[i] = -(set->gradient[j] + set->signs[j] * set->problem->penalties[j]);
    }
    solve_lower_triangular(set, set->step);
    solve_upper_triangular(set, set->step);
    double length = 1;
    size_t blocking = set->count;
    for (size_t i = 0; i < set->count; i++) {
        size_t j = set->members[i];
        if (set->signs[j] * set->step[i] < 0 && fabs(set->weights[j]) < length * fabs(set->step[i]))
            length = fabs(set->weights[j] / set->step[i]), blocking = i;
    }
    for (size_t i = 0; i < set->count; i++) {
        const double *hessian = set->problem->hessian + set->members[i] * set->problem->stride;
        double change = length * set->step[i];
        set->weights[set->members[i]] += change;
        for (size_t j = 0; j < set->problem->size; j++)
            set->gradient[j] += change * hessian[j];
    }
    if (blocking == set->count)
        return true;
    deactivate_weight(set, blocking);
    return false;
}

/* Activates the inactive weight with the greatest predicted decrease of the objective. Returns false if there
 * is none. */
static bool activate_best_weight(active_set *set) {
    size_t best = 0;
    double max_decrease = 0;
    for (size_t j = 0; j < set->problem->size; j++) {
        double excess = fabs(set->gradient[j]) - set->problem->penalties[j];
        double decrease = excess * excess / set->problem->hessian[j * set->problem->stride + j];
        if (set->signs[j] == 0 && excess > GRADIENT_TOLERANCE && decrease > max_decrease)
            max_decrease = decrease, best = j;
    }
    if (max_decrease > 0)
        activate_weight(set, best, set->gradient[best] > 0 ? -1 : 1);
    return max_decrease > 0;
}

rk_status rk_lasso_solve(rk_context *ctx, const rk_lasso_problem *problem, double *weights) {
    size_t size = problem->size;
    RK_AUTO_FREE size_t *members = nullptr;
    RK_AUTO_FREE double *storage = nullptr;
    RK_TRY(RK_NEW(members, size));
    RK_TRY(RK_NEW(storage, (size + 3) * size));
    active_set set = {.problem = problem, .members = members, .factor = storage, .weights = weights};
    set.signs = set.factor + size * size;
    set.gradient = set.signs + size;
    set.step = set.gradient + size;
    for (size_t j = 0; j < size; j++) {
        weights[j] = problem->initial_weights[j];
        set.gradient[j] = problem->gradient[j];
        if (weights[j] != 0)
            activate_weight(&set, j, weights[j] > 0 ? 1 : -1);
    }
    /* The iteration limit guards against cycling from rounding error. Every iteration lowers the objective,
     * so stopping early only slows the outer solver. */
    for (size_t iteration = 0; iteration < 10 * size; iteration++)
        if (take_step(&set) && !activate_best_weight(&set))
            break;
    return RK_OK;
}
