/* Summarizes the embedded environment at a species' cells. */
#include "base/memory.h"
#include "geodata/environment.h"
#include "kernels/kernels.h"
#include "models/auto/profile.h"

#include <string.h>

constexpr size_t MAX_CELLS_PER_CLUSTER = 8;
constexpr size_t MAX_SAMPLE_SIZE = RK_MAX_CLUSTERS * MAX_CELLS_PER_CLUSTER;

/* The terrain at a weighted sample of points. */
typedef struct {
    size_t count;
    float values[RK_TERRAIN_FIELD_COUNT][MAX_SAMPLE_SIZE], weights[MAX_SAMPLE_SIZE];
} terrain_sample;

static int16_t quantize_value(float value, float step) {
    return (int16_t)lrintf(RK_CLAMP(value / step, -INT16_MAX, INT16_MAX));
}

/* Fills list->environments[s] from evenly spaced cells of cluster `s`, and adds those cells to `sample`. */
static void summarize_cluster(const rk_recorded_cell *cells, size_t cell_count, size_t s,
                              rk_cluster_list *list, rk_environment_rows *rows, terrain_sample *sample) {
    rk_point points[MAX_CELLS_PER_CLUSTER];
    size_t stride = rk_divide_up((size_t)list->cell_counts[s], MAX_CELLS_PER_CLUSTER), count = 0;
    for (size_t i = 0, member = 0; i < cell_count; i++)
        if (cells[i].cluster == s && member++ % stride == 0)
            points[count++] = cells[i].center;
    rk_sample_environment(points, count, list->realm == RK_REALM_SEA, rows);
    rk_cluster_environment *out = &list->environments[s];
    /* A cluster can straddle an isthmus, so it takes the coordinates of one cell. */
    for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
        out->coordinates[k] = quantize_value(
            rk_compute_moments(rows->coordinates[k], list->realm == RK_REALM_SEA ? 1 : count, sizeof(float))
                .mean,
            RK_COORDINATE_STEP);
    for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++) {
        rk_moments moments = rk_compute_moments(rows->terrain[field], count, sizeof(float));
        out->terrain_means[field] = quantize_value(moments.mean, RK_TERRAIN_STEP);
        out->terrain_deviations[field] = quantize_value(moments.standard_deviation, RK_TERRAIN_STEP);
        memcpy(sample->values[field] + sample->count, rows->terrain[field], count * sizeof(float));
    }
    for (size_t field = 0; field < RK_FAUNA_FIELD_COUNT; field++)
        list->profile->terrain.fauna_means[field] += rows->fauna[field][0] / (float)list->count;
    for (size_t i = 0; i < count; i++)
        sample->weights[sample->count++] = list->clusters[s].weight / (float)count;
}

/* Samples points of the species' realm, 1 to 4 scales from its clusters. */
static void sample_background(const rk_region *land, const rk_cluster_list *list, rk_random random,
                              rk_environment_rows *rows, terrain_sample *sample) {
    rk_point points[RK_BLOCK_POINTS];
    for (size_t trial = 0; list->count && trial < 3 * RK_BLOCK_POINTS && sample->count < RK_BLOCK_POINTS;
         trial++) {
        double km = list->profile->scale_km * (1 + 3 * rk_random_uniform(&random));
        rk_vector offset = {rk_random_between(&random, -km, km), rk_random_between(&random, -km, km),
                            rk_random_between(&random, -km, km)};
        rk_point point =
            rk_point_from_vector(rk_vector_add_scaled(list->positions[trial % list->count], 1.7, offset));
        if (rk_region_contains(land, point) ? list->realm != RK_REALM_SEA : list->realm & RK_REALM_SEA)
            points[sample->count++] = point;
    }
    rk_sample_environment(points, sample->count, list->realm == RK_REALM_SEA, rows);
    for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++)
        memcpy(sample->values[field], rows->terrain[field], sample->count * sizeof(float));
    for (size_t i = 0; i < sample->count; i++)
        sample->weights[i] = 1;
}

/* Fills the fraction of the sample's weight at each knot of `response`, by linear binning. */
static void compute_histogram(const terrain_sample *sample, size_t field, const rk_terrain_response *response,
                              float *fractions) {
    float total = 1e-6F, ranks[MAX_SAMPLE_SIZE], unused_log_ratios[MAX_SAMPLE_SIZE];
    rk_get_kernels()->evaluate_response(response, sample->values[field], sample->count, ranks,
                                        unused_log_ratios);
    for (size_t i = 0; i < sample->count; i++)
        total += sample->weights[i];
    for (size_t i = 0; i < sample->count; i++) {
        float position = (ranks[i] + 1) * ((float)(RK_RESPONSE_KNOT_COUNT - 1) / 2);
        size_t knot = RK_MIN((size_t)position, RK_RESPONSE_KNOT_COUNT - 2);
        float upper_fraction = position - (float)knot;
        fractions[knot] += (1 - upper_fraction) * sample->weights[i] / total;
        fractions[knot + 1] += upper_fraction * sample->weights[i] / total;
    }
}

static rk_terrain_response fit_response(const terrain_sample *presences, const terrain_sample *background,
                                        size_t field, size_t cluster_count) {
    float sorted[MAX_SAMPLE_SIZE], presence[RK_RESPONSE_KNOT_COUNT] = {},
                                   available[RK_RESPONSE_KNOT_COUNT] = {};
    memcpy(sorted, presences->values[field], presences->count * sizeof *sorted);
    rk_sort_floats(sorted, presences->count);
    rk_terrain_response response = {.median = rk_compute_quantile(sorted, presences->count, 0.5)};
    response.lower_gain = 1 / (response.median - rk_compute_quantile(sorted, presences->count, 0.1) +
                               RK_TERRAIN_RESOLUTIONS[field]);
    response.upper_gain = 1 / (rk_compute_quantile(sorted, presences->count, 0.9) - response.median +
                               RK_TERRAIN_RESOLUTIONS[field]);
    compute_histogram(presences, field, &response, presence);
    compute_histogram(background, field, &response, available);
    /* The prior shrinks the ratios of a species with few clusters towards 1. */
    float prior = 0.005F + 0.3F / (float)cluster_count;
    for (size_t knot = 0; knot < RK_RESPONSE_KNOT_COUNT; knot++)
        response.log_ratios[knot] = logf((presence[knot] + prior) / (available[knot] + prior));
    return response;
}

/* Returns the geometric mean of the turnover distance from a cluster to its second nearest. */
static float compute_turnover_spacing(const rk_cluster_list *list, float chord_gain) {
    float log_sum = 0;
    for (size_t s = 0; s < list->count; s++) {
        float nearest = 9, second_nearest = 9;
        for (size_t other = 0; other < list->count; other++) {
            float squared =
                chord_gain * (float)rk_get_squared_chord_km2(list->positions[s], list->positions[other]);
            for (size_t k = 0; k < RK_COORDINATE_COUNT; k++) {
                float difference = RK_COORDINATE_STEP * (float)(list->environments[s].coordinates[k] -
                                                                list->environments[other].coordinates[k]);
                squared += difference * difference;
            }
            squared = other == s ? 9 : squared;
            second_nearest = RK_MIN(second_nearest, RK_MAX(nearest, squared));
            nearest = RK_MIN(nearest, squared);
        }
        log_sum += logf(sqrtf(list->count > 2 ? second_nearest : list->count > 1 ? nearest : 0) + 0.05F);
    }
    return expf(log_sum / (float)list->count);
}

rk_status rk_terrain_fit(rk_context *ctx, const rk_region *land, const rk_recorded_cell *cells,
                         size_t cell_count, rk_random random, rk_cluster_list *list) {
    RK_AUTO_FREE rk_environment_rows *rows = nullptr;
    RK_AUTO_FREE terrain_sample *samples = nullptr;
    RK_TRY(RK_NEW(rows, 1));
    RK_TRY(RK_NEW(samples, 2));
    rk_terrain_profile *profile = &list->profile->terrain;
    for (size_t s = 0; s < list->count; s++)
        summarize_cluster(cells, cell_count, s, list, rows, &samples[0]);
    sample_background(land, list, random, rows, &samples[1]);
    for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++)
        profile->responses[field] = fit_response(&samples[0], &samples[1], field, list->count);
    rk_envelope_fit(list, &profile->envelope);
    profile->is_sea = (float)(list->realm == RK_REALM_SEA);
    profile->turnover_spacing = compute_turnover_spacing(list, rk_terrain_profile_get_chord_gain(profile));
    return RK_OK;
}
