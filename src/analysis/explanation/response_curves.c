#include "analysis/explanation/response_curves.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "models/per_species/submodels.h"

#include <string.h>

const char *const RK_CURVE_NAMES[RK_CURVE_KIND_COUNT] = {"at_means", "averaged", "alone"};

constexpr size_t CURVE_STEP_COUNT = 50;
constexpr size_t MAX_AVERAGED_PRESENCES = 64;

rk_status rk_response_curves_init(rk_context *ctx, const rk_sites *rows, size_t predictor,
                                  bool is_categorical, rk_response_curves *out) {
    if (rows->count == 0)
        return RK_OK;
    RK_AUTO_FREE float *column = nullptr;
    float min = INFINITY, max = -INFINITY;
    RK_TRY(RK_NEW(column, rows->count));
    for (size_t i = 0; i < rows->count; i++) {
        column[i] = rk_sites_get_values(rows, i)[predictor];
        min = RK_MIN(min, column[i]);
        max = RK_MAX(max, column[i]);
    }
    bool is_discrete = is_categorical || min == max;
    size_t count = is_discrete ? rk_deduplicate_classes(column, rows->count) : CURVE_STEP_COUNT + 1;
    /* One allocation holds the values and all the scores. */
    RK_TRY(RK_NEW(out->values, count * (1 + RK_CURVE_KIND_COUNT)));
    out->count = count;
    for (size_t i = 0; i < count; i++) {
        out->values[i] = is_discrete
                             ? column[i]
                             : (float)(min + ((double)max - min) * (double)i / (double)CURVE_STEP_COUNT);
        for (size_t kind = 0; kind < RK_CURVE_KIND_COUNT; kind++) {
            out->scores[kind] = out->values + (1 + kind) * count;
            out->scores[kind][i] = NAN;
        }
    }
    return RK_OK;
}

void rk_response_curves_free(rk_response_curves *curves) {
    free(curves->values);
    *curves = (rk_response_curves){};
}

/* Returns the most frequent value, or the lowest of several. It sorts `values`. */
static float compute_mode(float *values, size_t count) {
    size_t mode_index = 0, max_run_length = 0;
    rk_sort_floats(values, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && values[end] == values[start])
            end++;
        if (end - start > max_run_length) {
            mode_index = start;
            max_run_length = end - start;
        }
    }
    return values[mode_index];
}

/* Adds to an empty *out one site that has the presences' mean, or mode, of each predictor. */
static rk_status add_mean_presence(rk_context *ctx, const rk_model *model, const rk_labeled_sites *rows,
                                   rk_sites *out) {
    RK_AUTO_FREE float *column = nullptr;
    RK_TRY(rk_sites_add(ctx, out, rows->sites.points[0], rows->sites.values));
    RK_TRY(RK_NEW(column, rows->presence_count));
    for (size_t predictor = 0; predictor < out->predictor_count; predictor++) {
        for (size_t i = 0; i < rows->presence_count; i++)
            column[i] = rk_sites_get_values(&rows->sites, i)[predictor];
        out->values[predictor] = model->is_categorical[predictor]
                                     ? compute_mode(column, rows->presence_count)
                                     : rk_compute_moments(column, rows->presence_count, sizeof *column).mean;
    }
    return RK_OK;
}

/* The presences are sorted by longitude, so evenly spaced indexes cover the species' range. */
static rk_status add_presence_sample(rk_context *ctx, const rk_labeled_sites *rows, rk_sites *out) {
    size_t sample_size = RK_MIN(rows->presence_count, MAX_AVERAGED_PRESENCES);
    for (size_t i = 0; i < sample_size; i++) {
        size_t row = (2 * i + 1) * rows->presence_count / (2 * sample_size);
        RK_TRY(rk_sites_add(ctx, out, rows->sites.points[row], rk_sites_get_values(&rows->sites, row)));
    }
    return RK_OK;
}

rk_status rk_compute_response_curve(rk_context *ctx, rk_species_scorer target, const rk_labeled_sites *rows,
                                    size_t predictor, rk_curve_kind kind, const rk_response_curves *curves,
                                    float *scores) {
    if (rows->presence_count == 0)
        return RK_OK;
    size_t predictor_count = rows->sites.predictor_count;
    RK_AUTO(rk_sites) base_sites = {.predictor_count = predictor_count};
    RK_AUTO(rk_sites) repeated_sites = {.predictor_count = predictor_count};
    RK_AUTO_FREE float *altered_values = nullptr;
    RK_AUTO_FREE float *site_scores = nullptr;
    RK_TRY(kind == RK_CURVE_AT_MEANS ? add_mean_presence(ctx, target.model, rows, &base_sites)
                                     : add_presence_sample(ctx, rows, &base_sites));
    for (size_t step = 0; step < curves->count; step++)
        RK_TRY(rk_sites_append(ctx, &repeated_sites, &base_sites));
    RK_TRY(RK_NEW(altered_values, repeated_sites.count * predictor_count));
    RK_TRY(RK_NEW(site_scores, repeated_sites.count));
    for (size_t i = 0; i < repeated_sites.count; i++) {
        memcpy(altered_values + i * predictor_count, rk_sites_get_values(&repeated_sites, i),
               predictor_count * sizeof *altered_values);
        altered_values[i * predictor_count + predictor] = curves->values[i / base_sites.count];
    }
    RK_TRY(rk_scorer_score_altered_sites(ctx, target.scorer, target.thread, &repeated_sites, altered_values,
                                         target.species, site_scores));
    for (size_t step = 0; step < curves->count; step++)
        scores[step] =
            rk_compute_moments(site_scores + step * base_sites.count, base_sites.count, sizeof *site_scores)
                .mean;
    return RK_OK;
}
