/* Evaluates any number of threshold sets against expert range maps in one pass of scoring, and computes the
 * thresholds of the rules that use those maps. */
#pragma once

#include "evaluation/truth.h"
#include "ranges/tile_scan.h"
#include "thresholds/record_rules.h"

/* Zero-initialize it. */
typedef struct {
    rk_expert_metrics *species; /* by requested species */
    /* [set][requested species], counted on the cells that the set's rule did not use. A species without a
     * threshold has an empty range. A species that is not evaluated has an actual_count of 0. */
    rk_overlap *overlaps;
} rk_expert_evaluation;

/* Each of the `set_count` sets has a row for each requested species; those of a set with a rule are filled
 * here. Sets that use subsamples must share one seed. The caller frees *out, even on failure. Returns
 * RK_ERROR_INPUT if no requested species has an expert map, and RK_ERROR_USAGE if the sets have too many
 * subsample sizes. */
rk_status rk_evaluate_against_experts(rk_context *ctx, const rk_threshold_request *request,
                                      rk_thresholds *sets, size_t set_count, rk_expert_evaluation *out);
void rk_expert_evaluation_free(rk_expert_evaluation *evaluation);
