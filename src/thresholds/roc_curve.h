/* The path of a threshold sweep, decimated to the points that a ROC or precision-recall plot needs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A point is stored whenever the sum of the true and false positive rates has grown by 1 / RK_ROC_STEP_COUNT.
 * A single step of that size also stores its starting point. */
constexpr size_t RK_ROC_STEP_COUNT = 32;
constexpr size_t RK_MAX_ROC_POINTS = 4 * RK_ROC_STEP_COUNT + 2;

typedef struct {
    uint32_t true_positives, false_positives;
} rk_roc_point;

/* Zero-initialize it. The origin is omitted, and the last point counts all presences and absences. */
typedef struct {
    rk_roc_point points[RK_MAX_ROC_POINTS];
    size_t count;
} rk_roc_curve;

/* Records the sweep's step from `from` to `to`. `end` is the point at which the sweep will finish. */
void rk_roc_curve_extend(rk_roc_curve *curve, rk_roc_point from, rk_roc_point to, rk_roc_point end);
