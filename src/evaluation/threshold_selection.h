/* Threshold selection by any rule. It is in this directory because some rules are evaluated against expert
 * maps. */
#pragma once

#include "evaluation/truth.h"
#include "ranges/tile_scan.h"
#include "thresholds/thresholds.h"

/* Applies the rule that `options` names, and fills *out, which the caller frees even on failure. A species
 * without records gets NaN thresholds, unless the rule ignores records. All ranks must call it. Returns
 * RK_ERROR_USAGE if the request lacks an input that the rule needs. */
rk_status rk_select_thresholds(rk_context *ctx, const rk_threshold_request *request,
                               const rk_rule_options *options, rk_thresholds *out);

/* The same for all the species of `model`, on the records of `fit`, which fitted it. The rule must not need
 * expert maps. */
rk_status rk_select_thresholds_for_fit(rk_context *ctx, const rk_fit_request *fit, const rk_model *model,
                                       const rk_rule_options *options, rk_thresholds *out);
