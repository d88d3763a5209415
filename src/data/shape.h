/* Multipolygons on the longitude-latitude plane, already split at the antimeridian. */
#pragma once

#include "base/context.h"
#include "data/point.h"

/* A closed ring: its last point repeats its first. */
typedef struct {
    size_t first_point, point_count; /* in rk_shape.points */
    bool is_hole;                    /* holes follow their shell */
} rk_ring;

/* A zero-initialized shape is empty. */
typedef struct {
    rk_point *points;
    rk_ring *rings;
    size_t point_count, point_capacity, ring_count, ring_capacity;
} rk_shape;

/* Appends a copy of a ring, closing it if it is open. A ring with `count` below 3 is ignored. */
rk_status rk_shape_add_ring(rk_context *ctx, rk_shape *shape, const rk_point *points, size_t count,
                            bool is_hole);
/* Appends a copy of each ring of `source`. */
rk_status rk_shape_append(rk_context *ctx, rk_shape *shape, const rk_shape *source);
void rk_shape_free(rk_shape *shape);

/* Returns a view of ring number `shell` and its holes. It borrows from `shape`, and its point_count is 0. */
rk_shape rk_shape_get_polygon(const rk_shape *shape, size_t shell);
/* Returns whether ring number `ring` encloses `point`. */
bool rk_shape_ring_contains(const rk_shape *shape, size_t ring, rk_point point);

/* Returns RK_EMPTY_BOX if `count` is 0. */
rk_box rk_compute_bounding_box(const rk_point *points, size_t count);
/* Returns the number of shells. */
size_t rk_shape_count_polygons(const rk_shape *shape);

/* Returns the area between the equator and `latitude` (degrees) on the WGS 84 ellipsoid, per radian of
 * longitude. */
double rk_compute_zone_area_km2(double latitude);
/* Returns the signed area of a closed ring on the WGS 84 ellipsoid: positive if it runs counterclockwise. */
double rk_compute_ring_area_km2(const rk_point *points, size_t count);
/* Returns the signed area of an open or closed ring in square degrees: positive if it runs counterclockwise.
 */
double rk_compute_planar_ring_area(const rk_point *points, size_t count);
/* Returns the area of the shells minus that of the holes, whatever their winding order. */
double rk_shape_compute_area_km2(const rk_shape *shape);
