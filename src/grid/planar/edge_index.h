/* The edges of valid polygons in a uniform grid, for overlays and point-in-polygon queries. */
#pragma once

#include "data/shape.h"

#include <stdint.h>

/* Where an index displaces each vertex, so that its edges are in general position to those of other shapes.
 */
typedef enum {
    RK_OFFSET_INWARD,  /* into the area */
    RK_OFFSET_OUTWARD, /* out of the area */
    RK_OFFSET_CORNERS  /* into the smaller angle, which separates rings that touch at a point */
} rk_offset_direction;

typedef struct {
    rk_offset_direction direction;
    /* The distance by which edges move. Unless it is 0, the area also extends that far beyond the
     * antimeridian and the poles. */
    double offset_degrees;
    bool is_reused; /* builds a finer grid, which suits an index that answers many queries */
} rk_edge_index_options;

/* Edge i runs from shape.points[i] to shape.points[i + 1], with the area on its left. */
typedef struct {
    rk_shape shape;
    rk_box *ring_boxes;

    rk_box box;
    double bins_per_degree;
    size_t column_count, row_count;
    uint32_t *bin_offsets, *edges; /* bin i has edges[bin_offsets[i]] to edges[bin_offsets[i + 1] - 1] */
    bool *is_bin_inside;           /* for bins without edges */
} rk_edge_index;

/* Indexes a copy of `shape`, whose polygons are valid, in any winding order, and share no more than points.
 * The caller frees the zeroed *out, even on failure. */
rk_status rk_edge_index_build(rk_context *ctx, const rk_shape *shape, rk_edge_index_options options,
                              rk_edge_index *out);
void rk_edge_index_free(rk_edge_index *index);

bool rk_edge_index_contains(const rk_edge_index *index, rk_point point);
/* Returns false only if the area and `box` are disjoint, and true only if the area meets `box` or has an edge
 * whose bounding box does. */
bool rk_edge_index_may_intersect(const rk_edge_index *index, rk_box box);

/* Returns the row of bins that is nearest to `latitude`. */
size_t rk_edge_index_get_row(const rk_edge_index *index, double latitude);
/* Sets *first and *end to the span of index->edges in the bins of `row` that `segment` (two points) passes.
 */
void rk_edge_index_find_candidates(const rk_edge_index *index, const rk_point *segment, size_t row,
                                   size_t *first, size_t *end);
