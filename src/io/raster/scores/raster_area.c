#include "io/raster/scores/raster_area.h"

#include "base/memory.h"
#include "grid/sphere.h"

/* The pixel area is computed once for each run of this many pixels in a row. */
constexpr int RUN_LENGTH = 64;

static rk_status add_run_area(rk_context *ctx, rk_raster_grid *grid, const float *pixels, rk_window run,
                              float threshold, double *total_km2) {
    int pixel_count = 0, last_index = 0;
    for (int i = 0; i < run.width; i++)
        if (pixels[i] >= threshold) {
            pixel_count++;
            last_index = i;
        }
    if (pixel_count == 0)
        return RK_OK;
    /* The area comes from finite differences at the center, because a pixel's corners may be off the globe.
     */
    const double step = 0.01, column = run.column + last_index + 0.5, row = run.row + 0.5;
    rk_point points[3];
    RK_TRY(rk_raster_grid_pixels_to_points(
        ctx, grid, (rk_pixel_position[]){{column, row}, {column + step, row}, {column, row + step}}, 3,
        points));
    rk_vector center = rk_vector_from_point(points[0]);
    rk_vector normal = rk_vector_cross(rk_vector_add_scaled(rk_vector_from_point(points[1]), -1, center),
                                       rk_vector_add_scaled(rk_vector_from_point(points[2]), -1, center));
    double area = sqrt(rk_vector_dot(normal, normal)) / (step * step);
    *total_km2 += isnan(area) ? 0 : pixel_count * area;
    return RK_OK;
}

rk_status rk_layer_compute_area_km2(rk_context *ctx, const rk_layer *layer, float threshold, double *out) {
    RK_AUTO_FREE float *pixels = nullptr;
    *out = 0;
    RK_TRY(RK_NEW(pixels, rk_window_count_pixels(rk_layer_get_tile_window(layer, 0))));
    for (size_t tile = 0; tile < layer->tile_count; tile++) {
        rk_window window = rk_layer_get_tile_window(layer, tile);
        RK_TRY(rk_layer_read_window(ctx, layer, window, pixels));
        for (int row = 0; row < window.height; row++)
            for (int column = 0; column < window.width; column += RUN_LENGTH) {
                rk_window run = {.column = window.column + column,
                                 .row = window.row + row,
                                 .width = RK_MIN(RUN_LENGTH, window.width - column),
                                 .height = 1};
                RK_TRY(add_run_area(ctx, layer->grid, pixels + (ptrdiff_t)row * window.width + column, run,
                                    threshold, out));
            }
    }
    return RK_OK;
}
