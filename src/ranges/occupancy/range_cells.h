/* The H3 cells that a range occupies. Tables of cells and species richness share this definition. */
#pragma once

#include "data/shape.h"
#include "ranges/range_generation.h"

/* The resolution of a table of cells or of richness, unless --resolution is given. */
constexpr int RK_DEFAULT_OCCUPANCY_RESOLUTION = 5;
/* Polygons are sampled at cell centers of at least this resolution, which recovers the exact cells of a map
 * whose outlines are cell edges. */
constexpr int RK_MIN_SAMPLING_RESOLUTION = 6;

/* Returns the value of rk_range_plan.resolution for ranges whose cells are needed at `requested`, which may
 * be RK_UNSET. Ranges generated at a coarse resolution would lose small islands, so they keep that of their
 * maps. */
static inline size_t rk_select_generation_resolution(size_t requested, const rk_thresholds *thresholds) {
    if (requested != RK_UNSET && requested >= RK_MIN_SAMPLING_RESOLUTION)
        return requested;
    return thresholds->resolution ? thresholds->resolution : RK_UNSET;
}

/* Each function below fills the zeroed *out, and is thread-safe. The caller frees *out, even on failure. */

/* Gives the ancestors at `resolution` of the cells of `set`, or a copy of `set` if it is not finer. */
rk_status rk_coarsen_cell_set(rk_context *ctx, const rk_cell_set *set, int resolution, rk_cell_set *out);
/* Gives the cells of `resolution` that contain a sampling cell whose center is in `shape`. A polygon that is
 * small enough to fall between the centers also occupies the cell of an interior point. */
rk_status rk_find_shape_cells(rk_context *ctx, const rk_shape *shape, int resolution, rk_cell_set *out);
/* Gives the cells that the polygons of the generated `range` of `species` occupy. They have `resolution`, or
 * that of `range` if it is coarser and its outlines are cell edges. */
rk_status rk_find_range_cells(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                              size_t species, const rk_range *range, int resolution, rk_cell_set *out);
