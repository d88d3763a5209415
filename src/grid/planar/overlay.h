/* Intersection and union of polygons, in a time that depends on the result and not on the indexed operand. */
#pragma once

#include "grid/planar/edge_index.h"

typedef enum { RK_OVERLAY_INTERSECTION, RK_OVERLAY_UNION } rk_overlay_operation;

/* Replaces `shape` with the result of `operation` on it and the area of `operand`. Before and after, `shape`
 * is valid, has counterclockwise shells and clockwise holes, and no rings that touch. The operands must be in
 * general position: give `operand` an offset that no index which contributed edges to `shape` had.
 * The caller frees `shape`, even on failure. */
rk_status rk_shape_overlay(rk_context *ctx, rk_shape *shape, rk_overlay_operation operation,
                           const rk_edge_index *operand);
