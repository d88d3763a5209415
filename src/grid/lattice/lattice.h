/* H3's cells are the nodes of a triangular lattice on each face of an icosahedron, in gnomonic projection.
 * Computing points on that lattice is many times faster than calling H3 for each cell. Private to src/grid.
 */
#pragma once

#include "grid/lattice/icosahedron.h"

/* The value of `vertex` that selects a cell's center. */
constexpr int RK_CELL_CENTER = 6;
static_assert(RK_MAX_RESOLUTION <= 8, "lattice coordinates must fit in their bit fields");

/* Returns the cell that contains `point`, as H3 does. H3 is called for the first point of each tile, near
 * cell boundaries, and in tiles that may span several faces. Thread-safe. */
rk_cell rk_lattice_find_cell(rk_point point, int resolution);

/* Sets *out to a vector, of any length, to the start of the cell's edge number `vertex`, or to its center for
 * RK_CELL_CENTER. Returns false if `resolution` is below RK_TILE_DEPTH or the cell's tile may span several
 * faces. Thread-safe. */
bool rk_lattice_get_direction(rk_cell cell, int resolution, size_t vertex, rk_vector *out);
