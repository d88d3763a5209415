/* Accuracy metrics for ranges and for scores. An undefined metric is NaN. */
#pragma once

#include "grid/cell_set.h"
#include "thresholds/roc_curve.h"

/* Cell counts of a predicted range, of an actual range, and of their intersection. */
typedef struct {
    size_t true_positives, predicted_count, actual_count;
} rk_overlap;

static inline rk_overlap rk_compute_overlap(const rk_cell_set *predicted, const rk_cell_set *actual) {
    return (rk_overlap){rk_cell_set_count_intersection(predicted, actual), rk_cell_set_count_cells(predicted),
                        rk_cell_set_count_cells(actual)};
}

/* Returns NaN if `denominator` is 0. */
static inline double rk_compute_fraction(size_t numerator, size_t denominator) {
    return denominator ? (double)numerator / (double)denominator : NAN;
}

static inline double rk_compute_f1(rk_overlap overlap) {
    return rk_compute_fraction(2 * overlap.true_positives, overlap.predicted_count + overlap.actual_count);
}

/* Returns the area under the ROC curve (AUC): the probability that a presence scores higher than an absence,
 * with ties counted as 0.5. It sorts both arrays, and returns NaN if either is empty. */
double rk_compute_auroc(float *presence_scores, size_t presence_count, float *absence_scores,
                        size_t absence_count);

/* How one species' scores agree with its expert map, independently of any threshold rule. */
typedef struct {
    bool has_truth;         /* it has an expert range of at least one cell; otherwise the rest is zero */
    bool is_subcell;        /* as in rk_species_truth */
    float oracle_threshold; /* the threshold that maximizes F1 */
    rk_overlap oracle_overlap;
    double average_precision;
    rk_roc_curve curve;
} rk_expert_metrics;

typedef enum {
    RK_METRIC_AUROC,
    RK_METRIC_AUPR,        /* average precision */
    RK_METRIC_CORRELATION, /* point-biserial */
    RK_METRIC_BOYCE,       /* the continuous Boyce index */
    /* The maxima over all thresholds. */
    RK_METRIC_MAX_TSS,
    RK_METRIC_MAX_KAPPA,
    RK_METRIC_MAX_F1,
    /* At the species' threshold. */
    RK_METRIC_TSS,
    RK_METRIC_KAPPA,
    RK_METRIC_F1,
    RK_METRIC_OMISSION,
    RK_METRIC_COUNT
} rk_metric;

/* The column name of each metric. */
extern const char *const RK_METRIC_NAMES[RK_METRIC_COUNT];

/* The metrics of one species on presence and absence sites. */
typedef struct {
    double values[RK_METRIC_COUNT];
    size_t presence_count, absence_count, unscored_count;
    const char *undefined_reason; /* why a threshold-independent metric is NaN, or nullptr */
    rk_roc_curve curve;
} rk_metrics;

/* Accumulates a species' scores. Index 0 of each array is for absences, and 1 for presences. Zero-initialize
 * it. */
typedef struct {
    float *scores[2];
    size_t counts[2], capacities[2];
    size_t in_range_counts[2]; /* scores that are at least their threshold */
    size_t unscored_count;
    bool has_missing_threshold;
} rk_labeled_scores;

/* Adds one site. `score` and `threshold` may be NaN. The threshold is given per site because it differs among
 * folds. */
rk_status rk_labeled_scores_add(rk_context *ctx, rk_labeled_scores *labeled, bool is_present, float score,
                                float threshold);
/* Returns the metrics, which do not depend on the order of the sites, and leaves `labeled` empty. */
rk_metrics rk_labeled_scores_finish(rk_labeled_scores *labeled);
void rk_labeled_scores_free(rk_labeled_scores *labeled);
