/* Finds the layers in raster files, directories and zip archives, and names them. */
#pragma once

#include "io/raster/layers/layer_set.h"

/* Whether `path` has the extension of a supported raster format. */
bool rk_has_raster_extension(const char *path);

/* Adds a layer for each band of each raster at `paths`. Returns RK_ERROR_INPUT if a path has no raster, or a
 * raster is invalid. */
rk_status rk_layer_set_discover(rk_context *ctx, rk_layer_set *set, const rk_string_list *paths);
