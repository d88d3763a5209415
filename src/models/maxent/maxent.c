#include "models/maxent/maxent.h"

#include "base/dense_ranks.h"
#include "base/memory.h"
#include "models/maxent/options.h"
#include "models/maxent/parameters.h"
#include "models/maxent/solver.h"
#include "models/maxent/tuning.h"

#include <math.h>

/* The cumulative curve gets a point whenever the cumulative fraction has increased by CURVE_STEP, or has
 * passed CURVE_START and increased by CURVE_FACTOR. */
constexpr double CURVE_STEP = 0.002;
constexpr double CURVE_FACTOR = 1.25;
constexpr double CURVE_START = 1e-6;

/* Converts `sums` from linear predictors to raw output. Sets the normalizers, the background size, the
 * entropy and the unregularized gain of `header`. */
static void normalize_distribution(const rk_maxent_background *background, double *sums,
                                   rk_maxent_header *header) {
    size_t row_count = background->rows.count;
    header->linear_predictor_normalizer = -INFINITY;
    for (size_t row = 0; row < row_count; row++)
        header->linear_predictor_normalizer = RK_MAX(header->linear_predictor_normalizer, sums[row]);
    double weighted_sum = 0, presence_mean = 0;
    for (size_t row = 0; row < row_count; row++) {
        double exponent = sums[row] - header->linear_predictor_normalizer;
        header->density_normalizer += sums[row] = exp(exponent);
        weighted_sum += sums[row] * exponent;
        presence_mean += background->presence_fractions[row] * exponent;
    }
    for (size_t row = 0; row < row_count; row++)
        sums[row] /= header->density_normalizer;
    header->background_size = (double)row_count;
    header->entropy = log(header->density_normalizer) - weighted_sum / header->density_normalizer;
    header->gain = log(header->background_size / header->density_normalizer) + presence_mean;
}

/* Fills `curve`, which has capacity for `row_count` points, from the `raw` output of the background. *length,
 * initially 0, receives the point count. */
static rk_status build_cumulative_curve(rk_context *ctx, const double *raw, size_t row_count,
                                        rk_cumulative_point *curve, uint32_t *length) {
    RK_AUTO_FREE float *values = nullptr;
    RK_AUTO_FREE uint32_t *ranks = nullptr;
    RK_AUTO_FREE double *masses = nullptr;
    double fraction = 0, previous_fraction = 0;
    size_t distinct_count = 0;
    RK_TRY(RK_NEW(values, 2 * row_count));
    RK_TRY(RK_NEW(ranks, row_count));
    RK_TRY(RK_NEW(masses, row_count));
    float *distinct_values = values + row_count;
    for (size_t row = 0; row < row_count; row++)
        values[row] = (float)raw[row];
    RK_TRY(rk_rank_floats(ctx, values, row_count, ranks, distinct_values, &distinct_count));
    for (size_t row = 0; row < row_count; row++)
        masses[ranks[row]] += raw[row];
    for (size_t rank = 0; rank < distinct_count; rank++) {
        fraction += masses[rank];
        if (rank + 1 < distinct_count && masses[rank + 1] < CURVE_STEP &&
            fraction < previous_fraction + CURVE_STEP &&
            fraction < RK_MAX(previous_fraction * CURVE_FACTOR, CURVE_START))
            continue;
        curve[(*length)++] = (rk_cumulative_point){distinct_values[rank], (float)RK_MIN(fraction, 1)};
        previous_fraction = fraction;
    }
    return RK_OK;
}

static rk_status store_solution(rk_context *ctx, const rk_maxent_solver *solver,
                                const rk_maxent_options *options, rk_maxent_hyperparameters hyperparameters,
                                rk_learner_fit *out) {
    const rk_maxent_background *background = solver->candidates->background;
    rk_maxent_header header = {.regularization_multiplier = hyperparameters.multiplier,
                               .prevalence = options->prevalence,
                               .output_format = (uint32_t)options->output_format,
                               .clamping = (uint32_t)options->clamping,
                               .feature_classes = hyperparameters.feature_classes,
                               .feature_count = (uint32_t)solver->feature_count};
    RK_AUTO_FREE double *raw = nullptr;
    RK_AUTO_FREE rk_cumulative_point *curve = nullptr;
    RK_TRY(RK_NEW(raw, background->rows.count));
    RK_TRY(RK_NEW(curve, background->rows.count));
    rk_maxent_sum_features(solver->features, solver->feature_count, &background->rows, raw);
    normalize_distribution(background, raw, &header);
    header.gain -= rk_maxent_solver_get_penalty(solver, hyperparameters.multiplier);
    RK_TRY(build_cumulative_curve(ctx, raw, background->rows.count, curve, &header.curve_length));
    return rk_maxent_store_parameters(ctx, &header, background->schema.variable_count, background->limits,
                                      solver->features, curve, out);
}

static rk_status fit_maxent(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out) {
    const rk_maxent_options *options = &training_set->options->maxent;
    rk_maxent_hyperparameters hyperparameters = {.multiplier = options->regularization};
    RK_AUTO(rk_maxent_background) background = {};
    RK_AUTO(rk_maxent_candidates) candidates = {};
    RK_AUTO(rk_maxent_solver) solver = {};
    RK_TRY(rk_maxent_parse_features(ctx, options->features, &hyperparameters.feature_classes));
    if (options->tune)
        RK_TRY(rk_maxent_tune(ctx, training_set, &hyperparameters));
    hyperparameters.feature_classes =
        rk_maxent_resolve_feature_classes(hyperparameters.feature_classes, training_set->presences.count);
    RK_TRY(rk_maxent_background_init(ctx, training_set->schema, &training_set->presences,
                                     &training_set->negatives, &background));
    RK_TRY(rk_maxent_candidates_init(ctx, &background, hyperparameters.feature_classes, &candidates));
    RK_TRY(rk_maxent_solver_init(ctx, &candidates, &solver));
    RK_TRY(rk_maxent_solver_run(ctx, &solver, hyperparameters.multiplier, options->convergence_tolerance,
                                options->max_iterations));
    RK_TRY(store_solution(ctx, &solver, options, hyperparameters, out));
    if (!solver.has_converged)
        out->warning = "unconverged: raise --iterations";
    if (solver.feature_count == 0)
        out->constant_reason = "no feature is worth its penalty";
    return RK_OK;
}

const rk_learner rk_maxent_learner = {
    .name = "maxent", .fit = fit_maxent, .is_valid = rk_maxent_is_valid, .score = rk_maxent_score};
