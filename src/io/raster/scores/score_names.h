/* Derives the species of a score raster from its file name or band description. In both functions `pattern`
 * is the value of --raster-names, or nullptr. */
#pragma once

#include "io/raster/layers/layer_set.h"

/* Whether a single-band file's band `description` identifies the species better than the file's `stem`. */
bool rk_is_description_preferred(const char *pattern, const char *stem, const char *description);

/* Renames each layer to its species, and removes layers that name none. Returns RK_ERROR_INPUT if no layer
 * remains. */
rk_status rk_name_score_layers(rk_context *ctx, rk_layer_set *set, const char *pattern);
