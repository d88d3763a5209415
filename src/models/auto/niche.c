/* Fits a species' niche: two ridge logistic regressions of its clusters against nearby background points, on
 * each niche column and its square. The first weights the background uniformly, and the second by sampling
 * effort. */
#include "base/memory.h"
#include "base/statistics.h"
#include "kernels/kernels.h"
#include "models/auto/profile.h"
#include "models/linear/logistic.h"

#include <string.h>

constexpr size_t BACKGROUND_COUNT = 384;
constexpr size_t MIN_BACKGROUND_COUNT = 16;
constexpr size_t MAX_SAMPLING_ROUNDS = 4;
constexpr double RIDGE = 3;
constexpr double BACKGROUND_WEIGHT = 2; /* in total, relative to that of the presences */
constexpr double MAX_BACKGROUND_SCALES = 5;

/* The rows are the presences (the clusters that have values), then the background points. */
typedef struct {
    size_t column_count, presence_count, row_count, capacity;
    float *values; /* [column_count][capacity]; standardized in place */
    float *effort, *weights, *logits;
    float *design; /* [1 + 2 * column_count][row_count] */
    float *coefficients;
} training_set;

/* Appends to `set` those of points[count] at which `covariates` has values, until it is full. */
static void append_rows(const rk_block_covariates *covariates, size_t count, const rk_covariate_grids *grids,
                        const rk_point *points, training_set *set) {
    for (size_t i = 0; i < count && set->row_count < set->capacity; i++) {
        if (covariates->has_values[i] == 0)
            continue;
        for (size_t column = 0; column < set->column_count; column++)
            set->values[column * set->capacity + set->row_count] = covariates->predictors[column].value[i];
        /* The floor gives unsampled areas a small weight. */
        set->effort[set->row_count++] =
            sqrtf(rk_global_grid_interpolate(&grids->effort[0], points[i]) +
                  rk_global_grid_interpolate(&grids->effort[1], points[i]) / 3 + 1e-6F);
    }
}

/* Appends background points, each at a normally distributed offset of 1 to MAX_BACKGROUND_SCALES scales from
 * a random cluster. */
static rk_status sample_background(rk_context *ctx, const rk_covariate_grids *grids, const rk_model *model,
                                   const rk_cluster_list *list, rk_random *random,
                                   rk_block_covariates *scratch, training_set *set) {
    rk_point points[RK_BLOCK_POINTS];
    for (size_t attempt = 0; attempt < MAX_SAMPLING_ROUNDS && set->row_count < set->capacity; attempt++) {
        size_t count = RK_MIN(RK_BLOCK_POINTS, 2 * (set->capacity - set->row_count));
        for (size_t i = 0; i < count; i++) {
            rk_vector center = list->positions[rk_random_below(random, list->count)];
            double sigma_km = list->profile->scale_km * pow(MAX_BACKGROUND_SCALES, rk_random_uniform(random));
            rk_vector offset = {rk_random_normal(random), rk_random_normal(random), rk_random_normal(random)};
            points[i] = rk_point_from_vector(rk_vector_add_scaled(center, sigma_km, offset));
        }
        RK_TRY(rk_block_covariates_sample_values(ctx, grids, model, points, count, scratch));
        append_rows(scratch, count, grids, points, set);
    }
    return RK_OK;
}

/* Centers `values` on the presences' mean, and scales them by the background's RMS distance from it. Returns
 * that transformation, with the presences' limits. A column without values gets a gain of 0. */
static rk_niche_term standardize_column(float *values, const training_set *set, double layer_deviation) {
    rk_niche_term term = {.center = rk_compute_moments(values, set->presence_count, sizeof *values).mean};
    rk_moments background = rk_compute_moments(values + set->presence_count,
                                               set->row_count - set->presence_count, sizeof *values);
    float spread = hypotf(background.standard_deviation, background.mean - term.center),
          sorted[RK_MAX_CLUSTERS];
    if (!isfinite(spread))
        term.center = 0;
    term.gain = isfinite(spread) ? 1 / (spread + 0.02F * (float)layer_deviation) : 0;
    for (size_t i = 0; i < set->row_count; i++)
        values[i] = isnan(values[i]) ? 0 : (values[i] - term.center) * term.gain;
    memcpy(sorted, values, set->presence_count * sizeof *values);
    rk_sort_floats(sorted, set->presence_count);
    term.low = rk_compute_quantile(sorted, set->presence_count, 0.02);
    term.high = rk_compute_quantile(sorted, set->presence_count, 0.98);
    /* A prior of two pseudo-observations at distance 1 keeps the gain small when there are few presences. */
    float cluster_count = (float)set->presence_count,
          deviation = rk_compute_moments(sorted, set->presence_count, sizeof *sorted).standard_deviation;
    term.excess_gain = sqrtf((cluster_count + 2) / (cluster_count * deviation * deviation + 2));
    return term;
}

static void fill_design_matrix(const rk_covariate_grids *grids, const rk_model *model, training_set *set,
                               rk_niche_term *terms) {
    for (size_t i = 0; i < set->row_count; i++)
        set->design[i] = 1;
    for (size_t column = 0; column < set->column_count; column++) {
        size_t layer = (size_t)grids->columns[column].layer;
        float *standardized = set->values + column * set->capacity,
              *linear = set->design + (1 + 2 * column) * set->row_count;
        terms[column] = standardize_column(
            standardized, set,
            model->is_categorical[layer] ? 10 : model->summaries[layer].standard_deviation);
        for (size_t i = 0; i < set->row_count; i++) {
            linear[i] = standardized[i];
            linear[set->row_count + i] = RK_MIN(standardized[i] * standardized[i], 16) / 2;
        }
    }
}

/* Runs niche fit number `fit`, and stores its results in `profile` and `terms`. */
static rk_status fit_regression(rk_context *ctx, size_t fit, training_set *set, rk_profile *profile,
                                rk_niche_term *terms) {
    size_t background_count = set->row_count - set->presence_count;
    float mean_effort =
        rk_compute_moments(set->effort + set->presence_count, background_count, sizeof(float)).mean;
    float uniform_weight =
        (float)(BACKGROUND_WEIGHT * (double)set->presence_count / (double)background_count);
    for (size_t i = 0; i < set->row_count; i++)
        set->weights[i] = i < set->presence_count ? 1
                          : fit == 0              ? uniform_weight
                                                  : uniform_weight * set->effort[i] / mean_effort;
    rk_logistic_problem problem = {.design = set->design,
                                   .weights = set->weights,
                                   .term_count = 1 + 2 * set->column_count,
                                   .row_count = set->row_count,
                                   .positive_count = set->presence_count,
                                   .ridge = RIDGE};
    RK_TRY(rk_logistic_fit(ctx, &problem, set->coefficients, set->logits));
    profile->intercepts[fit] = set->coefficients[0];
    for (size_t column = 0; column < set->column_count; column++) {
        terms[column].linear[fit] = set->coefficients[1 + 2 * column];
        terms[column].quadratic[fit] = set->coefficients[2 + 2 * column];
    }
    profile->features[RK_SPECIES_NICHE_CONTRAST + fit] =
        rk_compute_moments(set->logits, set->presence_count, sizeof(float)).mean -
        rk_compute_moments(set->logits + set->presence_count, background_count, sizeof(float)).mean;
    rk_sort_floats(set->logits, set->presence_count);
    profile->low_logits[fit] = rk_compute_quantile(set->logits, set->presence_count, 0.1);
    return RK_OK;
}

/* Sets the niche features of the clusters and the profile. A cluster without predictor values gets the mean
 * of the others' features. */
static void compute_niche_features(const rk_block_covariates *covariates, const rk_niche_term *terms,
                                   size_t column_count, rk_cluster_list *list) {
    rk_niche_sums sums;
    rk_get_kernels()->sum_niche(covariates->predictors, list->count, terms, column_count, &sums);
    for (size_t s = 0; s < list->count; s++) {
        float *features = list->clusters[s].features, validity = covariates->has_values[s] > 0 ? 1 : NAN;
        for (size_t fit = 0; fit < RK_NICHE_FIT_COUNT; fit++)
            features[RK_CLUSTER_NICHE_LOGIT + fit] =
                validity * (sums.fits[fit][s] + list->profile->intercepts[fit]);
        features[RK_CLUSTER_ROUGHNESS] = validity * logf(covariates->roughness[s] + RK_ROUGHNESS_FLOOR);
        features[RK_CLUSTER_NICHE_ROUGHNESS] =
            validity * logf(sums.roughness[s] / (float)column_count + RK_ROUGHNESS_FLOOR);
    }
    for (size_t feature = RK_CLUSTER_NICHE_LOGIT; feature < RK_CLUSTER_FEATURE_END; feature++) {
        float mean = rk_cluster_list_compute_moments(list, feature).mean;
        for (size_t s = 0; s < list->count; s++)
            list->clusters[s].features[feature] =
                covariates->has_values[s] > 0 ? list->clusters[s].features[feature] : mean;
    }
    list->profile->features[RK_SPECIES_ROUGHNESS] =
        rk_cluster_list_compute_moments(list, RK_CLUSTER_ROUGHNESS).mean;
    list->profile->features[RK_SPECIES_NICHE_ROUGHNESS] =
        rk_cluster_list_compute_moments(list, RK_CLUSTER_NICHE_ROUGHNESS).mean;
}

rk_status rk_niche_fit(rk_context *ctx, const rk_covariate_grids *grids, const rk_model *model,
                       const rk_block_covariates *covariates, rk_block_covariates *scratch, rk_random random,
                       rk_cluster_list *list, rk_niche_term *terms) {
    size_t column_count = grids->column_count, capacity = list->count + BACKGROUND_COUNT;
    RK_AUTO_FREE float *storage = nullptr;
    RK_TRY(RK_NEW(storage, (3 * column_count + 5) * capacity + 2 * column_count + 1));
    training_set set = {.column_count = column_count, .capacity = capacity, .values = storage};
    set.effort = set.values + column_count * capacity;
    set.weights = set.effort + capacity;
    set.logits = set.weights + capacity;
    set.design = set.logits + capacity;
    set.coefficients = set.design + (1 + 2 * column_count) * capacity;
    append_rows(covariates, list->count, grids, list->seeds, &set);
    set.presence_count = set.row_count;
    if (3 * set.presence_count < 2 * list->count)
        return RK_OK;
    RK_TRY(sample_background(ctx, grids, model, list, &random, scratch, &set));
    if (set.row_count < set.presence_count + MIN_BACKGROUND_COUNT)
        return RK_OK;
    fill_design_matrix(grids, model, &set, terms);
    for (size_t fit = 0; fit < RK_NICHE_FIT_COUNT; fit++)
        RK_TRY(fit_regression(ctx, fit, &set, list->profile, terms));
    compute_niche_features(covariates, terms, column_count, list);
    list->profile->has_niche = 1;
    return RK_OK;
}
