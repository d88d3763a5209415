/* The default study area of a species: a buffer, which is the union of disks centered on the coarse H3 cells
 * that contain its records. */
#pragma once

#include "data/records.h"
#include "data/tensors.h"
#include "grid/sphere.h"

/* `centers` are surface vectors in km, and `radius_km` is a chord length. */
typedef struct {
    const float (*centers)[3];
    size_t disk_count;
    double radius_km;
} rk_buffer;

/* The buffers of all species, borrowed from a model's tensors. `offsets` is nullptr if the model has none. */
typedef struct {
    const uint32_t *offsets;
    const float (*centers)[3];
    const float *radii_km;
} rk_buffers;

/* Adds to `tensors` the buffers of the `selected_count` species in `selected_species`. If `radius_km` is NaN,
 * each species' radius is derived from the spread of its records. */
rk_status rk_buffers_build(rk_context *ctx, const rk_records *records, const size_t *selected_species,
                           size_t selected_count, double radius_km, rk_tensors *tensors);
/* Validates the tensors of rk_buffers_build, if they exist, and points *out at them. */
rk_status rk_buffers_open(rk_context *ctx, const rk_tensors *tensors, size_t species_count, rk_buffers *out);
rk_buffer rk_buffers_get(const rk_buffers *buffers, size_t species);

bool rk_buffer_intersects_cap(rk_buffer buffer, rk_cap cap);

constexpr int RK_BUFFER_GRID_SIZE = 32;

/* Speeds up many point queries. It divides `box` into tiles, and records for each [row][column] whether the
 * buffer may intersect it and whether the buffer certainly covers it. */
typedef struct {
    rk_buffer buffer;
    rk_box box;
    bool is_intersected[RK_BUFFER_GRID_SIZE][RK_BUFFER_GRID_SIZE],
        is_covered[RK_BUFFER_GRID_SIZE][RK_BUFFER_GRID_SIZE];
} rk_buffer_grid;
/* Indexes `buffer` within `box`, which must have a positive area. */
void rk_buffer_grid_init(rk_buffer buffer, rk_box box, rk_buffer_grid *out);
/* Returns whether the buffer contains `point`, which must be in grid->box. */
bool rk_buffer_grid_contains(const rk_buffer_grid *grid, rk_point point);

/* Fills `inside_indexes` with the indexes of those of `count` points that are in `buffer`, and sets
 * *inside_count. `points` must be sorted by longitude. */
rk_status rk_buffer_select_points(rk_context *ctx, rk_buffer buffer, const rk_point *points, size_t count,
                                  uint32_t *inside_indexes, size_t *inside_count);
rk_box rk_buffer_get_bounding_box(rk_buffer buffer);
/* Sets scores[i] to 0 if points[i] is outside `buffer`. `count` is from 1 to RK_BLOCK_POINTS. */
void rk_buffer_mask_scores(rk_buffer buffer, const rk_point *points, size_t count, float *scores);
