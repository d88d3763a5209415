/* A species' cells counted by score and by presence in its expert range. That suffices for exact F1, oracle
 * thresholds and average precision, in memory proportional to the expert range rather than to the globe. */
#pragma once

#include "evaluation/metrics.h"

/* N nested subsamples of the cells divide them into N + 1 strata. Subsample i consists of strata 0 to i. */
constexpr size_t RK_MAX_SUBSAMPLES = 7;

typedef struct {
    uint32_t presence_count, absence_count;
} rk_score_bin;

typedef struct {
    /* The bins' lower edges, ascending from 0: each score of a cell in the expert range, and each requested
     * threshold. */
    float *edges;
    size_t edge_count, stratum_count;
    /* [edge_count + 1][stratum_count]. Row i counts the scores in [edges[i], edges[i + 1]). The last row
     * counts the cells that the mask excludes. */
    rk_score_bin *bins;
    bool is_subcell; /* as in rk_species_truth */
} rk_histogram;

/* The strata in [first, end). */
typedef struct {
    size_t first, end;
} rk_stratum_range;

/* Fills out[i] with the overlap at thresholds[i], counting only `strata`. The thresholds must be ascending,
 * and each must equal an edge or exceed all edges. */
void rk_histogram_compute_overlaps(const rk_histogram *histogram, rk_stratum_range strata,
                                   const float *thresholds, size_t threshold_count, rk_overlap *out);

typedef struct {
    float best_threshold;     /* maximizes F1; NaN if the mask excludes every presence */
    double average_precision; /* with masked cells scoring 0 */
} rk_histogram_summary;

/* Summarizes `strata`, and fills the zeroed `curve` unless it is nullptr. */
rk_histogram_summary rk_histogram_summarize(const rk_histogram *histogram, rk_stratum_range strata,
                                            rk_roc_curve *curve);
