/* A cache of the cell centers that the lattice cannot compute. Private to src/grid. */
#pragma once

#include "data/point.h"
#include "grid/tile.h"

/* Returns the center of `cell` exactly as H3 computes it. Thread-safe. */
rk_point rk_get_cached_h3_center(rk_cell cell, int resolution);
