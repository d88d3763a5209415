#include "models/maxent/solver.h"

#include "base/memory.h"
#include "models/maxent/lasso.h"

#include <math.h>
#include <string.h>

constexpr int MIN_NEW_FEATURES = 16;
constexpr int MAX_HALVINGS = 40;
/* The Hessian omits rows whose probability is below this fraction of the mean, as they add little
 * curvature. */
constexpr double MIN_RELATIVE_PROBABILITY = 1e-3;
/* Added to the Hessian's diagonal per unit of a feature's optimality violation. It shortens the steps of
 * features on rows that still have low probability, and vanishes at the optimum. */
constexpr double DAMPING = 0.02;
constexpr double RIDGE = 1e-11;
constexpr double SUFFICIENT_DECREASE = 0.01;

typedef struct {
    rk_maxent_feature feature;
    size_t candidate_index;
    double priority; /* gradient / penalty; infinite for a feature with a nonzero weight */
} working_feature;

typedef struct {
    working_feature *items;
    size_t count, capacity;
} working_set;

static void working_set_free(working_set *set) {
    free(set->items);
}

rk_status rk_maxent_solver_init(rk_context *ctx, rk_maxent_candidates *candidates, rk_maxent_solver *out) {
    size_t row_count = candidates->background->rows.count;
    out->candidates = candidates;
    RK_TRY(RK_NEW(out->probabilities, row_count));
    RK_TRY(RK_NEW(out->scratch, 2 * row_count));
    RK_TRY(RK_NEW(out->expected_means, candidates->count));
    for (size_t row = 0; row < row_count; row++)
        out->probabilities[row] = 1 / (double)row_count;
    return RK_OK;
}

void rk_maxent_solver_free(rk_maxent_solver *solver) {
    free(solver->features);
    free(solver->candidate_indexes);
    free(solver->probabilities);
    free(solver->expected_means);
    free(solver->scratch);
    *solver = (rk_maxent_solver){};
}

static inline double get_candidate_penalty(const rk_maxent_candidates *candidates, size_t candidate_index,
                                           double multiplier) {
    return candidates->penalties[candidate_index] * (candidates->is_scaled[candidate_index] ? multiplier : 1);
}

double rk_maxent_solver_get_penalty(const rk_maxent_solver *solver, double multiplier) {
    double sum = 0;
    for (size_t i = 0; i < solver->feature_count; i++)
        sum += get_candidate_penalty(solver->candidates, solver->candidate_indexes[i], multiplier) *
               fabs(solver->features[i].weight);
    return sum;
}

static rk_status add_to_working_set(rk_context *ctx, working_set *set, working_feature item) {
    RK_TRY(RK_RESERVE(set->items, set->capacity, set->count + 1));
    set->items[set->count++] = item;
    return RK_OK;
}

/* Adds to `set` the candidate in [from, to) with the greatest ratio of gradient to penalty, if that ratio
 * exceeds 1. */
static rk_status add_best_candidate(rk_context *ctx, const rk_maxent_solver *solver,
                                    const rk_candidate_family *family, size_t from, size_t to,
                                    double multiplier, working_set *set) {
    const rk_maxent_candidates *candidates = solver->candidates;
    size_t best = to;
    double max_ratio = 1 + 1e-7;
    for (size_t j = from; j < to; j++) {
        double gradient = fabs(solver->expected_means[j] - candidates->presence_means[j]),
               penalty = get_candidate_penalty(candidates, j, multiplier);
        if (gradient > max_ratio * penalty)
            max_ratio = gradient / penalty, best = j;
    }
    if (best == to)
        return RK_OK;
    return add_to_working_set(
        ctx, set,
        (working_feature){rk_maxent_candidates_get_feature(candidates, family, best - family->first), best,
                          max_ratio});
}

static int compare_candidate_indexes(const void *a, const void *background) {
    return RK_COMPARE(((const working_feature *)a)->candidate_index,
                      ((const working_feature *)background)->candidate_index);
}

static int compare_priorities(const void *a, const void *background) {
    int order =
        RK_COMPARE(((const working_feature *)background)->priority, ((const working_feature *)a)->priority);
    return order ? order : compare_candidate_indexes(a, background);
}

/* Fills `set` with the features that have nonzero weights, and the others of highest priority, at most one
 * between two knots in use. Unless `is_unlimited`, the size is limited; *is_complete is false if the limit
 * excluded a feature. */
static rk_status select_working_set(rk_context *ctx, const rk_maxent_solver *solver, double multiplier,
                                    bool is_unlimited, working_set *set, bool *is_complete) {
    const rk_maxent_candidates *candidates = solver->candidates;
    size_t next = 0;
    set->count = 0;
    for (const rk_candidate_family *family = candidates->families;
         family < candidates->families + candidates->family_count; family++) {
        size_t from = family->first, end = family->first + family->count;
        for (; next < solver->feature_count && solver->candidate_indexes[next] < end; next++) {
            RK_TRY(add_best_candidate(ctx, solver, family, from, solver->candidate_indexes[next], multiplier,
                                      set));
            RK_TRY(add_to_working_set(
                ctx, set,
                (working_feature){solver->features[next], solver->candidate_indexes[next], INFINITY}));
            from = solver->candidate_indexes[next] + 1;
        }
        RK_TRY(add_best_candidate(ctx, solver, family, from, end, multiplier, set));
    }
    size_t max_size = solver->feature_count + MIN_NEW_FEATURES + solver->feature_count / 2;
    *is_complete = is_unlimited || set->count <= max_size;
    if (!*is_complete) {
        qsort(set->items, set->count, sizeof *set->items, compare_priorities);
        set->count = max_size;
        qsort(set->items, set->count, sizeof *set->items, compare_candidate_indexes);
    }
    return RK_OK;
}

/* A step from the weights `start` toward `target`, for the `size` features of the working set. */
typedef struct {
    size_t size;
    rk_maxent_feature *features;
    double *hessian, *gradient, *penalties, *start, *target;
} newton_step;

static rk_status compute_target_weights(rk_context *ctx, const rk_maxent_solver *solver, newton_step *step) {
    const rk_maxent_background *background = solver->candidates->background;
    size_t stride = step->size + 1;
    RK_TRY(rk_maxent_compute_gram_matrix(ctx, background, step->features, step->size, solver->probabilities,
                                         MIN_RELATIVE_PROBABILITY / (double)background->rows.count,
                                         step->hessian));
    const double *sums = step->hessian + step->size * stride;
    for (size_t i = 0; i < step->size; i++) {
        double *row = step->hessian + i * stride, mean = sums[i] / sums[step->size];
        for (size_t j = 0; j < step->size; j++)
            row[j] -= mean * sums[j];
        double violation = step->start[i] != 0
                               ? fabs(step->gradient[i] + copysign(step->penalties[i], step->start[i]))
                               : fabs(step->gradient[i]) - step->penalties[i];
        row[i] += RIDGE + DAMPING * RK_MAX(violation, 0);
    }
    return rk_lasso_solve(ctx,
                          &(rk_lasso_problem){.size = step->size,
                                              .stride = stride,
                                              .hessian = step->hessian,
                                              .gradient = step->gradient,
                                              .penalties = step->penalties,
                                              .initial_weights = step->start},
                          step->target);
}

static double interpolate_weight(const newton_step *step, size_t i, double length) {
    return length == 1 ? step->target[i] : step->start[i] + length * (step->target[i] - step->start[i]);
}

static double compute_penalty_change(const newton_step *step, double length) {
    double change = 0;
    for (size_t i = 0; i < step->size; i++)
        change += step->penalties[i] * (fabs(interpolate_weight(step, i, length)) - fabs(step->start[i]));
    return change;
}

/* Halves the step length until the gain is a sufficient fraction of `predicted_gain`, then updates
 * solver->probabilities. Returns the length, or 0 if no length qualifies. */
static double run_line_search(rk_maxent_solver *solver, newton_step *step, double predicted_gain) {
    const rk_maxent_background *background = solver->candidates->background;
    size_t row_count = background->rows.count;
    double *changes = solver->scratch, *trial = changes + row_count, presence_mean = 0;
    for (size_t i = 0; i < step->size; i++)
        step->features[i].weight = step->target[i] - step->start[i];
    rk_maxent_sum_features(step->features, step->size, &background->rows, changes);
    for (size_t row = 0; row < row_count; row++)
        presence_mean += background->presence_fractions[row] * changes[row];
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings), total = 0;
        /* Updates are multiplicative, so without the floor a probability that underflows would stay 0. */
        for (size_t row = 0; row < row_count; row++) {
            double probability = solver->probabilities[row] * exp(length * (changes[row] - presence_mean));
            total += trial[row] = RK_MAX(probability, 1e-280);
        }
        if (log(total) + compute_penalty_change(step, length) <=
            -SUFFICIENT_DECREASE * length * predicted_gain) {
            for (size_t row = 0; row < row_count; row++)
                solver->probabilities[row] = trial[row] * (1 / total);
            return length;
        }
    }
    return 0;
}

static rk_status store_nonzero_features(rk_context *ctx, rk_maxent_solver *solver, const working_set *set,
                                        const newton_step *step, double length) {
    free(solver->features);
    free(solver->candidate_indexes);
    solver->features = nullptr, solver->candidate_indexes = nullptr, solver->feature_count = 0;
    RK_TRY(RK_NEW(solver->features, step->size));
    RK_TRY(RK_NEW(solver->candidate_indexes, step->size));
    for (size_t i = 0; i < set->count; i++) {
        solver->features[solver->feature_count] = step->features[i];
        solver->features[solver->feature_count].weight = interpolate_weight(step, i, length);
        solver->candidate_indexes[solver->feature_count] = set->items[i].candidate_index;
        solver->feature_count += solver->features[solver->feature_count].weight != 0;
    }
    return RK_OK;
}

/* Sets *predicted_gain to the first-order gain of the full Newton step, or to 0 if no step could be taken. */
static rk_status take_newton_step(rk_context *ctx, rk_maxent_solver *solver, const working_set *set,
                                  double multiplier, double *predicted_gain) {
    size_t size = set->count;
    RK_AUTO_FREE rk_maxent_feature *features = nullptr;
    RK_AUTO_FREE double *storage = nullptr;
    RK_TRY(RK_NEW(features, size));
    RK_TRY(RK_NEW(storage, 4 * size + (size + 1) * (size + 1)));
    newton_step step = {.size = size, .features = features, .gradient = storage};
    step.penalties = step.gradient + size;
    step.start = step.penalties + size;
    step.target = step.start + size;
    step.hessian = step.target + size;
    for (size_t i = 0; i < size; i++) {
        size_t candidate_index = set->items[i].candidate_index;
        step.features[i] = set->items[i].feature;
        step.gradient[i] =
            solver->expected_means[candidate_index] - solver->candidates->presence_means[candidate_index];
        step.penalties[i] = get_candidate_penalty(solver->candidates, candidate_index, multiplier);
        step.start[i] = step.features[i].weight;
    }
    RK_TRY(compute_target_weights(ctx, solver, &step));
    *predicted_gain = -compute_penalty_change(&step, 1);
    for (size_t i = 0; i < size; i++)
        *predicted_gain -= step.gradient[i] * (step.target[i] - step.start[i]);
    double length = *predicted_gain > 1e-14 ? run_line_search(solver, &step, *predicted_gain) : 0;
    if (length > 0)
        return store_nonzero_features(ctx, solver, set, &step, length);
    *predicted_gain = 0;
    return RK_OK;
}

rk_status rk_maxent_solver_run(rk_context *ctx, rk_maxent_solver *solver, double multiplier, double tolerance,
                               size_t max_iterations) {
    RK_AUTO(working_set) set = {};
    double predicted_gain = INFINITY;
    solver->has_converged = false;
    for (size_t iteration = 0; iteration < max_iterations && !solver->has_converged; iteration++) {
        bool is_complete = false;
        RK_TRY(rk_maxent_candidates_compute_means(ctx, solver->candidates, solver->probabilities,
                                                  solver->expected_means));
        RK_TRY(select_working_set(ctx, solver, multiplier, predicted_gain < tolerance, &set, &is_complete));
        RK_TRY(take_newton_step(ctx, solver, &set, multiplier, &predicted_gain));
        solver->has_converged = is_complete && predicted_gain < tolerance;
    }
    return RK_OK;
}
