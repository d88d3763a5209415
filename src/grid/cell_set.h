/* A set of cells of one resolution, stored as a bitset for each tile that it intersects. */
#pragma once

#include "distributed/serialization.h"
#include "grid/cell.h"

/* Initialize `resolution` and zero the other members. Queries require `tiles` to be sorted by id. */
typedef struct {
    int resolution;
    rk_tile *tiles;
    size_t tile_count, tile_capacity;
} rk_cell_set;

/* Returns the slots of the tile that are valid cells, and fills centers[slot] for each of them. */
rk_tile_bitset rk_tile_get_centers(size_t tile_id, int resolution, rk_point centers[RK_TILE_CELL_COUNT]);

/* Appends `tile`, whose id must not be in the set, unless it is empty. Call rk_cell_set_sort afterwards if
 * tiles are appended out of order. */
rk_status rk_cell_set_append_tile(rk_context *ctx, rk_cell_set *set, rk_tile tile);
void rk_cell_set_sort(rk_cell_set *set);
/* Writes or reads `set`. Reading appends to its existing tiles. */
rk_status rk_cell_set_serialize(rk_context *ctx, rk_cell_set *set, rk_serializer *serializer);
/* Adds `cell`, and keeps the tiles sorted. */
rk_status rk_cell_set_insert(rk_context *ctx, rk_cell_set *set, rk_cell cell);
/* Fills the empty set `out` with the cells and the resolution of `set`. */
rk_status rk_cell_set_copy(rk_context *ctx, const rk_cell_set *set, rk_cell_set *out);
/* Adds the cells of `other`, which have the resolution of `set`. */
rk_status rk_cell_set_unite(rk_context *ctx, rk_cell_set *set, const rk_cell_set *other);
/* Keeps only the cells of `set` that are also in `other`, which has the same resolution. */
void rk_cell_set_intersect(rk_cell_set *set, const rk_cell_set *other);
/* Releases the tiles, and leaves an empty set of the same resolution. */
void rk_cell_set_free(rk_cell_set *set);

/* Returns nullptr if the set has no tile with this `id`. */
rk_tile *rk_cell_set_find_tile(const rk_cell_set *set, size_t id);
bool rk_cell_set_contains(const rk_cell_set *set, rk_cell cell);
size_t rk_cell_set_count_cells(const rk_cell_set *set);
/* Returns the count of cells that are in both `a` and `b`, which have the same resolution. */
size_t rk_cell_set_count_intersection(const rk_cell_set *a, const rk_cell_set *b);
