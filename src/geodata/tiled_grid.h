/* An embedded global grid of int8 channels, whose tiles are decompressed on first use. It is thread-safe.
 * tools/geodata/tiled_grid.py writes the format, and describes it. */
#pragma once

#include "data/point.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

constexpr size_t RK_GRID_TILE_DEGREES = 10;
constexpr size_t RK_GRID_TILE_COUNT = 360 / RK_GRID_TILE_DEGREES * (180 / RK_GRID_TILE_DEGREES);

/* The size in bytes of one decompressed tile. */
#define RK_GRID_TILE_SIZE(nodes_per_degree, channel_count)                                                   \
    ((RK_GRID_TILE_DEGREES * (nodes_per_degree) + 1) * (RK_GRID_TILE_DEGREES * (nodes_per_degree) + 1) *     \
     (channel_count))

typedef struct {
    const unsigned char *file;
    size_t nodes_per_degree, channel_count;
    /* Zeroed static storage for RK_GRID_TILE_COUNT tiles. Pages that are never used cost no memory. */
    int8_t *values;
    atomic_bool *is_loaded;
} rk_tiled_grid;

/* The four nodes around a point: north-west, north-east, south-west and south-east. */
typedef struct {
    const int8_t *channels[4];
    float weights[4]; /* for bilinear interpolation; they sum to 1 */
} rk_grid_corners;

/* A point outside the globe is clamped to it. */
rk_grid_corners rk_tiled_grid_find_corners(const rk_tiled_grid *grid, rk_point point);
