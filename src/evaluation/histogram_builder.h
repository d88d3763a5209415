/* Builds the score histograms of many species, in batches that fit the memory budget. */
#pragma once

#include "evaluation/histogram.h"
#include "thresholds/thresholds.h"

/* The histogram of one species. */
typedef struct {
    size_t species, truth_index; /* its indexes in the model and in the truth */
    const float *thresholds;     /* extra bin edges; NaN entries are ignored */
    size_t threshold_count;
    /* Makes the counts at a threshold of 0 exact under a mask, at the cost of scoring the whole globe. */
    bool includes_zero_scores;
} rk_histogram_request;

typedef struct {
    const rk_histogram_request *requests;
    size_t request_count;
    const double *subsample_percents; /* ascending */
    size_t subsample_count, subsample_seed;
    /* Called on any thread, once for each request. `histogram` is valid only during the call. */
    void (*consume)(void *user, size_t request_index, const rk_histogram *histogram);
    void *user;
} rk_histogram_plan;

/* Uses the model, truth and mask of `request`. Returns RK_ERROR_INPUT if the model's scores can be negative.
 */
rk_status rk_build_histograms(rk_context *ctx, const rk_threshold_request *request,
                              const rk_histogram_plan *plan);
