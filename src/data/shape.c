#include "data/shape.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

rk_status rk_shape_add_ring(rk_context *ctx, rk_shape *shape, const rk_point *points, size_t count,
                            bool is_hole) {
    if (count < 3)
        return RK_OK;
    RK_TRY(RK_RESERVE(shape->points, shape->point_capacity, shape->point_count + count + 1));
    RK_TRY(RK_RESERVE(shape->rings, shape->ring_capacity, shape->ring_count + 1));
    rk_point *copy = memcpy(shape->points + shape->point_count, points, count * sizeof *points);
    if (copy[0].longitude != copy[count - 1].longitude || copy[0].latitude != copy[count - 1].latitude)
        copy[count++] = copy[0];
    shape->rings[shape->ring_count++] = (rk_ring){shape->point_count, count, is_hole};
    shape->point_count += count;
    return RK_OK;
}

void rk_shape_free(rk_shape *shape) {
    free(shape->points);
    free(shape->rings);
    *shape = (rk_shape){};
}

rk_box rk_compute_bounding_box(const rk_point *points, size_t count) {
    rk_box box = RK_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        box.west = RK_MIN(box.west, points[i].longitude);
        box.east = RK_MAX(box.east, points[i].longitude);
        box.south = RK_MIN(box.south, points[i].latitude);
        box.north = RK_MAX(box.north, points[i].latitude);
    }
    return box;
}

size_t rk_shape_count_polygons(const rk_shape *shape) {
    size_t count = 0;
    for (size_t i = 0; i < shape->ring_count; i++)
        count += !shape->rings[i].is_hole;
    return count;
}

/* Evaluates the power series in t = e² sin²(latitude), where e is the eccentricity. */
double rk_compute_zone_area_km2(double latitude) {
    constexpr double polar_radius_km = 6356.752314245;
    constexpr double eccentricity_squared = 0.00669437999014;
    double sine = sin(latitude * M_PI / 180), t = eccentricity_squared * sine * sine;
    return polar_radius_km * polar_radius_km * sine * (1 + t * (2.0 / 3 + t * (3.0 / 5 + t * 4.0 / 7)));
}

double rk_compute_ring_area_km2(const rk_point *points, size_t count) {
    double sum = 0, previous_zone_area = rk_compute_zone_area_km2(points[0].latitude);
    for (size_t i = 1; i < count; i++) {
        double zone_area = rk_compute_zone_area_km2(points[i].latitude);
        sum += (points[i - 1].longitude - points[i].longitude) * (previous_zone_area + zone_area);
        previous_zone_area = zone_area;
    }
    return sum * M_PI / 360;
}

double rk_shape_compute_area_km2(const rk_shape *shape) {
    double total = 0;
    for (size_t i = 0; i < shape->ring_count; i++) {
        const rk_ring *ring = &shape->rings[i];
        double area = fabs(rk_compute_ring_area_km2(shape->points + ring->first_point, ring->point_count));
        total += ring->is_hole ? -area : area;
    }
    return total;
}

bool rk_shape_ring_contains(const rk_shape *shape, size_t ring, rk_point point) {
    const rk_point *points = shape->points + shape->rings[ring].first_point;
    bool is_inside = false;
    for (size_t i = 1; i < shape->rings[ring].point_count; i++)
        if ((points[i - 1].latitude > point.latitude) != (points[i].latitude > point.latitude)) {
            double fraction =
                (point.latitude - points[i - 1].latitude) / (points[i].latitude - points[i - 1].latitude);
            is_inside ^= point.longitude <
                         points[i - 1].longitude + fraction * (points[i].longitude - points[i - 1].longitude);
        }
    return is_inside;
}

double rk_compute_planar_ring_area(const rk_point *points, size_t count) {
    double sum = 0;
    for (size_t i = 2; i < count; i++)
        sum += (points[i - 1].longitude - points[0].longitude) * (points[i].latitude - points[0].latitude) -
               (points[i].longitude - points[0].longitude) * (points[i - 1].latitude - points[0].latitude);
    return sum / 2;
}

rk_status rk_shape_append(rk_context *ctx, rk_shape *shape, const rk_shape *source) {
    for (size_t i = 0; i < source->ring_count; i++) {
        rk_ring ring = source->rings[i];
        RK_TRY(
            rk_shape_add_ring(ctx, shape, source->points + ring.first_point, ring.point_count, ring.is_hole));
    }
    return RK_OK;
}

rk_shape rk_shape_get_polygon(const rk_shape *shape, size_t shell) {
    size_t end = shell + 1;
    while (end < shape->ring_count && shape->rings[end].is_hole)
        end++;
    return (rk_shape){.points = shape->points, .rings = shape->rings + shell, .ring_count = end - shell};
}
