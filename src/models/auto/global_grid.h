/* A global longitude-latitude grid of floats, with Gaussian smoothing and bilinear interpolation. */
#pragma once

#include "base/context.h"
#include "data/point.h"

constexpr size_t RK_GLOBAL_GRID_ROWS = 540;
constexpr size_t RK_GLOBAL_GRID_COLUMNS = 2 * RK_GLOBAL_GRID_ROWS;

typedef struct {
    float cells[RK_GLOBAL_GRID_ROWS][RK_GLOBAL_GRID_COLUMNS]; /* from 90 S and 180 W */
} rk_global_grid;

rk_point rk_global_grid_get_cell_center(size_t row, size_t column);

/* Adds `amount`, converted to a density per km2, to the four cells around `point`. */
void rk_global_grid_add_density(rk_global_grid *grid, rk_point point, double amount);

/* Convolves `grid` with a Gaussian whose standard deviation is `sigma_km`, in parallel. */
rk_status rk_global_grid_smooth(rk_context *ctx, rk_global_grid *grid, double sigma_km);

float rk_global_grid_interpolate(const rk_global_grid *grid, rk_point point);
