/* The environment of virtual species: land cells with a synthetic climate and a sampling effort. */
#pragma once

#include "base/random.h"
#include "grid/cell_set.h"

constexpr int RK_WORLD_RESOLUTION = 5;
constexpr size_t RK_WORLD_FIELD_COUNT = 12;

typedef struct {
    float x, y, z; /* of the center, in km from the center of the Earth */
    float effort;  /* relative sampling effort */
    /* Smooth climate variables of unit variance, in order of decreasing wavelength. */
    float fields[RK_WORLD_FIELD_COUNT];
    rk_cell cell;
} rk_world_cell;

/* The bounds of each field over the land cells of a tile. */
typedef struct {
    float min[RK_WORLD_FIELD_COUNT], max[RK_WORLD_FIELD_COUNT];
} rk_field_bounds;

/* The tile_ arrays are indexed like land.tiles. */
typedef struct {
    rk_cell_set land;
    rk_cap *tile_caps;
    rk_field_bounds *tile_bounds;
    size_t *tile_offsets; /* tile t has the cells in [tile_offsets[t], tile_offsets[t + 1]) */
    rk_world_cell *cells;
    size_t cell_count;
} rk_world;

/* Fills a zeroed `world`, which the caller frees even on failure. */
rk_status rk_world_generate(rk_context *ctx, size_t seed, rk_world *world);
void rk_world_free(rk_world *world);
