#include "thresholds/sweep.h"

#include <math.h>

rk_confusion_metrics rk_compute_confusion_metrics(rk_confusion counts) {
    double positives = counts.true_positives + counts.false_positives,
           negatives = counts.presence_count + counts.absence_count - positives;
    /* Each metric is a single division of integers, so rounding cannot break a tie between thresholds. */
    double determinant =
        counts.true_positives * counts.absence_count - counts.false_positives * counts.presence_count;
    return (rk_confusion_metrics){
        .tss = determinant / (counts.presence_count * counts.absence_count),
        .kappa = 2 * determinant / (positives * counts.absence_count + negatives * counts.presence_count),
        .f1 = 2 * counts.true_positives / (positives + counts.presence_count)};
}

rk_sweep rk_sweep_start(size_t presence_count, size_t absence_count) {
    const rk_best_threshold none = {NAN, -INFINITY};
    return (rk_sweep){
        .counts = {.presence_count = (double)presence_count, .absence_count = (double)absence_count},
        .best_tss = none,
        .best_kappa = none,
        .best_f1 = none,
        .best_balance = none};
}

static void update_best(rk_best_threshold *best, float threshold, double metric_value) {
    if (metric_value >= best->metric_value)
        *best = (rk_best_threshold){threshold, metric_value};
}

void rk_sweep_add_step(rk_sweep *sweep, float score, size_t presence_count, size_t absence_count) {
    rk_confusion *counts = &sweep->counts;
    sweep->roc_area += (double)absence_count * (counts->true_positives + (double)presence_count / 2);
    if (sweep->curve) {
        rk_roc_point from = {(uint32_t)counts->true_positives, (uint32_t)counts->false_positives},
                     to = {from.true_positives + (uint32_t)presence_count,
                           from.false_positives + (uint32_t)absence_count};
        rk_roc_curve_extend(
            sweep->curve, from, to,
            (rk_roc_point){(uint32_t)counts->presence_count, (uint32_t)counts->absence_count});
    }
    counts->true_positives += (double)presence_count;
    counts->false_positives += (double)absence_count;
    update_best(&sweep->best_balance, score,
                -fabs(counts->true_positives * counts->absence_count -
                      (counts->absence_count - counts->false_positives) * counts->presence_count));
    if (presence_count == 0)
        return;
    rk_confusion_metrics metrics = rk_compute_confusion_metrics(*counts);
    sweep->precision_sum +=
        (double)presence_count * counts->true_positives / (counts->true_positives + counts->false_positives);
    update_best(&sweep->best_tss, score, metrics.tss);
    update_best(&sweep->best_kappa, score, metrics.kappa);
    update_best(&sweep->best_f1, score, metrics.f1);
}

void rk_sweep_add_scores(rk_sweep *sweep, const float *presence_scores, size_t presence_count,
                         const float *absence_scores, size_t absence_count) {
    /* `p` and `a` count the presence and absence scores that are still below the threshold. */
    for (size_t p = presence_count, a = absence_count; p || a; presence_count = p, absence_count = a) {
        float score = !a || (p && presence_scores[p - 1] > absence_scores[a - 1]) ? presence_scores[p - 1]
                                                                                  : absence_scores[a - 1];
        while (p && !(presence_scores[p - 1] < score))
            p--;
        while (a && !(absence_scores[a - 1] < score))
            a--;
        rk_sweep_add_step(sweep, score, presence_count - p, absence_count - a);
    }
}
