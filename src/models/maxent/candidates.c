#include "models/maxent/candidates.h"

#include "base/memory.h"
#include "models/maxent/options.h"

#include <math.h>
#include <string.h>

/* The regularization factor beta as a piecewise linear function of the presence count, from Phillips and
 * Dudík (2008). */
typedef struct {
    size_t count;
    struct {
        double presence_count, beta;
    } points[5];
} beta_curve;

static const beta_curve LINEAR_BETA = {3, {{10, 1}, {30, 0.2}, {100, 0.05}}},
                        QUADRATIC_BETA = {5, {{0, 1.3}, {10, 0.8}, {17, 0.5}, {30, 0.25}, {100, 0.05}}},
                        PRODUCT_BETA = {5, {{0, 2.6}, {10, 1.6}, {17, 0.9}, {30, 0.55}, {100, 0.05}}},
                        INDICATOR_BETA = {3, {{0, 0.65}, {10, 0.5}, {17, 0.25}}},
                        THRESHOLD_BETA = {2, {{0, 2}, {100, 1}}}, HINGE_BETA = {1, {{0, 0.5}}};
constexpr double MIN_PENALTY = 0.001;

static double interpolate_beta(const beta_curve *curve, double presence_count) {
    double beta = curve->points[0].beta;
    for (size_t i = 1; i < curve->count; i++) {
        double from = curve->points[i - 1].presence_count,
               fraction = (presence_count - from) / (curve->points[i].presence_count - from);
        beta += RK_CLAMP(fraction, 0, 1) * (curve->points[i].beta - curve->points[i - 1].beta);
    }
    return beta;
}

static const beta_curve *get_beta_curve(rk_maxent_feature_kind kind, unsigned classes) {
    if (kind >= RK_MAXENT_INDICATOR)
        return kind == RK_MAXENT_INDICATOR   ? &INDICATOR_BETA
               : kind == RK_MAXENT_THRESHOLD ? &THRESHOLD_BETA
                                             : &HINGE_BETA;
    return classes & RK_USE_PRODUCT     ? &PRODUCT_BETA
           : classes & RK_USE_QUADRATIC ? &QUADRATIC_BETA
                                        : &LINEAR_BETA;
}

unsigned rk_maxent_resolve_feature_classes(unsigned classes, size_t presence_count) {
    if (!(classes & RK_USE_AUTOMATICALLY))
        return classes;
    return classes & (RK_USE_LINEAR | (presence_count >= 10 ? RK_USE_QUADRATIC : 0U) |
                      (presence_count >= 15 ? RK_USE_HINGE : 0U) |
                      (presence_count >= 80 ? RK_USE_PRODUCT | RK_USE_THRESHOLD : 0U));
}

static rk_status add_family(rk_context *ctx, rk_maxent_candidates *candidates, rk_maxent_feature feature,
                            size_t count) {
    RK_TRY(RK_RESERVE(candidates->families, candidates->family_capacity, candidates->family_count + 1));
    candidates->families[candidates->family_count++] =
        (rk_candidate_family){feature, candidates->count, count};
    candidates->count += count;
    return RK_OK;
}

static rk_status add_product(rk_context *ctx, rk_maxent_candidates *candidates, uint32_t variable,
                             uint32_t second_variable) {
    const rk_learner_rows *rows = &candidates->background->rows;
    const float *first = rk_learner_rows_get_column(rows, variable),
                *second = rk_learner_rows_get_column(rows, second_variable);
    double low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < rows->count; i++) {
        double product = (double)first[i] * second[i];
        low = RK_MIN(low, product);
        high = RK_MAX(high, product);
    }
    rk_maxent_feature feature = {.low = low,
                                 .high = high,
                                 .kind =
                                     variable == second_variable ? RK_MAXENT_QUADRATIC : RK_MAXENT_PRODUCT,
                                 .variable = variable,
                                 .second_variable = second_variable};
    candidates->has_products = true;
    return high > low ? add_family(ctx, candidates, feature, 1) : RK_OK;
}

static rk_status add_numeric_families(rk_context *ctx, rk_maxent_candidates *candidates, uint32_t variable,
                                      unsigned classes) {
    const rk_maxent_background *background = candidates->background;
    rk_maxent_feature feature = candidates->linear_features[variable];
    size_t knot_count = background->variable_ranks[variable].distinct_count - 1;
    if (classes & RK_USE_LINEAR)
        RK_TRY(add_family(ctx, candidates, feature, 1));
    for (uint32_t second_variable = variable; second_variable < background->schema.variable_count;
         second_variable++)
        if (classes & (second_variable == variable ? RK_USE_QUADRATIC : RK_USE_PRODUCT) &&
            !background->schema.variables[second_variable].class_count)
            RK_TRY(add_product(ctx, candidates, variable, second_variable));
    for (feature.kind = RK_MAXENT_THRESHOLD; feature.kind <= RK_MAXENT_REVERSE_HINGE; feature.kind++)
        if (classes & (feature.kind == RK_MAXENT_THRESHOLD ? RK_USE_THRESHOLD : RK_USE_HINGE))
            RK_TRY(add_family(ctx, candidates, feature, knot_count));
    return RK_OK;
}

static rk_status add_families(rk_context *ctx, rk_maxent_candidates *candidates, unsigned classes) {
    const rk_maxent_background *background = candidates->background;
    for (uint32_t v = 0; v < background->schema.variable_count; v++) {
        const rk_variable_ranks *ranking = &background->variable_ranks[v];
        candidates->linear_features[v] =
            (rk_maxent_feature){.kind = RK_MAXENT_LINEAR, .variable = v, .second_variable = v};
        if (background->schema.variables[v].class_count) {
            for (size_t k = 0; k < ranking->distinct_count; k++)
                RK_TRY(add_family(ctx, candidates,
                                  (rk_maxent_feature){.low = ranking->distinct_values[k],
                                                      .high = 1,
                                                      .kind = RK_MAXENT_INDICATOR,
                                                      .variable = v,
                                                      .second_variable = v},
                                  1));
            continue;
        }
        candidates->linear_features[v].low = background->limits[v].min;
        candidates->linear_features[v].high = background->limits[v].max;
        if (ranking->distinct_count > 1)
            RK_TRY(add_numeric_families(ctx, candidates, v, classes));
    }
    return RK_OK;
}

static inline double get_knot(const rk_variable_ranks *ranking, size_t knot_index) {
    return ((double)ranking->distinct_values[knot_index] + ranking->distinct_values[knot_index + 1]) / 2;
}

rk_maxent_feature rk_maxent_candidates_get_feature(const rk_maxent_candidates *candidates,
                                                   const rk_candidate_family *family, size_t member_index) {
    rk_maxent_feature feature = family->feature;
    if (feature.kind >= RK_MAXENT_THRESHOLD)
        *(feature.kind == RK_MAXENT_REVERSE_HINGE ? &feature.high : &feature.low) =
            get_knot(&candidates->background->variable_ranks[feature.variable], member_index);
    return feature;
}

/* Fills `means` for all hinges of one variable, and `mean_squares` unless it is nullptr. The knot starts at
 * the end where the hinge is 1 and the sums are 0, and moves away from it, which avoids cancellation. */
static inline void sweep_hinges(const rk_variable_ranks *ranking, const double *masses, bool is_reversed,
                                double *means, double *mean_squares) {
    size_t knot_count = ranking->distinct_count - 1;
    double end = ranking->distinct_values[is_reversed ? 0 : knot_count], previous_knot = end, mass = 0,
           sum = 0, square_sum = 0;
    for (size_t i = 0; i < knot_count; i++) {
        size_t knot_index = is_reversed ? i : knot_count - 1 - i,
               rank = is_reversed ? knot_index : knot_index + 1;
        double knot = get_knot(ranking, knot_index), shift = fabs(knot - previous_knot),
               slope = 1 / fabs(knot - end);
        double rise = fabs(ranking->distinct_values[rank] - knot);
        if (mean_squares) {
            square_sum += shift * (2 * sum + shift * mass) + masses[rank] * rise * rise;
            mean_squares[knot_index] = square_sum * slope * slope;
        }
        sum += shift * mass + masses[rank] * rise;
        mass += masses[rank];
        means[knot_index] = sum * slope;
        previous_knot = knot;
    }
}

/* Returns the mean of a quadratic or product feature, from the moments of the scaled variables. */
static double compute_product_mean(const rk_maxent_candidates *candidates, const rk_maxent_feature *feature) {
    size_t size = candidates->background->schema.variable_count + 1;
    const rk_maxent_feature *first = &candidates->linear_features[feature->variable],
                            *second = &candidates->linear_features[feature->second_variable];
    const double *first_moments = candidates->moments + feature->variable * size,
                 *second_moments = candidates->moments + feature->second_variable * size;
    double first_span = first->high - first->low, second_span = second->high - second->low;
    return (first->low * second->low - feature->low + first->low * second_span * second_moments[size - 1] +
            second->low * first_span * first_moments[size - 1] +
            first_span * second_span * first_moments[feature->second_variable]) /
           (feature->high - feature->low);
}

static void compute_family_means(const rk_maxent_candidates *candidates, const rk_candidate_family *family,
                                 size_t class_index, double *means) {
    const rk_maxent_feature *feature = &family->feature;
    const rk_variable_ranks *ranking = &candidates->background->variable_ranks[feature->variable];
    double sum = 0;
    if (feature->kind == RK_MAXENT_LINEAR) {
        for (size_t rank = 0; rank < ranking->distinct_count; rank++)
            sum += candidates->masses[rank] * (ranking->distinct_values[rank] - feature->low);
        *means = sum / (feature->high - feature->low);
    } else if (feature->kind == RK_MAXENT_INDICATOR) {
        *means = candidates->masses[class_index];
    } else if (feature->kind == RK_MAXENT_THRESHOLD) {
        for (size_t knot_index = family->count; knot_index-- > 0;)
            means[knot_index] = sum += candidates->masses[knot_index + 1];
    } else if (feature->kind == RK_MAXENT_FORWARD_HINGE) {
        sweep_hinges(ranking, candidates->masses, false, means, nullptr);
    } else if (feature->kind == RK_MAXENT_REVERSE_HINGE) {
        sweep_hinges(ranking, candidates->masses, true, means, nullptr);
    } else {
        *means = compute_product_mean(candidates, feature);
    }
}

static void compute_masses(rk_maxent_candidates *candidates, size_t variable, const double *weights) {
    const rk_variable_ranks *ranking = &candidates->background->variable_ranks[variable];
    memset(candidates->masses, 0, ranking->distinct_count * sizeof *candidates->masses);
    for (size_t row = 0; row < candidates->background->rows.count; row++)
        candidates->masses[ranking->ranks[row]] += weights[row];
}

static bool is_first_family_of_variable(const rk_maxent_candidates *candidates, size_t family) {
    return family == 0 ||
           candidates->families[family].feature.variable != candidates->families[family - 1].feature.variable;
}

rk_status rk_maxent_candidates_compute_means(rk_context *ctx, rk_maxent_candidates *candidates,
                                             const double *weights, double *means) {
    const rk_maxent_background *background = candidates->background;
    if (candidates->has_products)
        RK_TRY(rk_maxent_compute_gram_matrix(ctx, background, candidates->linear_features,
                                             background->schema.variable_count, weights, 0,
                                             candidates->moments));
    for (size_t i = 0, class_index = 0; i < candidates->family_count; i++, class_index++) {
        const rk_candidate_family *family = &candidates->families[i];
        if (is_first_family_of_variable(candidates, i)) {
            compute_masses(candidates, family->feature.variable, weights);
            class_index = 0;
        }
        compute_family_means(candidates, family, class_index, means + family->first);
    }
    return RK_OK;
}

/* Fills `mean_squares` with the mean square over the presences of each feature of `family`. `scratch` has one
 * element per presence. */
static void compute_mean_squares(const rk_maxent_candidates *candidates, const rk_candidate_family *family,
                                 double *scratch, double *mean_squares) {
    const rk_maxent_background *background = candidates->background;
    rk_maxent_feature feature = family->feature;
    double *means = candidates->presence_means + family->first;
    if (feature.kind >= RK_MAXENT_FORWARD_HINGE) {
        sweep_hinges(&background->variable_ranks[feature.variable], candidates->masses,
                     feature.kind == RK_MAXENT_REVERSE_HINGE, means, mean_squares);
    } else if (feature.kind >= RK_MAXENT_INDICATOR) {
        memcpy(mean_squares, means, family->count * sizeof *mean_squares);
    } else {
        feature.weight = 1;
        rk_maxent_sum_features(&feature, 1, &background->presences, scratch);
        *mean_squares = 0;
        for (size_t i = 0; i < background->presences.count; i++)
            *mean_squares += scratch[i] * scratch[i] / (double)background->presences.count;
    }
}

static void set_penalties(rk_maxent_candidates *candidates, const rk_candidate_family *family,
                          unsigned classes, const double *mean_squares) {
    rk_maxent_feature_kind kind = family->feature.kind;
    double presence_count = (double)candidates->background->presences.count,
           beta = interpolate_beta(get_beta_curve(kind, classes), presence_count);
    double min_deviation = kind >= RK_MAXENT_FORWARD_HINGE ? 1 / sqrt(presence_count) : 0,
           half_presence_weight = 0.5 / presence_count;
    for (size_t i = 0, j = family->first; i < family->count; i++, j++) {
        double mean = candidates->presence_means[j], variance = RK_MAX(mean_squares[i] - mean * mean, 0);
        double deviation =
            presence_count > 1 ? sqrt(RK_MIN(variance * presence_count / (presence_count - 1), 0.25)) : 0.5;
        double penalty = beta / sqrt(presence_count) * RK_MAX(deviation, min_deviation);
        candidates->penalties[j] = RK_MAX(penalty, MIN_PENALTY);
        candidates->is_scaled[j] = true;
        if (kind != RK_MAXENT_INDICATOR && kind != RK_MAXENT_THRESHOLD)
            continue;
        bool is_true_at_all_presences = mean > 1 - half_presence_weight;
        if (mean < half_presence_weight || (kind == RK_MAXENT_THRESHOLD && is_true_at_all_presences))
            candidates->penalties[j] = INFINITY;
        else if (is_true_at_all_presences && presence_count > 1)
            candidates->penalties[j] = half_presence_weight, candidates->is_scaled[j] = false;
    }
}

rk_status rk_maxent_candidates_init(rk_context *ctx, const rk_maxent_background *background, unsigned classes,
                                    rk_maxent_candidates *out) {
    size_t variable_count = background->schema.variable_count;
    RK_AUTO_FREE double *scratch = nullptr;
    RK_AUTO_FREE double *mean_squares = nullptr;
    out->background = background;
    RK_TRY(RK_NEW(out->linear_features, variable_count));
    RK_TRY(RK_NEW(out->masses, background->rows.count));
    RK_TRY(RK_NEW(out->moments, (variable_count + 1) * (variable_count + 1)));
    RK_TRY(add_families(ctx, out, classes));
    RK_TRY(RK_NEW(out->presence_means, out->count));
    RK_TRY(RK_NEW(out->penalties, out->count));
    RK_TRY(RK_NEW(out->is_scaled, out->count));
    RK_TRY(RK_NEW(scratch, background->presences.count));
    RK_TRY(RK_NEW(mean_squares, background->rows.count));
    RK_TRY(rk_maxent_candidates_compute_means(ctx, out, background->presence_fractions, out->presence_means));
    for (size_t i = 0; i < out->family_count; i++) {
        if (is_first_family_of_variable(out, i))
            compute_masses(out, out->families[i].feature.variable, background->presence_fractions);
        compute_mean_squares(out, &out->families[i], scratch, mean_squares);
        set_penalties(out, &out->families[i], classes, mean_squares);
    }
    return RK_OK;
}

void rk_maxent_candidates_free(rk_maxent_candidates *candidates) {
    free(candidates->families);
    free(candidates->presence_means);
    free(candidates->penalties);
    free(candidates->is_scaled);
    free(candidates->linear_features);
    free(candidates->masses);
    free(candidates->moments);
    *candidates = (rk_maxent_candidates){};
}
