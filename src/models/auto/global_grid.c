#include "models/auto/global_grid.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "grid/sphere.h"

#include <string.h>

constexpr size_t MAX_KERNEL_RADIUS = 128; /* in cells */
constexpr double CELLS_PER_DEGREE = (double)RK_GLOBAL_GRID_ROWS / 180;
/* Cells narrow towards the poles. Beyond about 84 degrees, their width is taken as this fraction of their
 * height. */
constexpr double MIN_RELATIVE_WIDTH = 0.1;

/* The four cells around a point, and their interpolation weights. */
typedef struct {
    size_t rows[2], columns[2];
    double row_weights[2], column_weights[2];
} bilinear_stencil;

typedef struct {
    rk_global_grid *grid, *intermediate;
    double sigma_rows; /* the Gaussian's standard deviation, in rows */
} smoothing_job;

rk_point rk_global_grid_get_cell_center(size_t row, size_t column) {
    return (rk_point){((double)column + 0.5) / CELLS_PER_DEGREE - 180,
                      ((double)row + 0.5) / CELLS_PER_DEGREE - 90};
}

static double get_relative_cell_width(size_t row) {
    return RK_MAX(cos(rk_global_grid_get_cell_center(row, 0).latitude * RK_RADIANS_PER_DEGREE),
                  MIN_RELATIVE_WIDTH);
}

static bilinear_stencil make_stencil(rk_point point) {
    double y = RK_CLAMP((point.latitude + 90) * CELLS_PER_DEGREE - 0.5, 0, (double)RK_GLOBAL_GRID_ROWS - 1);
    double x = (point.longitude + 540) * CELLS_PER_DEGREE - 0.5;
    size_t row = (size_t)y, column = (size_t)x;
    y -= (double)row, x -= (double)column;
    return (bilinear_stencil){{row, RK_MIN(row + 1, RK_GLOBAL_GRID_ROWS - 1)},
                              {column % RK_GLOBAL_GRID_COLUMNS, (column + 1) % RK_GLOBAL_GRID_COLUMNS},
                              {1 - y, y},
                              {1 - x, x}};
}

void rk_global_grid_add_density(rk_global_grid *grid, rk_point point, double amount) {
    bilinear_stencil stencil = make_stencil(point);
    double height_km = RK_KM_PER_DEGREE / CELLS_PER_DEGREE,
           density = amount / (height_km * height_km * get_relative_cell_width(stencil.rows[0]));
    for (size_t i = 0; i < 4; i++)
        grid->cells[stencil.rows[i / 2]][stencil.columns[i % 2]] +=
            (float)(density * stencil.row_weights[i / 2] * stencil.column_weights[i % 2]);
}

float rk_global_grid_interpolate(const rk_global_grid *grid, rk_point point) {
    bilinear_stencil stencil = make_stencil(point);
    double sum = 0;
    for (size_t i = 0; i < 4; i++)
        sum += grid->cells[stencil.rows[i / 2]][stencil.columns[i % 2]] * stencil.row_weights[i / 2] *
               stencil.column_weights[i % 2];
    return (float)sum;
}

/* Returns the radius of a Gaussian kernel of `sigma` cells, and fills weights[2 * radius + 1], which sum to
 * 1. */
static size_t fill_gaussian_kernel(double sigma, float *weights) {
    size_t radius = (size_t)RK_MIN(ceil(3 * sigma), (double)MAX_KERNEL_RADIUS);
    float sum = 0;
    for (size_t i = 0; i <= 2 * radius; i++)
        sum += weights[i] = (float)exp(-pow(((double)i - (double)radius) / sigma, 2) / 2);
    for (size_t i = 0; i <= 2 * radius; i++)
        weights[i] /= sum;
    return radius;
}

static void add_scaled_row(float *restrict out, float weight, const float *restrict row) {
    for (size_t i = 0; i < RK_GLOBAL_GRID_COLUMNS; i++)
        out[i] += weight * row[i];
}

static rk_status smooth_along_row(rk_context *, void *data, size_t row, size_t) {
    const smoothing_job *job = data;
    float weights[2 * MAX_KERNEL_RADIUS + 1], wrapped[RK_GLOBAL_GRID_COLUMNS + 2 * MAX_KERNEL_RADIUS],
        max_value = 0;
    size_t radius = fill_gaussian_kernel(job->sigma_rows / get_relative_cell_width(row), weights);
    for (size_t i = 0; i < RK_GLOBAL_GRID_COLUMNS + 2 * radius; i++) {
        wrapped[i] = job->grid->cells[row][(i + RK_GLOBAL_GRID_COLUMNS - radius) % RK_GLOBAL_GRID_COLUMNS];
        max_value = RK_MAX(max_value, wrapped[i]);
    }
    for (size_t i = 0; max_value > 0 && i <= 2 * radius; i++)
        add_scaled_row(job->intermediate->cells[row], weights[i], wrapped + i);
    return RK_OK;
}

static rk_status smooth_across_rows(rk_context *, void *data, size_t row, size_t) {
    const smoothing_job *job = data;
    float weights[2 * MAX_KERNEL_RADIUS + 1];
    size_t radius = fill_gaussian_kernel(job->sigma_rows, weights);
    memset(job->grid->cells[row], 0, sizeof job->grid->cells[row]);
    for (size_t i = 0; i <= 2 * radius; i++)
        add_scaled_row(
            job->grid->cells[row], weights[i],
            job->intermediate->cells[RK_CLAMP(row + i, radius, RK_GLOBAL_GRID_ROWS - 1 + radius) - radius]);
    return RK_OK;
}

rk_status rk_global_grid_smooth(rk_context *ctx, rk_global_grid *grid, double sigma_km) {
    RK_AUTO_FREE rk_global_grid *intermediate = nullptr;
    RK_TRY(RK_NEW(intermediate, 1));
    smoothing_job job = {grid, intermediate, sigma_km / RK_KM_PER_DEGREE * CELLS_PER_DEGREE};
    RK_TRY(rk_parallel_for(ctx, nullptr, RK_GLOBAL_GRID_ROWS, smooth_along_row, &job));
    return rk_parallel_for(ctx, nullptr, RK_GLOBAL_GRID_ROWS, smooth_across_rows, &job);
}
