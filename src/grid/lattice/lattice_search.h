/* H3 projects a point onto the nearest face of an icosahedron, and takes the nearest node of a triangular
 * lattice there. Most of its time goes to trigonometry and to converting that node to an index; this file
 * finds the node without either. Private to src/grid. */
#pragma once

#include "grid/sphere.h"

/* A node key packs a face, a column and a row. Each coordinate has RK_NODE_AXIS_BITS bits, and is
 * RK_NODE_ORIGIN at the center of the face. */
constexpr int RK_NODE_AXIS_BITS = 14;
constexpr int RK_NODE_ORIGIN = 1 << (RK_NODE_AXIS_BITS - 1);

/* Fills node_keys[i] with the key of the node nearest to points[i], for `count` points. The key is 0 if the
 * point is invalid, or so close to a cell boundary that H3's rounding must decide. Thread-safe. */
void rk_find_node_keys(const rk_point *points, size_t count, int resolution, uint64_t *node_keys);
