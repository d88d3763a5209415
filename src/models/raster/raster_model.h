/* Presents another tool's score rasters as a model. Such a model is neither fitted nor saved. */
#pragma once

#include "data/score_rasters.h"
#include "models/model.h"

/* Opens `model` on `rasters`, which must outlive it. The caller frees `model` even on failure. */
rk_status rk_raster_model_open(rk_context *ctx, const rk_score_rasters *rasters, rk_model *model);

/* Returns the coarsest H3 resolution whose cells are no larger than the raster's, at most
 * RK_MAX_RESOLUTION. */
int rk_score_raster_get_resolution(const rk_score_raster *raster);
