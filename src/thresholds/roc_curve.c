#include "thresholds/roc_curve.h"

static bool is_same_point(rk_roc_point a, rk_roc_point b) {
    return a.true_positives == b.true_positives && a.false_positives == b.false_positives;
}

/* Returns whether the two rates together grow by at least 1 / RK_ROC_STEP_COUNT between `from` and `to`. */
static bool is_full_step(rk_roc_point from, rk_roc_point to, rk_roc_point end) {
    double scaled_gain = (double)(to.true_positives - from.true_positives) * end.false_positives +
                         (double)(to.false_positives - from.false_positives) * end.true_positives;
    return scaled_gain > 0 &&
           scaled_gain * (double)RK_ROC_STEP_COUNT >= (double)end.true_positives * end.false_positives;
}

void rk_roc_curve_extend(rk_roc_curve *curve, rk_roc_point from, rk_roc_point to, rk_roc_point end) {
    rk_roc_point last = curve->count ? curve->points[curve->count - 1] : (rk_roc_point){};
    if (is_full_step(from, to, end) && !is_same_point(from, last))
        curve->points[curve->count++] = from;
    if (is_full_step(last, to, end) || (is_same_point(to, end) && !is_same_point(last, end)))
        curve->points[curve->count++] = to;
}
