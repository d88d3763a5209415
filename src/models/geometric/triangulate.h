/* Convex hulls and alpha hulls on the sphere, as sets of triangles. */
#pragma once

#include "grid/cell.h"

/* Appends to `corners`, which must be empty, three indexes into positions[count] for each triangle.
 *
 * If `alpha` is NaN, the triangles cover the convex hull (minimum convex polygon). Otherwise they are the
 * Delaunay triangles with no edge longer than `alpha` times the mean: the alpha hull of Burgman and Fox
 * (2003). Positions that no hemisphere contains have no convex hull, and get the Delaunay triangles with no
 * edge longer than a quarter circle. */
rk_status rk_triangulate(rk_context *ctx, const rk_vector *positions, size_t count, double alpha,
                         rk_cell_list *corners);
