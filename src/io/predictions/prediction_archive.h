/* Predictions in the format that SINR's authors published: arrays in an .npz, and a table of photo locations.
 */
#pragma once

#include "io/predictions/prediction_builder.h"

/* Adds the archive's photos and candidates to `builder`. If `locations_path` is nullptr,
 * geo_prior_model_meta.csv in the archive's directory is used; RK_ERROR_USAGE if that is missing too. */
rk_status rk_read_prediction_archive(rk_context *ctx, const rk_record_options *options, const char *path,
                                     const char *locations_path, rk_prediction_builder *builder);
