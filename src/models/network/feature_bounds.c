#include "models/network/feature_bounds.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <string.h>

void rk_compute_feature_bounds(const float *features, size_t point_count, size_t width,
                               rk_feature_bounds *out) {
    float *restrict center = out->box, *restrict half_extent = out->box + width;
    /* These first accumulate the minimum and the maximum. */
    memcpy(center, features, width * sizeof *center);
    memcpy(half_extent, features, width * sizeof *half_extent);
    for (const float *row = features; row < features + point_count * width; row += width)
        for (size_t k = 0; k < width; k++)
            center[k] = RK_MIN(center[k], row[k]), half_extent[k] = RK_MAX(half_extent[k], row[k]);
    float squared_norm = 0, squared_radius = 0;
    for (size_t k = 0; k < width; k++) {
        half_extent[k] = (half_extent[k] - center[k]) / 2;
        center[k] += half_extent[k];
        squared_norm += center[k] * center[k];
    }
    for (const float *row = features; row < features + point_count * width; row += width) {
        float squared_distance = 0;
#pragma omp simd reduction(+ : squared_distance)
        for (size_t k = 0; k < width; k++)
            squared_distance += (row[k] - center[k]) * (row[k] - center[k]);
        squared_radius =
            squared_distance > squared_radius || isnan(squared_distance) ? squared_distance : squared_radius;
    }
    out->radius = sqrtf(squared_radius);
    out->center_norm = sqrtf(squared_norm);
}

float rk_compute_max_logit(const rk_feature_bounds *bounds, const float *head, size_t width) {
    const float *center = bounds->box, *half_extent = bounds->box + width;
    float logit = 0, box_margin = 0, squared_norm = 0;
#pragma omp simd reduction(+ : logit, box_margin, squared_norm)
    for (size_t k = 0; k < width; k++) {
        logit += head[k] * center[k];
        box_margin += fabsf(head[k]) * half_extent[k];
        squared_norm += head[k] * head[k];
    }
    float head_norm = sqrtf(squared_norm), ball_margin = head_norm * bounds->radius;
    float rounding_margin =
        4 * FLT_EPSILON * (float)width * head_norm * (bounds->center_norm + bounds->radius);
    return logit + RK_MIN(box_margin, ball_margin) + rounding_margin;
}
