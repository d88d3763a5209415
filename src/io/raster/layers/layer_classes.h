/* Categorical layers whose classes have names, in GDAL's category names or a raster attribute table. */
#pragma once

#include "io/raster/layers/layer.h"

/* For fitting. Sets *is_named to whether the layer names its classes; if so, adds them to `legend` and sets
 * the layer's class mappings. */
rk_status rk_layer_register_classes(rk_context *ctx, rk_layer *layer, rk_legend *legend, bool *is_named);

/* For prediction. Maps the layer's class names to their values in a model's `legend`. `fitted_min` is the
 * layer's minimum in the fit, which shows whether the classes were hashed names. Returns RK_ERROR_INPUT if
 * they cannot be matched. */
rk_status rk_layer_match_classes(rk_context *ctx, rk_layer *layer, const rk_legend *legend,
                                 double fitted_min);
