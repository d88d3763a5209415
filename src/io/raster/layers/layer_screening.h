/* Removal of duplicate, constant and empty layers. */
#pragma once

#include "io/raster/layers/layer_set.h"

/* The layers must be summarized and sorted by name. Keeps one layer per name; RK_ERROR_INPUT if those with
 * one name differ. If `are_all_required`, an empty layer is an error too. Otherwise removes, with a note,
 * layers that are empty, constant or equal to an earlier one. */
rk_status rk_layer_set_screen(rk_context *ctx, rk_layer_set *set, bool are_all_required);
