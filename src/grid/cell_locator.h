/* Finds the cells of many points. The results equal those of rk_cell_from_point, but a cache reduces the
 * calls to it to about one per distinct cell. */
#pragma once

#include "grid/cell.h"

typedef struct rk_cell_locator rk_cell_locator;

/* `resolution` is at least RK_TILE_DEPTH. The caller releases *out with free. */
rk_status rk_cell_locator_new(rk_context *ctx, int resolution, rk_cell_locator **out);

/* Fills cells[i] with the cell of points[i], for `count` points. Thread-safe. */
void rk_cell_locator_find_cells(rk_cell_locator *locator, const rk_point *points, size_t count,
                                rk_cell *cells);
