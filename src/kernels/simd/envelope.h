/* Locates points within the envelope of all of a species' clusters. kernels/spatial.h defines the outputs. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

/* Returns the squared length of `whitening` * (the points in `rows` - `mean`). The matrix is lower
 * triangular, and packed by rows. */
static inline vector compute_mahalanobis(const rk_row *rows, size_t i, size_t dimension_count,
                                         const float *mean, const float *whitening) {
    vector offsets[RK_COORDINATE_COUNT], squared = {};
    for (size_t row = 0; row < dimension_count; row++) {
        vector sum = {};
        offsets[row] = load(rows[row] + i, LANES) - mean[row];
        for (size_t k = 0; k <= row; k++)
            sum += *whitening++ * offsets[k];
        squared += sum * sum;
    }
    return squared;
}

static void measure_envelope(const rk_point_geometry_rows *points, const rk_environment_rows *environment,
                             size_t count, const rk_envelope *envelope, rk_envelope_distances *out) {
    for (size_t i = 0; i < count; i += LANES) {
        vector outside = broadcast(-1e6F);
        for (size_t side = 0; side < RK_HULL_SIDE_COUNT; side++) {
            const float *plane = envelope->hull_planes[side];
            vector distance = broadcast(plane[3]);
            for (size_t axis = 0; axis < 3; axis++)
                distance += plane[axis] * load(points->position[axis] + i, LANES);
            outside = vector_max(outside, distance);
        }
        store(out->hull + i, outside / (1 + vector_max(outside, -outside)), LANES);
        store(out->position + i,
              compute_mahalanobis(points->position, i, 3, envelope->position_mean,
                                  envelope->position_whitening),
              LANES);
        store(out->turnover + i,
              compute_mahalanobis(environment->coordinates, i, RK_COORDINATE_COUNT, envelope->coordinate_mean,
                                  envelope->coordinate_whitening),
              LANES);
    }
}
