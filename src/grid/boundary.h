/* Traversal of the boundary of a cell set. */
#pragma once

#include "grid/cell_set.h"

/* Edge number `edge` of the cell `inside`, across which lies the cell `outside`. */
typedef struct {
    rk_cell inside, outside;
    uint8_t edge;
} rk_boundary_edge;

/* Receives the `count` edges of a ring in order, with the set on the left. They are valid during the call. */
typedef rk_status rk_ring_visitor(rk_context *ctx, void *user, const rk_boundary_edge *edges, size_t count);

/* Calls `visit` for each ring of the boundary of `set`. The rings neither touch nor cross. */
rk_status rk_cell_set_trace_boundary(rk_context *ctx, const rk_cell_set *set, rk_ring_visitor *visit,
                                     void *user);
