/* Builds an rk_range_plan from --mask, --region, --resolution, --exhaustive and --outline. */
#pragma once

#include "options/settings.h"
#include "ranges/range_generation.h"

/* Returns the value of --mask if it is a path, and nullptr if it is a keyword. */
const char *rk_settings_get_mask_path(const rk_settings *settings);

/* Fills the zeroed `plan`, reading the polygons of --mask and --region. The caller frees it, even on failure.
 */
rk_status rk_range_plan_open(rk_context *ctx, const rk_settings *settings, rk_range_plan *plan);
/* Sets plan->outliner if the ranges of `model` have smooth outlines. `recorded_outline` is the RK_OUTLINE_
 * value that applies unless --outline is given. The open `plan` must not move afterwards. */
rk_status rk_range_plan_open_outlines(rk_context *ctx, const rk_settings *settings, const rk_model *model,
                                      size_t recorded_outline, rk_range_plan *plan);
void rk_range_plan_free(rk_range_plan *plan);
