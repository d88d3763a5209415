#include "grid/planar/ring_nesting.h"

#include "base/memory.h"

typedef struct {
    size_t ring, shell; /* `shell` is the index of the enclosing shell among the rings sorted by area */
    double area;        /* in square degrees; negative for a hole */
    rk_box box;
} measured_ring;

/* Returns the index of the smallest of `shells` (sorted by descending area) that contains `hole`, or `count`.
 * The largest shell whose box contains the hole is the default, so it needs no point-in-ring test. */
static size_t find_enclosing_shell(const rk_shape *planar_rings, const measured_ring *shells, size_t count,
                                   const measured_ring *hole) {
    rk_point point = planar_rings->points[planar_rings->rings[hole->ring].first_point];
    size_t found = count;
    for (size_t i = 0; i < count && shells[i].area > -hole->area; i++) {
        rk_box box = shells[i].box;
        if (box.west <= hole->box.west && box.east >= hole->box.east && box.south <= hole->box.south &&
            box.north >= hole->box.north &&
            (found == count || rk_shape_ring_contains(planar_rings, shells[i].ring, point)))
            found = i;
    }
    return found;
}

static int compare_by_shell_then_area(const void *a, const void *b) {
    const measured_ring *left = a, *right = b;
    if (left->shell != right->shell)
        return RK_COMPARE(left->shell, right->shell);
    return left->area != right->area ? RK_COMPARE(right->area, left->area)
                                     : RK_COMPARE(left->ring, right->ring);
}

rk_status rk_group_holes_with_shells(rk_context *ctx, const rk_shape *planar_rings, rk_shape *out) {
    RK_AUTO_FREE measured_ring *rings = nullptr;
    size_t shell_count = 0;
    RK_TRY(RK_NEW(rings, planar_rings->ring_count));
    RK_TRY(RK_RESERVE(out->points, out->point_capacity, out->point_count + planar_rings->point_count + 1));
    for (size_t i = 0; i < planar_rings->ring_count; i++) {
        const rk_point *points = planar_rings->points + planar_rings->rings[i].first_point;
        size_t count = planar_rings->rings[i].point_count;
        rings[i] = (measured_ring){.ring = i,
                                   .area = rk_compute_planar_ring_area(points, count),
                                   .box = rk_compute_bounding_box(points, count)};
        shell_count += rings[i].area > 0;
    }
    qsort(rings, planar_rings->ring_count, sizeof *rings, compare_by_shell_then_area);
    for (size_t i = 0; i < planar_rings->ring_count; i++)
        rings[i].shell =
            i < shell_count ? i : find_enclosing_shell(planar_rings, rings, shell_count, &rings[i]);
    qsort(rings, planar_rings->ring_count, sizeof *rings, compare_by_shell_then_area);
    for (size_t i = 0; i < planar_rings->ring_count && rings[i].shell < shell_count; i++) {
        rk_ring ring = planar_rings->rings[rings[i].ring];
        RK_TRY(rk_shape_add_ring(ctx, out, planar_rings->points + ring.first_point, ring.point_count,
                                 rings[i].area <= 0));
    }
    return RK_OK;
}
