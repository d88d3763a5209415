/* A sweep of the threshold from the highest score to the lowest, with tied scores as one step. It computes
 * all ranking metrics and all optimal thresholds. */
#pragma once

#include "thresholds/roc_curve.h"

/* A confusion matrix, given by its positives and the totals of both classes. */
typedef struct {
    double true_positives, false_positives, presence_count, absence_count;
} rk_confusion;

/* The true skill statistic, Cohen's kappa and the F1 score. */
typedef struct {
    double tss, kappa, f1;
} rk_confusion_metrics;

rk_confusion_metrics rk_compute_confusion_metrics(rk_confusion counts);

/* The lowest threshold that maximizes a metric so far; NaN before there is one. */
typedef struct {
    float threshold;
    double metric_value;
} rk_best_threshold;

typedef struct {
    rk_confusion counts;  /* at the current threshold */
    double roc_area;      /* AUROC times presence_count times absence_count */
    double precision_sum; /* average precision times presence_count */
    rk_best_threshold best_tss, best_kappa, best_f1;
    rk_best_threshold best_balance; /* minimizes the difference between sensitivity and specificity */
    rk_roc_curve *curve;            /* extended at each step, unless nullptr */
} rk_sweep;

/* Returns a sweep whose threshold is above all scores. The counts are the totals of both classes. */
rk_sweep rk_sweep_start(size_t presence_count, size_t absence_count);
/* Lowers the threshold to `score`, which `presence_count` presences and `absence_count` absences have. */
void rk_sweep_add_step(rk_sweep *sweep, float score, size_t presence_count, size_t absence_count);
/* Adds a step for each distinct score in two arrays, both sorted in ascending order. */
void rk_sweep_add_scores(rk_sweep *sweep, const float *presence_scores, size_t presence_count,
                         const float *absence_scores, size_t absence_count);
