/* Opens score rasters that another program wrote: a file, a directory or a zip archive, with one species per
 * band. */
#pragma once

#include "data/score_rasters.h"
#include "options/values.h"

/* Whether `path` has a raster extension, or is a directory that contains a raster. */
bool rk_path_has_rasters(const char *path);

/* Returns RK_ERROR_INPUT if no raster names a species, or if scores exceed options->max_score. The caller
 * frees *out, also on failure. */
rk_status rk_score_rasters_open(rk_context *ctx, const char *path, const rk_score_raster_options *options,
                                rk_score_rasters **out);
/* Accepts nullptr. */
void rk_score_rasters_free(rk_score_rasters *rasters);
RK_DEFINE_CLEANUP(rk_score_rasters, rk_score_rasters_free);
