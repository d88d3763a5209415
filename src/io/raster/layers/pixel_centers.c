#include "io/raster/layers/pixel_centers.h"

#include "base/memory.h"
#include "io/raster/layers/layer_set.h"

#include <math.h>

constexpr int BATCH_SIZE = 1024;
constexpr int LATTICE_SIZE = 33; /* points per side */

rk_status rk_layer_set_snap_to_centers(rk_context *ctx, const rk_predictors *self, rk_point *points,
                                       size_t count) {
    return rk_raster_grid_snap_to_centers(ctx, rk_layer_set_find_finest((const rk_layer_set *)self)->grid,
                                          points, count);
}

/* Sets *out to a window that contains `box`, by projecting a lattice of points and adding a margin for
 * curvature between them. If a point cannot be projected, it is the whole grid. */
static rk_status find_enclosing_window(rk_context *ctx, rk_raster_grid *grid, rk_box box, rk_window *out) {
    rk_point points[LATTICE_SIZE];
    rk_pixel_position positions[LATTICE_SIZE], min = {INFINITY, INFINITY}, max = {-INFINITY, -INFINITY};
    *out = (rk_window){.width = grid->width, .height = grid->height};
    for (int row = 0; row < LATTICE_SIZE; row++) {
        for (int i = 0; i < LATTICE_SIZE; i++)
            points[i] = (rk_point){box.west + (box.east - box.west) * i / (LATTICE_SIZE - 1),
                                   box.south + (box.north - box.south) * row / (LATTICE_SIZE - 1)};
        RK_TRY(rk_raster_grid_points_to_pixels(ctx, grid, points, LATTICE_SIZE, positions));
        for (int i = 0; i < LATTICE_SIZE; i++) {
            if (!isfinite(positions[i].column) || !isfinite(positions[i].row))
                return RK_OK;
            min = (rk_pixel_position){fmin(min.column, positions[i].column), fmin(min.row, positions[i].row)};
            max = (rk_pixel_position){fmax(max.column, positions[i].column), fmax(max.row, positions[i].row)};
        }
    }
    double column_margin = 1 + (max.column - min.column) / 16, row_margin = 1 + (max.row - min.row) / 16;
    out->column = (int)RK_CLAMP(min.column - column_margin, 0, grid->width);
    out->row = (int)RK_CLAMP(min.row - row_margin, 0, grid->height);
    out->width = (int)RK_CLAMP(max.column + column_margin, 0, grid->width) - out->column;
    out->height = (int)RK_CLAMP(max.row + row_margin, 0, grid->height) - out->row;
    return RK_OK;
}

rk_status rk_layer_set_visit_centers(rk_context *ctx, const rk_predictors *self, rk_box box,
                                     rk_cell_center_visitor *visit, void *user_data) {
    rk_raster_grid *grid = rk_layer_set_find_finest((const rk_layer_set *)self)->grid;
    rk_pixel_position positions[BATCH_SIZE];
    rk_point centers[BATCH_SIZE];
    rk_window window;
    RK_TRY(find_enclosing_window(ctx, grid, box, &window));
    for (int row = window.row; row < window.row + window.height; row++)
        for (int first = 0; first < window.width; first += BATCH_SIZE) {
            size_t batch_size = (size_t)RK_MIN(BATCH_SIZE, window.width - first), valid_count = 0;
            for (size_t i = 0; i < batch_size; i++)
                positions[i] = (rk_pixel_position){window.column + first + (double)i + 0.5, row + 0.5};
            RK_TRY(rk_raster_grid_pixels_to_points(ctx, grid, positions, batch_size, centers));
            for (size_t i = 0; i < batch_size; i++)
                if (!isnan(centers[i].latitude))
                    centers[valid_count++] = centers[i];
            RK_TRY(visit(ctx, user_data, centers, valid_count));
        }
    return RK_OK;
}
