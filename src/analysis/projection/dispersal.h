/* Limits a projected range by how far the species can disperse from its present range. */
#pragma once

#include "grid/cell_set.h"
#include "models/model.h"

/* Returns a view of `original` that samples `layers`. It borrows both, and must not be freed. Unless
 * `dispersal_km` is NaN, each species' study area is widened by that great-circle distance, which may be
 * infinite. */
rk_model rk_make_projected_model(const rk_model *original, const rk_predictors *layers, double dispersal_km);

/* Removes the cells of `projected` that are more than `dispersal_km` from every cell of `present`. Does
 * nothing unless `dispersal_km` is finite. */
rk_status rk_limit_dispersal(rk_context *ctx, const rk_cell_set *present, double dispersal_km,
                             rk_cell_set *projected);
