#include "grid/sphere.h"

#include "base/memory.h"
#include "base/statistics.h"

void rk_get_tangent_basis(rk_vector position, rk_vector *east, rk_vector *north) {
    double parallel_radius = sqrt(position.x * position.x + position.y * position.y);
    *east = parallel_radius > 0 ? (rk_vector){-position.y / parallel_radius, position.x / parallel_radius, 0}
                                : (rk_vector){0, 1, 0};
    *north = rk_vector_scale(1 / RK_EARTH_RADIUS_KM, rk_vector_cross(position, *east));
}

rk_cap rk_cap_from_vectors(const rk_vector *positions, size_t count) {
    rk_vector sum = {};
    for (size_t i = 0; i < count; i++)
        sum = rk_vector_add_scaled(sum, 1, positions[i]);
    rk_vector center = rk_project_to_surface(sum);
    double max_squared_km2 = 0;
    for (size_t i = 0; i < count; i++)
        max_squared_km2 = RK_MAX(max_squared_km2, rk_get_squared_chord_km2(center, positions[i]));
    /* The margin of 0.01 km absorbs rounding error. */
    return (rk_cap){center, sqrt(max_squared_km2) + 0.01};
}

rk_box rk_cap_get_bounding_box(rk_cap cap) {
    rk_point center = rk_point_from_vector(cap.center);
    double angle = 2 * asin(RK_MIN(cap.radius_km / (2 * RK_EARTH_RADIUS_KM), 1));
    double radius_degrees = angle / RK_RADIANS_PER_DEGREE;
    rk_box box = {-180, RK_MAX(center.latitude - radius_degrees, -90), 180,
                  RK_MIN(center.latitude + radius_degrees, 90)};
    if (box.south == -90 || box.north == 90)
        return box;
    double half_width =
        asin(sin(angle) / cos(center.latitude * RK_RADIANS_PER_DEGREE)) / RK_RADIANS_PER_DEGREE;
    if (fabs(center.longitude) + half_width <= 180) {
        box.west = center.longitude - half_width;
        box.east = center.longitude + half_width;
    }
    return box;
}

rk_point rk_sample_point(rk_random *random) {
    double longitude = rk_random_between(random, -180, 180);
    return (rk_point){longitude, asin(rk_random_between(random, -1, 1)) / RK_RADIANS_PER_DEGREE};
}

void rk_sample_points_in_box(rk_random *random, rk_box box, size_t count, rk_point *out) {
    double min_sine = sin(box.south * RK_RADIANS_PER_DEGREE),
           max_sine = sin(box.north * RK_RADIANS_PER_DEGREE);
    for (size_t i = 0; i < count; i++) {
        out[i].longitude = rk_random_between(random, box.west, box.east);
        out[i].latitude = asin(rk_random_between(random, min_sine, max_sine)) / RK_RADIANS_PER_DEGREE;
    }
}

rk_vector rk_sample_direction(rk_random *random, double length) {
    rk_point point = rk_sample_point(random);
    return rk_vector_scale(length / RK_EARTH_RADIUS_KM, rk_vector_from_point(point));
}

static float sort_and_get_quantile(float *values, size_t count, double fraction) {
    rk_sort_floats(values, count);
    return rk_compute_quantile(values, count, fraction);
}

double rk_compute_robust_radius_km(const rk_vector *positions, size_t count, size_t stride_bytes) {
    constexpr int MAX_SAMPLE_SIZE = 1024;
    rk_vector sample[MAX_SAMPLE_SIZE];
    float components[3][MAX_SAMPLE_SIZE], distances[MAX_SAMPLE_SIZE];
    size_t sample_size = RK_MIN(count, MAX_SAMPLE_SIZE);
    for (size_t i = 0; i < sample_size; i++) {
        sample[i] = *(const rk_vector *)((const char *)positions + i * count / sample_size * stride_bytes);
        components[0][i] = (float)sample[i].x, components[1][i] = (float)sample[i].y,
        components[2][i] = (float)sample[i].z;
    }
    rk_vector median = {sort_and_get_quantile(components[0], sample_size, 0.5),
                        sort_and_get_quantile(components[1], sample_size, 0.5),
                        sort_and_get_quantile(components[2], sample_size, 0.5)};
    for (size_t i = 0; i < sample_size; i++)
        distances[i] = (float)rk_get_chord_km(sample[i], median);
    return sort_and_get_quantile(distances, sample_size, 0.8);
}
