/* Compares the terrain at points with that at a species' nearby clusters. kernels/spatial.h defines the
 * outputs. */
#pragma once

#include "kernels/simd/spatial.h"

static void sum_terrain(const rk_point_geometry_rows *points, const rk_environment_rows *environment,
                        size_t count, const rk_species_clusters *species, rk_terrain_sums *out) {
    float gain = 1 / (species->scale_km * species->scale_km);
    /* Two passes, so that the accumulators of each fit in 16 registers. */
    for (size_t i = 0; i < count; i += LANES) {
        vector weights[RK_MAX_CLUSTERS], position[3], height = load(environment->terrain[0] + i, LANES);
        vector total = {}, density = {}, nearest = broadcast(1e6F), joint_nearest = nearest;
        for (size_t axis = 0; axis < 3; axis++)
            position[axis] = load(points->position[axis] + i, LANES);
        for (size_t s = 0; s < species->count; s++) {
            vector offset[3];
            for (size_t axis = 0; axis < 3; axis++)
                offset[axis] = species->clusters[s].position[axis] - position[axis];
            vector squared = dot_product_3d(offset, offset) * gain, decay = 4 / (4 + squared);
            vector difference = height - species->terrain_means[s][0];
            vector standardized = difference * difference * species->height_precisions[s];
            vector kernel = vector_max(1 - standardized * (1.0F / 6), broadcast(0));
            total += weights[s] = species->clusters[s].weight * decay * decay;
            density += weights[s] * (kernel * kernel);
            nearest = vector_min(nearest, squared);
            joint_nearest = vector_min(joint_nearest, squared + standardized);
        }
        vector inverse_total = 1 / total, means[RK_TERRAIN_FIELD_COUNT] = {},
               squares[RK_TERRAIN_FIELD_COUNT] = {};
        store(out->total_weight + i, total, LANES);
        store(out->nearest + i, nearest, LANES);
        store(out->height_density + i, density * inverse_total, LANES);
        store(out->joint_nearest + i, joint_nearest, LANES);
        for (size_t s = 0; s < species->count; s++)
            for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++) {
                means[field] += weights[s] * species->terrain_means[s][field];
                squares[field] += weights[s] * species->terrain_mean_squares[s][field];
            }
        for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++) {
            vector mean = means[field] * inverse_total;
            store(out->mean[field] + i, mean, LANES);
            store(out->variance[field] + i,
                  vector_max(squares[field] * inverse_total - mean * mean, broadcast(0)), LANES);
        }
    }
}

static void evaluate_response(const rk_terrain_response *response, const float *values, size_t count,
                              float *ranks, float *log_ratios) {
    for (size_t i = 0; i < count; i += LANES) {
        vector offset = load(values + i, LANES) - response->median;
        offset = vector_min(offset, broadcast(0)) * response->lower_gain +
                 vector_max(offset, broadcast(0)) * response->upper_gain;
        vector rank = offset / (1 + vector_abs(offset)), sum = broadcast(response->log_ratios[0]);
        vector position = (rank + 1) * ((float)(RK_RESPONSE_KNOT_COUNT - 1) / 2);
        for (size_t knot = 1; knot < RK_RESPONSE_KNOT_COUNT; knot++, position -= 1)
            sum += (response->log_ratios[knot] - response->log_ratios[knot - 1]) *
                   vector_min(vector_max(position, broadcast(0)), broadcast(1));
        store(ranks + i, rank, LANES);
        store(log_ratios + i, sum, LANES);
    }
}
