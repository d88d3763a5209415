#include "ranges/fragments.h"

#include "base/memory.h"

/* A fragment is below both this area and this fraction of its shape. */
constexpr double MAX_FRAGMENT_KM2 = 50;
constexpr double MAX_FRAGMENT_FRACTION = 0.005;
/* A polygon with the area of this many cells is no overshoot. */
constexpr double MAX_OVERSHOOT_CELL_COUNT = 20;
/* How many of a shell's vertices are located on the grid. */
constexpr size_t MAX_PROBE_COUNT = 16;
/* The distance of an interior point from an edge, as a fraction of its length. */
constexpr double INTERIOR_FRACTION = 1e-5;

/* Returns the signed area of a ring at the scale of its middle latitude, which is accurate if it is small. */
static double estimate_area_km2(const rk_point *points, size_t count) {
    rk_box box = rk_compute_bounding_box(points, count);
    return rk_compute_planar_ring_area(points, count) * RK_KM_PER_DEGREE * RK_KM_PER_DEGREE *
           cos((box.south + box.north) / 2 * RK_RADIANS_PER_DEGREE);
}

double rk_get_min_fragment_km2(const rk_shape *shape) {
    double area_km2 = 0;
    for (size_t r = 0; r < shape->ring_count; r++) {
        area_km2 +=
            estimate_area_km2(shape->points + shape->rings[r].first_point, shape->rings[r].point_count);
        bool ends_polygon = r + 1 == shape->ring_count || !shape->rings[r + 1].is_hole;
        if (ends_polygon && MAX_FRAGMENT_FRACTION * area_km2 >= MAX_FRAGMENT_KM2)
            break;
    }
    return RK_CLAMP(MAX_FRAGMENT_FRACTION * area_km2, 0, MAX_FRAGMENT_KM2);
}

/* Returns a point just inside the longest edge of the counterclockwise ring `shell`. */
static rk_point find_interior_point(const rk_shape *shape, rk_ring shell) {
    const rk_point *points = shape->points + shell.first_point;
    rk_point interior = {};
    double max_length = 0;
    for (size_t i = 1; i < shell.point_count; i++) {
        double x = points[i].longitude - points[i - 1].longitude,
               y = points[i].latitude - points[i - 1].latitude;
        if (x * x + y * y > max_length) {
            max_length = x * x + y * y;
            interior = (rk_point){points[i].longitude - x / 2 - INTERIOR_FRACTION * y,
                                  points[i].latitude - y / 2 + INTERIOR_FRACTION * x};
        }
    }
    return interior;
}

/* Returns whether a probe of `shell` lies in a recorded cell or, if `accepts_cells`, in filter->cells. The
 * probes are vertices, and then the center of its bounding box. */
static bool is_supported(const rk_fragment_filter *filter, const rk_point *shell, size_t point_count,
                         rk_box box, bool accepts_cells) {
    rk_footprint footprint = filter->footprint;
    size_t stride = rk_divide_up(point_count, MAX_PROBE_COUNT);
    for (size_t i = 0; i < point_count + stride; i += stride) {
        rk_point probe =
            i < point_count ? shell[i] : (rk_point){(box.west + box.east) / 2, (box.south + box.north) / 2};
        if (accepts_cells &&
            rk_cell_set_contains(filter->cells, rk_cell_from_point(probe, filter->cells->resolution)))
            return true;
        /* A polygon that is smaller than a recorded cell needs few probes. */
        if (footprint.cell_count && (accepts_cells || i % (4 * stride) == 0 || i >= point_count) &&
            rk_cells_find(footprint.cells, footprint.cell_count,
                          rk_cell_from_point(probe, footprint.resolution)) < footprint.cell_count)
            return true;
    }
    return false;
}

/* `anchors` has a point inside each of `anchor_count` required polygons. */
static bool is_fragment(const rk_fragment_filter *filter, const rk_shape *polygon, const rk_point *anchors,
                        size_t anchor_count) {
    const rk_point *shell = polygon->points + polygon->rings->first_point;
    size_t point_count = polygon->rings->point_count;
    rk_box box = rk_compute_bounding_box(shell, point_count);
    for (size_t i = 0; i < anchor_count; i++)
        if (rk_box_intersects(box, (rk_box){anchors[i].longitude, anchors[i].latitude, anchors[i].longitude,
                                            anchors[i].latitude}) &&
            rk_shape_ring_contains(polygon, 0, anchors[i]))
            return false;
    double area_km2 = estimate_area_km2(shell, point_count);
    bool is_large_enough = area_km2 >= filter->min_area_km2;
    if (is_large_enough &&
        area_km2 > MAX_OVERSHOOT_CELL_COUNT * rk_get_mean_cell_area_km2(filter->cells->resolution))
        return false;
    return !is_supported(filter, shell, point_count, box, is_large_enough);
}

rk_status rk_remove_fragments(rk_context *ctx, rk_fragment_filter filter, rk_shape *shape) {
    RK_AUTO(rk_shape) source = RK_MOVE(*shape);
    RK_AUTO_FREE rk_point *anchors = nullptr;
    size_t anchor_count = 0, required_ring_count = filter.required ? filter.required->ring_count : 0;
    RK_TRY(RK_NEW(anchors, required_ring_count));
    RK_TRY(RK_RESERVE(shape->points, shape->point_capacity, source.point_count + 1));
    for (size_t r = 0; r < required_ring_count; r++)
        if (!filter.required->rings[r].is_hole)
            anchors[anchor_count++] = find_interior_point(filter.required, filter.required->rings[r]);
    for (size_t shell = 0; shell < source.ring_count;) {
        rk_shape polygon = rk_shape_get_polygon(&source, shell);
        if (!is_fragment(&filter, &polygon, anchors, anchor_count))
            RK_TRY(rk_shape_append(ctx, shape, &polygon));
        shell += polygon.ring_count;
    }
    return RK_OK;
}
