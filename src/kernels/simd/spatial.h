/* Sums over a species' record clusters and predictors, for one vector of points at a time.
 * kernels/spatial.h defines the outputs. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

#include <math.h>

static_assert(RK_BLOCK_POINTS % LANES == 0, "rows are whole vectors");

constexpr size_t AXIS_COUNT = RK_SECTOR_COUNT / 2;
constexpr size_t FEATURE_KERNEL = 1;
constexpr size_t WIDEST_KERNEL = RK_BANDWIDTH_COUNT - 1;
static const float BANDWIDTHS[RK_BANDWIDTH_COUNT] = {0.5F, 1.2F, 3, 8};

/* The offset of one cluster from each of a vector of points. */
typedef struct {
    vector squared, east, north; /* squared distance in units of scale_km, and the direction vector */
} cluster_offset;

static inline vector vector_abs(vector value) {
    return (vector)((vector_mask)value & INT32_MAX);
}

static inline vector evaluate_kernel(vector squared, size_t k) {
    vector decay = BANDWIDTHS[k] * BANDWIDTHS[k] / (BANDWIDTHS[k] * BANDWIDTHS[k] + squared);
    decay *= decay;
    return k == WIDEST_KERNEL ? decay : decay * decay;
}

static inline vector dot_product_3d(const vector *a, const vector *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Fills squared[s] with the squared distance between the coordinates of the points and of cluster s. */
static inline void compute_coordinate_distances(const rk_environment_rows *environment, size_t i,
                                                const rk_species_clusters *species, vector *squared) {
    constexpr size_t UNROLLED_COORDINATES = 8;
    /* The sea has only the first half of the coordinates. */
    size_t coordinate_count = species->detour_km > 0 ? RK_COORDINATE_COUNT / 2 : RK_COORDINATE_COUNT;
    for (size_t first = 0; first < coordinate_count; first += UNROLLED_COORDINATES) {
        vector coordinates[UNROLLED_COORDINATES];
        for (size_t k = 0; k < UNROLLED_COORDINATES; k++)
            coordinates[k] = load(environment->coordinates[first + k] + i, LANES);
        for (size_t s = 0; s < species->count; s++) {
            vector sum = first ? squared[s] : broadcast(0);
            for (size_t k = 0; k < UNROLLED_COORDINATES; k++) {
                vector difference = coordinates[k] - species->coordinates[s][first + k];
                sum += difference * difference;
            }
            squared[s] = sum;
        }
    }
}

static inline void sum_turnover(const cluster_offset *offsets, const vector *coordinate_distances,
                                const vector *feature_weights, const rk_species_clusters *species, size_t i,
                                rk_cluster_sums *out) {
    /* offsets[s].squared already includes the detour. */
    float offset_gain = species->chord_gain * species->scale_km * species->scale_km;
    float coordinate_gain = 1 - species->chord_gain * species->detour_km * species->detour_km;
    float squared_bandwidth = species->turnover_bandwidth * species->turnover_bandwidth;
    vector nearest = broadcast(1e6F), second_nearest = nearest, density[3] = {};
    for (size_t s = 0; s < species->count; s++) {
        vector squared = coordinate_gain * coordinate_distances[s] + offset_gain * offsets[s].squared;
        second_nearest = vector_min(second_nearest, vector_max(nearest, squared));
        nearest = vector_min(nearest, squared);
        vector kernel = squared_bandwidth / (squared_bandwidth + squared);
        kernel *= kernel;
        vector weight = species->clusters[s].weight * kernel;
        density[0] += weight;
        density[1] += weight * kernel;
        density[2] += weight * feature_weights[s];
    }
    store(out->nearest_turnover + i, nearest, LANES);
    store(out->second_nearest_turnover + i, species->count > 1 ? second_nearest : nearest, LANES);
    for (size_t k = 0; k < 3; k++)
        store(out->turnover_density[k] + i, density[k], LANES);
}

/* The sums are split into passes so that the accumulators of each fit in 16 registers. */
static inline void compute_cluster_offsets(const rk_point_geometry_rows *points, size_t i,
                                           const rk_cluster *clusters, size_t count, float gain,
                                           const vector *coordinate_distances, float detour_gain,
                                           cluster_offset *offsets, rk_cluster_sums *out) {
    vector position[3], east[3], north[3], nearest = broadcast(1e6F), second_nearest = nearest;
    for (size_t axis = 0; axis < 3; axis++) {
        position[axis] = load(points->position[axis] + i, LANES);
        east[axis] = load(points->east[axis] + i, LANES) * gain;
        north[axis] = load(points->north[axis] + i, LANES) * gain;
    }
    for (size_t s = 0; s < count; s++) {
        vector offset[3];
        for (size_t axis = 0; axis < 3; axis++)
            offset[axis] = clusters[s].position[axis] - position[axis];
        vector squared =
            (dot_product_3d(offset, offset) + detour_gain * coordinate_distances[s]) * (gain * gain);
        second_nearest = vector_min(second_nearest, vector_max(nearest, squared));
        nearest = vector_min(nearest, squared);
        /* The added constant shrinks the direction vector to zero as the distance does. */
        vector inverse_distance = 1 / vector_sqrt(squared + 0.01F);
        offsets[s] = (cluster_offset){squared, dot_product_3d(offset, east) * inverse_distance,
                                      dot_product_3d(offset, north) * inverse_distance};
    }
    store(out->nearest + i, nearest, LANES);
    store(out->second_nearest + i, count > 1 ? second_nearest : nearest, LANES);
}

static inline void sum_resultants(const cluster_offset *offsets, const rk_cluster *clusters, size_t count,
                                  size_t i, vector *feature_weights, rk_cluster_sums *out) {
    vector density[WIDEST_KERNEL] = {}, east[WIDEST_KERNEL] = {}, north[WIDEST_KERNEL] = {};
    for (size_t s = 0; s < count; s++)
        for (size_t k = 0; k < WIDEST_KERNEL; k++) {
            vector kernel = evaluate_kernel(offsets[s].squared, k), weight = clusters[s].weight * kernel;
            if (k == FEATURE_KERNEL)
                feature_weights[s] = kernel;
            density[k] += weight;
            east[k] += weight * offsets[s].east;
            north[k] += weight * offsets[s].north;
        }
    for (size_t k = 0; k < WIDEST_KERNEL; k++) {
        vector x = east[k] / density[k], y = north[k] / density[k];
        store(out->density[k] + i, density[k], LANES);
        store(out->resultant_length[k] + i, vector_sqrt(x * x + y * y), LANES);
    }
}

static inline void sum_sectors(const cluster_offset *offsets, const rk_cluster *clusters, size_t count,
                               size_t i, rk_cluster_sums *out) {
    vector density = {}, unsigned_sums[AXIS_COUNT] = {},
           signed_sums[AXIS_COUNT] = {}; /* of cos² and of cos |cos| along each axis */
    for (size_t s = 0; s < count; s++) {
        vector weight = clusters[s].weight * evaluate_kernel(offsets[s].squared, WIDEST_KERNEL),
               east = offsets[s].east, north = offsets[s].north;
        vector along[AXIS_COUNT] = {east, north + east, north, north - east};
        density += weight;
        for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
            vector weighted = weight * along[axis];
            unsigned_sums[axis] += weighted * along[axis];
            signed_sums[axis] += weighted * vector_abs(along[axis]);
        }
    }
    store(out->density[WIDEST_KERNEL] + i, density, LANES);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++) {
        float gain = axis % 2 ? 0.25F : 0.5F; /* normalizes the diagonal axes, whose length is √2 */
        store(out->sectors[axis] + i, (unsigned_sums[axis] + signed_sums[axis]) * gain, LANES);
        store(out->sectors[AXIS_COUNT + axis] + i, (unsigned_sums[axis] - signed_sums[axis]) * gain, LANES);
    }
}

static inline void average_cluster_features(const vector *weights, vector landmass,
                                            const rk_cluster *clusters, size_t count, size_t i,
                                            rk_cluster_sums *out) {
    constexpr size_t UNROLLED_FEATURES = 8;
    vector total = {}, same = {}, near_same = {};
    vector_mask is_unknown = landmass == 0;
    for (size_t s = 0; s < count; s++) {
        vector_mask matches = is_unknown | (landmass == clusters[s].landmass) | -(clusters[s].landmass == 0);
        total += weights[s];
        same += select_or_zero(matches, broadcast(1));
        near_same += select_or_zero(matches, weights[s]);
    }
    vector inverse_total = 1 / total;
    store(out->same_landmass + i, same, LANES);
    store(out->near_same_landmass + i, near_same * inverse_total, LANES);
    for (size_t first = 0; first < RK_CLUSTER_FEATURE_COUNT; first += UNROLLED_FEATURES) {
        vector sums[UNROLLED_FEATURES] = {};
        for (size_t s = 0; s < count; s++)
            for (size_t t = 0; t < UNROLLED_FEATURES; t++)
                sums[t] += weights[s] * clusters[s].features[first + t];
        for (size_t t = 0; t < UNROLLED_FEATURES; t++)
            store(out->features[first + t] + i, sums[t] * inverse_total, LANES);
    }
}

static void sum_clusters(const rk_point_geometry_rows *points, const rk_environment_rows *environment,
                         size_t count, const rk_species_clusters *species, rk_cluster_sums *out) {
    const rk_cluster *clusters = species->clusters;
    size_t cluster_count = species->count;
    cluster_offset offsets[RK_MAX_CLUSTERS];
    vector feature_weights[RK_MAX_CLUSTERS], coordinate_distances[RK_MAX_CLUSTERS];
    for (size_t i = 0; i < count; i += LANES) {
        compute_coordinate_distances(environment, i, species, coordinate_distances);
        compute_cluster_offsets(points, i, clusters, cluster_count, 1 / species->scale_km,
                                coordinate_distances, species->detour_km * species->detour_km, offsets, out);
        sum_resultants(offsets, clusters, cluster_count, i, feature_weights, out);
        sum_sectors(offsets, clusters, cluster_count, i, out);
        sum_turnover(offsets, coordinate_distances, feature_weights, species, i, out);
        average_cluster_features(feature_weights, load(points->landmass + i, LANES), clusters, cluster_count,
                                 i, out);
    }
}

static inline vector standardize(const float *values, const rk_niche_term *term) {
    vector t = (load(values, LANES) - term->center) * term->gain;
    return select_or_zero(vector_abs(t) < INFINITY, t);
}

static inline vector evaluate_niche_term(vector t, const rk_niche_term *term, size_t fit) {
    return term->linear[fit] * t + term->quadratic[fit] * vector_min(t * t, broadcast(16)) / 2;
}

static void sum_niche(const rk_predictor_rows *predictors, size_t count, const rk_niche_term *terms,
                      size_t term_count, rk_niche_sums *out) {
    for (size_t i = 0; i < count; i += LANES) {
        vector fits[RK_NICHE_FIT_COUNT] = {}, smooth_fit = {}, max_excess = {}, total = {}, roughness = {};
        for (size_t p = 0; p < term_count; p++) {
            const rk_niche_term *term = &terms[p];
            vector t = standardize(predictors[p].value + i, term);
            for (size_t fit = 0; fit < RK_NICHE_FIT_COUNT; fit++)
                fits[fit] += evaluate_niche_term(t, term, fit);
            smooth_fit += evaluate_niche_term(standardize(predictors[p].mean + i, term), term, 0);
            vector excess =
                vector_max(vector_max(term->low - t, t - term->high), broadcast(0)) * term->excess_gain;
            max_excess = vector_max(max_excess, excess);
            total += excess;
            roughness += load(predictors[p].variance + i, LANES) * term->gain * term->gain;
        }
        for (size_t fit = 0; fit < RK_NICHE_FIT_COUNT; fit++)
            store(out->fits[fit] + i, fits[fit], LANES);
        store(out->smooth_fit + i, smooth_fit, LANES);
        store(out->max_excess + i, max_excess, LANES);
        store(out->total_excess + i, total, LANES);
        store(out->roughness + i, roughness, LANES);
    }
}

static void logarithm(const float *values, float gain, float floor, size_t count, float *out) {
    for (size_t i = 0; i < count; i += LANES)
        store(out + i, vector_log(load(values + i, count - i) * gain + floor), count - i);
}
