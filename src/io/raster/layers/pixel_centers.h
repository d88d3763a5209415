/* The pixel centers of a layer set's finest grid. In both functions `self` is an rk_layer_set. */
#pragma once

#include "data/predictors.h"

/* Implements rk_predictors.snap_to_cell_centers. */
rk_status rk_layer_set_snap_to_centers(rk_context *ctx, const rk_predictors *self, rk_point *points,
                                       size_t count);
/* Implements rk_predictors.visit_cell_centers. */
rk_status rk_layer_set_visit_centers(rk_context *ctx, const rk_predictors *self, rk_box box,
                                     rk_cell_center_visitor *visit, void *user_data);
