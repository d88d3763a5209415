/* Fits a default model: each species' clusters, profile and niche. */
#pragma once

#include "models/model.h"

/* Implements rk_model_kind.fit. */
rk_status rk_auto_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model);
