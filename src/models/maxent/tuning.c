#include "models/maxent/tuning.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "models/maxent/options.h"
#include "models/maxent/solver.h"

#include <math.h>
#include <stdcountof.h>

constexpr int FOLD_COUNT = 4;
constexpr int MIN_PRESENCE_COUNT = 2 * FOLD_COUNT;
constexpr int MAX_ITERATIONS = 100;
constexpr double TOLERANCE = 1e-4;

/* Both arrays start with the simplest model, which wins a tie. The fit for each factor starts from the
 * solution of the previous one. */
static const unsigned CLASS_SUBSETS[] = {RK_USE_LINEAR, RK_USE_LINEAR | RK_USE_QUADRATIC,
                                         RK_USE_LINEAR | RK_USE_QUADRATIC | RK_USE_HINGE,
                                         RK_USE_AUTOMATICALLY - 1};
static const double MULTIPLIER_FACTORS[] = {8, 4, 2, 1, 0.5};
constexpr int DEFAULT_FACTOR_INDEX = 3;

/* Held-out log likelihoods. All entries of a fold that could not be evaluated are 0. */
typedef double likelihood_table[countof(CLASS_SUBSETS)][countof(MULTIPLIER_FACTORS)][FOLD_COUNT];

/* Defines the folds: the presences are split at their median latitude, and each half at its median
 * longitude. */
typedef struct {
    float split_latitude, split_longitudes[2];
} spatial_blocks;

static size_t get_half(const spatial_blocks *blocks, rk_point point) {
    return (float)point.latitude > blocks->split_latitude;
}

static size_t get_fold(const spatial_blocks *blocks, rk_point point) {
    return 2 * get_half(blocks, point) +
           ((float)point.longitude > blocks->split_longitudes[get_half(blocks, point)]);
}

static float compute_median(float *values, size_t count) {
    rk_sort_floats(values, count);
    return count ? rk_compute_quantile(values, count, 0.5) : 0;
}

static rk_status compute_spatial_blocks(rk_context *ctx, const rk_learner_rows *presences,
                                        spatial_blocks *blocks) {
    RK_AUTO_FREE float *values = nullptr;
    RK_TRY(RK_NEW(values, presences->count));
    for (size_t i = 0; i < presences->count; i++)
        values[i] = (float)presences->points[i].latitude;
    blocks->split_latitude = compute_median(values, presences->count);
    for (size_t half = 0; half < 2; half++) {
        size_t count = 0;
        for (size_t i = 0; i < presences->count; i++)
            if (get_half(blocks, presences->points[i]) == half)
                values[count++] = (float)presences->points[i].longitude;
        blocks->split_longitudes[half] = compute_median(values, count);
    }
    return RK_OK;
}

/* Rows that are split into those outside one fold and those inside. `values` is the storage of both. */
typedef struct {
    float *values;
    rk_learner_rows training, held_out;
} fold_rows;

static void fold_rows_free(fold_rows *rows) {
    free(rows->values);
}

static rk_status split_rows(rk_context *ctx, const rk_learner_rows *rows, size_t variable_count,
                            const spatial_blocks *blocks, size_t fold, fold_rows *out) {
    size_t training_count = 0, held_out_count = 0;
    RK_TRY(RK_NEW(out->values, variable_count * rows->count));
    for (size_t i = 0; i < rows->count; i++) {
        size_t destination =
            get_fold(blocks, rows->points[i]) == fold ? rows->count - ++held_out_count : training_count++;
        for (size_t v = 0; v < variable_count; v++)
            out->values[v * rows->count + destination] = rk_learner_rows_get_column(rows, v)[i];
    }
    out->training = (rk_learner_rows){.values = out->values, .count = training_count, .stride = rows->count};
    out->held_out = (rk_learner_rows){
        .values = out->values + training_count, .count = held_out_count, .stride = rows->count};
    return RK_OK;
}

static void sum_clamped_features(const rk_maxent_solver *solver, const rk_variable_limits *limits,
                                 const rk_learner_rows *rows, double *sums) {
    for (size_t row = 0; row < rows->count; row++)
        sums[row] = 0;
    for (size_t i = 0; i < solver->feature_count; i++)
        rk_maxent_feature_accumulate(&solver->features[i], limits, rows, sums);
}

/* Returns the log likelihood of the held-out `presences`, under the distribution over them and the held-out
 * `negatives`. `sums` is scratch for all those rows. */
static double compute_log_likelihood(const rk_maxent_solver *solver, const rk_variable_limits *limits,
                                     const rk_learner_rows *presences, const rk_learner_rows *negatives,
                                     double *sums) {
    size_t count = presences->count + negatives->count;
    sum_clamped_features(solver, limits, presences, sums);
    sum_clamped_features(solver, limits, negatives, sums + presences->count);
    double max_sum = -INFINITY, total = 0, likelihood = 0;
    for (size_t i = 0; i < count; i++)
        max_sum = RK_MAX(max_sum, sums[i]);
    for (size_t i = 0; i < count; i++)
        total += exp(sums[i] - max_sum);
    for (size_t i = 0; i < presences->count; i++)
        likelihood += sums[i] - max_sum - log(total);
    return likelihood;
}

/* Returns false if CLASS_SUBSETS[subset], restricted to `allowed_classes`, is empty or equals the previous
 * subset. */
static bool is_subset_distinct(unsigned allowed_classes, size_t subset) {
    return (allowed_classes & CLASS_SUBSETS[subset]) !=
           (subset ? allowed_classes & CLASS_SUBSETS[subset - 1] : 0);
}

static rk_status evaluate_fold(rk_context *ctx, const rk_training_set *training_set,
                               rk_maxent_hyperparameters base, const spatial_blocks *blocks, size_t fold,
                               likelihood_table likelihoods) {
    RK_AUTO(fold_rows) presences = {};
    RK_AUTO(fold_rows) negatives = {};
    RK_AUTO(rk_maxent_background) background = {};
    RK_AUTO_FREE double *sums = nullptr;
    RK_TRY(split_rows(ctx, &training_set->presences, training_set->schema.variable_count, blocks, fold,
                      &presences));
    RK_TRY(split_rows(ctx, &training_set->negatives, training_set->schema.variable_count, blocks, fold,
                      &negatives));
    if (!presences.training.count || !presences.held_out.count || !negatives.training.count ||
        !negatives.held_out.count)
        return RK_OK;
    RK_TRY(RK_NEW(sums, presences.held_out.count + negatives.held_out.count));
    RK_TRY(rk_maxent_background_init(ctx, training_set->schema, &presences.training, &negatives.training,
                                     &background));
    for (size_t subset = 0; subset < countof(CLASS_SUBSETS); subset++) {
        if (!is_subset_distinct(base.feature_classes, subset))
            continue;
        RK_AUTO(rk_maxent_candidates) candidates = {};
        RK_AUTO(rk_maxent_solver) solver = {};
        RK_TRY(rk_maxent_candidates_init(ctx, &background, base.feature_classes & CLASS_SUBSETS[subset],
                                         &candidates));
        RK_TRY(rk_maxent_solver_init(ctx, &candidates, &solver));
        for (size_t k = 0; k < countof(MULTIPLIER_FACTORS); k++) {
            RK_TRY(rk_maxent_solver_run(ctx, &solver, base.multiplier * MULTIPLIER_FACTORS[k], TOLERANCE,
                                        MAX_ITERATIONS));
            /* A model with no features is constant and yields no range, so it is excluded whatever its
             * likelihood. */
            likelihoods[subset][k][fold] =
                solver.feature_count == 0
                    ? -INFINITY
                    : compute_log_likelihood(&solver, background.limits, &presences.held_out,
                                             &negatives.held_out, sums);
        }
    }
    return RK_OK;
}

/* Returns the total improvement of `candidate` over `baseline`, or 0 if it is worse in any fold. With few
 * presences, one fold often improves by chance. */
static double compute_improvement(const double candidate[FOLD_COUNT], const double baseline[FOLD_COUNT]) {
    double improvement = 0;
    for (size_t fold = 0; fold < FOLD_COUNT; fold++) {
        if (candidate[fold] < baseline[fold] || candidate[fold] == -INFINITY)
            return 0;
        improvement += candidate[fold] - baseline[fold];
    }
    return improvement;
}

rk_status rk_maxent_tune(rk_context *ctx, const rk_training_set *training_set,
                         rk_maxent_hyperparameters *hyperparameters) {
    if (training_set->presences.count < MIN_PRESENCE_COUNT)
        return RK_OK;
    rk_maxent_hyperparameters base = *hyperparameters;
    likelihood_table likelihoods = {};
    spatial_blocks blocks = {};
    RK_TRY(compute_spatial_blocks(ctx, &training_set->presences, &blocks));
    for (size_t fold = 0; fold < FOLD_COUNT; fold++)
        RK_TRY(evaluate_fold(ctx, training_set, base, &blocks, fold, likelihoods));
    size_t default_subset = 0;
    while (rk_maxent_resolve_feature_classes(base.feature_classes, training_set->presences.count) &
           ~CLASS_SUBSETS[default_subset])
        default_subset++;
    double max_improvement = 0;
    for (size_t subset = 0; subset < countof(CLASS_SUBSETS); subset++)
        for (size_t k = 0;
             is_subset_distinct(base.feature_classes, subset) && k < countof(MULTIPLIER_FACTORS); k++) {
            double improvement = compute_improvement(likelihoods[subset][k],
                                                     likelihoods[default_subset][DEFAULT_FACTOR_INDEX]);
            if (improvement > max_improvement) {
                max_improvement = improvement;
                *hyperparameters = (rk_maxent_hyperparameters){base.feature_classes & CLASS_SUBSETS[subset],
                                                               base.multiplier * MULTIPLIER_FACTORS[k]};
            }
        }
    return RK_OK;
}
