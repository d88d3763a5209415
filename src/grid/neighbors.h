/* Adjacency between cells. A `resolution` is at least RK_TILE_DEPTH. */
#pragma once

#include "grid/tile.h"

/* Fills neighbors[edge] with the cell across each edge, or RK_NO_CELL for the edge that a pentagon lacks. */
void rk_cell_get_neighbors(rk_cell cell, int resolution, rk_cell neighbors[RK_CELL_EDGE_COUNT]);
/* Returns the cell across one `edge`, in less time than rk_cell_get_neighbors takes. */
rk_cell rk_cell_get_neighbor(rk_cell cell, int resolution, size_t edge);

/* Returns a static array of the slot across each edge of `slot` in a hexagonal tile. A neighbor outside the
 * tile is RK_TILE_CELL_COUNT. */
const uint16_t *rk_get_neighbor_slots(int resolution, size_t slot);

/* Returns the results of rk_get_neighbor_slots for all slots, indexed by slot. */
typedef uint16_t rk_neighbor_slots[RK_CELL_EDGE_COUNT];
const rk_neighbor_slots *rk_get_neighbor_slot_table(int resolution);

/* Returns whether the center of the tile, whose cells have this `resolution`, is a pentagon. */
bool rk_tile_is_pentagonal(size_t tile_id, int resolution);

/* Sets bit `edge` of edges[slot] for the edges at which to start tracing the boundary of a cell set. Every
 * boundary ring has such an edge in some tile, because it either separates two cells of one tile, or follows
 * the entire border between two tiles. Edges that are not on the boundary may also be set. */
void rk_tile_find_boundary_edges(const rk_tile *tile, int resolution, uint8_t edges[RK_TILE_CELL_COUNT]);
