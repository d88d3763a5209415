/* Spherical geometry on vectors from the Earth's center, in km. Distances are chord lengths, which have the
 * same order as great-circle distances and are within 1% of them up to 3,000 km. */
#pragma once

#include "base/random.h"
#include "data/point.h"

#include <math.h>

constexpr double RK_EARTH_RADIUS_KM = 6371.0072;
/* The chord of a 90-degree arc. */
constexpr double RK_QUARTER_CIRCLE_KM = RK_EARTH_RADIUS_KM * M_SQRT2;
constexpr double RK_RADIANS_PER_DEGREE = M_PI / 180;
constexpr double RK_KM_PER_DEGREE = RK_EARTH_RADIUS_KM * RK_RADIANS_PER_DEGREE;

typedef struct {
    double x, y, z;
} rk_vector;

/* A spherical cap: the surface within the chord distance `radius_km` of the surface point `center`. */
typedef struct {
    rk_vector center;
    double radius_km;
} rk_cap;

static inline rk_vector rk_vector_from_point(rk_point point) {
    double longitude = point.longitude * RK_RADIANS_PER_DEGREE,
           latitude = point.latitude * RK_RADIANS_PER_DEGREE;
    double parallel_radius = RK_EARTH_RADIUS_KM * cos(latitude);
    return (rk_vector){parallel_radius * cos(longitude), parallel_radius * sin(longitude),
                       RK_EARTH_RADIUS_KM * sin(latitude)};
}

/* `v` may have any length. */
static inline rk_point rk_point_from_vector(rk_vector v) {
    return (rk_point){atan2(v.y, v.x) / RK_RADIANS_PER_DEGREE,
                      atan2(v.z, sqrt(v.x * v.x + v.y * v.y)) / RK_RADIANS_PER_DEGREE};
}

/* Returns a + scale * b. */
static inline rk_vector rk_vector_add_scaled(rk_vector a, double scale, rk_vector b) {
    return (rk_vector){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline rk_vector rk_vector_scale(double scale, rk_vector v) {
    return rk_vector_add_scaled((rk_vector){}, scale, v);
}

static inline double rk_vector_dot(rk_vector a, rk_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline rk_vector rk_vector_cross(rk_vector a, rk_vector b) {
    return (rk_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double rk_get_squared_chord_km2(rk_vector a, rk_vector b) {
    rk_vector difference = rk_vector_add_scaled(a, -1, b);
    return rk_vector_dot(difference, difference);
}

static inline double rk_get_chord_km(rk_vector a, rk_vector b) {
    return sqrt(rk_get_squared_chord_km2(a, b));
}

/* Returns the surface point in the direction of `v`, or the north pole if `v` is zero. */
static inline rk_vector rk_project_to_surface(rk_vector v) {
    double length = sqrt(rk_vector_dot(v, v));
    return length > 0 ? rk_vector_scale(RK_EARTH_RADIUS_KM / length, v)
                      : (rk_vector){0, 0, RK_EARTH_RADIUS_KM};
}

/* Returns the unit vector in the direction of `v`, or of the north pole if `v` is zero. */
static inline rk_vector rk_vector_normalize(rk_vector v) {
    return rk_vector_scale(1 / RK_EARTH_RADIUS_KM, rk_project_to_surface(v));
}

/* Sets *east and *north to the unit tangent vectors at the surface point `position`. */
void rk_get_tangent_basis(rk_vector position, rk_vector *east, rk_vector *north);

/* Returns a cap, not necessarily the smallest, that contains `count` (at least 1) surface points. */
rk_cap rk_cap_from_vectors(const rk_vector *positions, size_t count);

/* Returns a box that contains `cap`. It spans all longitudes if `cap` crosses the antimeridian or contains a
 * pole. */
rk_box rk_cap_get_bounding_box(rk_cap cap);

/* Returns a point that is uniformly distributed over the sphere. */
rk_point rk_sample_point(rk_random *random);
/* Fills `out` with `count` points that are uniformly distributed by area in `box`. */
void rk_sample_points_in_box(rk_random *random, rk_box box, size_t count, rk_point *out);
/* Returns a vector of the given `length` with a uniformly distributed direction. */
rk_vector rk_sample_direction(rk_random *random, double length);

/* Returns the 80th percentile of the distances of `count` surface points from their componentwise median,
 * which a few outliers do not affect. The points are `stride_bytes` apart. At most 1,024 are sampled. */
double rk_compute_robust_radius_km(const rk_vector *positions, size_t count, size_t stride_bytes);
