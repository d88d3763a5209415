#include "grid/outline.h"

#include "base/memory.h"
#include "grid/boundary.h"
#include "grid/planar/antimeridian.h"

typedef struct {
    int resolution;
    rk_shape rings;
} ring_collector;

static void ring_collector_free(ring_collector *collector) {
    rk_shape_free(&collector->rings);
}

static rk_status add_cell_ring(rk_context *ctx, void *user, const rk_boundary_edge *edges, size_t count) {
    ring_collector *collector = user;
    RK_AUTO_FREE rk_point *points = nullptr;
    size_t point_count = 0;
    RK_TRY(RK_NEW(points, count * RK_MAX_EDGE_POINTS));
    for (size_t i = 0; i < count; i++)
        point_count += rk_cell_get_edge_points(edges[i].inside, collector->resolution, edges[i].edge,
                                               points + point_count);
    return rk_shape_add_ring(ctx, &collector->rings, points, point_count, false);
}

rk_status rk_cell_set_to_shape(rk_context *ctx, const rk_cell_set *set, rk_shape *out) {
    RK_AUTO(ring_collector) collector = {.resolution = set->resolution};
    RK_TRY(rk_cell_set_trace_boundary(ctx, set, add_cell_ring, &collector));
    return rk_split_at_antimeridian(
        ctx, &collector.rings,
        rk_cell_set_contains(set, rk_cell_from_point((rk_point){0, 90}, set->resolution)), out);
}
