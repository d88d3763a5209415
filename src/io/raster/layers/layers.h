/* Opens raster layers as rk_predictors. */
#pragma once

#include "data/predictors.h"
#include "data/records.h"
#include "options/values.h"

/* Opens the rasters at options->paths. If `required_names` is nullptr, opens every informative layer, sorted
 * by name. Otherwise opens exactly those layers in that order, and returns RK_ERROR_INPUT if one is missing.
 * *out is nullptr if `required_names` is empty, or if it is nullptr and there are no paths. The caller frees
 * *out. */
rk_status rk_layers_open(rk_context *ctx, const rk_layer_options *options,
                         const rk_string_list *required_names, rk_predictors **out);
/* Only for the result of rk_layers_open. Accepts nullptr. */
void rk_layers_free(rk_predictors *layers);
RK_DEFINE_CLEANUP(rk_predictors, rk_layers_free);

/* Whether the layer's classes are matched by name rather than by code. */
bool rk_layers_has_named_classes(const rk_predictors *layers, size_t layer_index);

/* Returns the paths of the files that the layers are read from, owned by `layers`. */
const rk_string_list *rk_layers_get_source_paths(const rk_predictors *layers);

/* Emits notes on how many records have no value in each layer, even after snapping. Returns RK_ERROR_INPUT if
 * a layer has no value at any record. `layers` may be nullptr. */
rk_status rk_layers_check_record_coverage(rk_context *ctx, const rk_predictors *layers,
                                          const rk_records *records);
