#include "io/raster/layers/common_window.h"

#include <math.h>

constexpr int LATTICE_SIZE = 257; /* per side */

typedef struct {
    rk_pixel_position min, max;
} pixel_bounds;

/* Expands `bounds` by the points of a lattice over `source` that also lie on `target`. The bounds are in the
 * pixels of `source` if `in_source_pixels`, and otherwise of `target`. */
static rk_status expand_bounds_by_lattice(rk_context *ctx, rk_raster_grid *source, rk_raster_grid *target,
                                          bool in_source_pixels, pixel_bounds *bounds) {
    rk_pixel_position source_positions[LATTICE_SIZE], target_positions[LATTICE_SIZE];
    rk_point points[LATTICE_SIZE];
    /* The lattice is inset, because a global grid's left and right edges are the same meridian. */
    const double inset = 1e-4, steps = LATTICE_SIZE - 1;
    for (int row = 0; row < LATTICE_SIZE; row++) {
        for (int i = 0; i < LATTICE_SIZE; i++)
            source_positions[i] = (rk_pixel_position){inset + (source->width - 2 * inset) * i / steps,
                                                      inset + (source->height - 2 * inset) * row / steps};
        RK_TRY(rk_raster_grid_pixels_to_points(ctx, source, source_positions, LATTICE_SIZE, points));
        RK_TRY(rk_raster_grid_points_to_pixels(ctx, target, points, LATTICE_SIZE, target_positions));
        for (int i = 0; i < LATTICE_SIZE; i++) {
            if (!rk_raster_grid_contains(target, target_positions[i], 0))
                continue;
            rk_pixel_position position = in_source_pixels ? source_positions[i] : target_positions[i];
            bounds->min = (rk_pixel_position){fmin(bounds->min.column, position.column),
                                              fmin(bounds->min.row, position.row)};
            bounds->max = (rk_pixel_position){fmax(bounds->max.column, position.column),
                                              fmax(bounds->max.row, position.row)};
        }
    }
    return RK_OK;
}

/* Clips a window of `grid` to the pixels whose centers are within the bounds of its overlap with `other`. The
 * overlap's boundary consists of edges of both grids, so both are sampled. */
static rk_status clip_window(rk_context *ctx, rk_raster_grid *grid, rk_raster_grid *other,
                             rk_window *window) {
    pixel_bounds bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    RK_TRY(expand_bounds_by_lattice(ctx, grid, other, true, &bounds));
    RK_TRY(expand_bounds_by_lattice(ctx, other, grid, false, &bounds));
    double left = fmax(round(bounds.min.column), window->column),
           top = fmax(round(bounds.min.row), window->row);
    double right = fmin(round(bounds.max.column), window->column + window->width);
    double bottom = fmin(round(bounds.max.row), window->row + window->height);
    if (!(left < right && top < bottom))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s (%s) shares no cell with %s (%s) and the other layers. Give layers of one area.",
                       other->path, rk_format_extent(other->extent).chars, grid->path,
                       rk_format_extent(grid->extent).chars);
    *window = (rk_window){
        .column = (int)left, .row = (int)top, .width = (int)(right - left), .height = (int)(bottom - top)};
    return RK_OK;
}

rk_status rk_layer_set_find_common_window(rk_context *ctx, const rk_layer_set *set, rk_window *window) {
    const rk_layer *finest = rk_layer_set_find_finest(set);
    *window = (rk_window){.width = finest->grid->width, .height = finest->grid->height};
    for (size_t i = 0; i < set->grid_count; i++)
        if (set->grids[i] != finest->grid)
            RK_TRY(clip_window(ctx, finest->grid, set->grids[i], window));
    if (set->grid_count > 1)
        rk_emit_note(ctx,
                     "scores are on the grid of layer %s, the finest, clipped to the %d x %d cells that all "
                     "layers span",
                     finest->name, window->width, window->height);
    return RK_OK;
}
