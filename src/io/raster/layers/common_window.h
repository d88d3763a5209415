/* The intersection of the extents of layers on different grids. */
#pragma once

#include "io/raster/layers/layer_set.h"

/* Sets *window to the pixels of the finest layer's grid that all layers span. Returns RK_ERROR_INPUT if there
 * are none. */
rk_status rk_layer_set_find_common_window(rk_context *ctx, const rk_layer_set *set, rk_window *window);
