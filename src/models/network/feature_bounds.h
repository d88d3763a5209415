/* A bounding box and a bounding ball of a block's feature vectors. They give an upper bound on any head's
 * logits in the block, at the cost of scoring one point. */
#pragma once

#include <stddef.h>

typedef struct {
    float radius;      /* of the ball, which has the same center as the box */
    float center_norm; /* the Euclidean norm of that center */
    float box[];       /* the center[width], then the half extents[width] */
} rk_feature_bounds;

/* Returns the size, in floats, of the bounds of `width` features. */
static inline size_t rk_feature_bounds_count_floats(size_t width) {
    return sizeof(rk_feature_bounds) / sizeof(float) + 2 * width;
}

/* Computes the bounds of features[point_count][width]. `point_count` must be at least 1. */
void rk_compute_feature_bounds(const float *features, size_t point_count, size_t width,
                               rk_feature_bounds *out);

/* Returns an upper bound on the dot product of head[width] with any of the bounded vectors, in any order of
 * summation. Returns NaN if a feature is not finite. */
float rk_compute_max_logit(const rk_feature_bounds *bounds, const float *head, size_t width);
