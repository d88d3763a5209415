/* The auto kind, which is the default model. docs/default-model.md describes the method. */
#pragma once

#include "models/auto/features.h"
#include "models/scorer.h"

/* Sets *out to the unclamped features of `species` at 1 to RK_BLOCK_POINTS points, for fitting the
 * calibration. `model` must be of the auto kind, and `scorer` must be its scorer. The features stay valid
 * until `thread` uses `scorer` again. */
rk_status rk_auto_compute_features(rk_context *ctx, const rk_model *model, rk_scorer *scorer, size_t thread,
                                   const rk_point *points, size_t point_count, size_t species,
                                   const rk_features **out);
