#include "grid/convex_area.h"

#include "base/memory.h"
#include "data/shape.h"

#include <geodesic.h>

constexpr double EQUATORIAL_RADIUS_KM = 6378.137;
constexpr double FLATTENING = 1 / 298.257223563;
/* A cap whose angular radius has a smaller cosine counts as a hemisphere. */
constexpr double MIN_COSINE = 1e-7;
constexpr double COSINE_TOLERANCE = 1e-9;
constexpr int MAX_SUPPORT_POINTS = 3;
constexpr int MAX_ITERATIONS = 100;

static double get_authalic_sine(double latitude) {
    return rk_compute_zone_area_km2(latitude) / rk_compute_zone_area_km2(90);
}

rk_vector rk_point_to_authalic_vector(rk_point point) {
    double sine = get_authalic_sine(point.latitude), parallel_radius = sqrt(1 - sine * sine);
    double longitude = point.longitude * RK_RADIANS_PER_DEGREE;
    return (rk_vector){parallel_radius * cos(longitude), parallel_radius * sin(longitude), sine};
}

/* A cap of the unit sphere, defined by the support points on its boundary. `cosine` is of its radius. */
typedef struct {
    rk_vector center, support[MAX_SUPPORT_POINTS];
    size_t support_count;
    double cosine;
} enclosing_cap;

/* Centers `candidate` on its support points, of which support[0] is new, and enlarges it to contain the
 * support points of `previous`. It replaces *best if it is smaller. */
static void evaluate_candidate_cap(const enclosing_cap *previous, enclosing_cap candidate,
                                   enclosing_cap *best) {
    const rk_vector *support = candidate.support;
    rk_vector axis = candidate.support_count == 2
                         ? rk_vector_add_scaled(support[0], 1, support[1])
                         : rk_vector_cross(rk_vector_add_scaled(support[1], -1, support[0]),
                                           rk_vector_add_scaled(support[2], -1, support[0]));
    candidate.center =
        rk_vector_normalize(rk_vector_dot(axis, support[0]) < 0 ? rk_vector_scale(-1, axis) : axis);
    candidate.cosine = rk_vector_dot(candidate.center, support[0]);
    for (size_t i = 0; i < previous->support_count; i++)
        candidate.cosine = RK_MIN(candidate.cosine, rk_vector_dot(candidate.center, previous->support[i]));
    if (candidate.cosine > best->cosine)
        *best = candidate;
}

/* Repeatedly enlarges the cap to include the furthest direction, which converges in a few iterations. */
bool rk_find_enclosing_cap_center(const rk_vector *directions, size_t count, rk_vector *center) {
    enclosing_cap current = {
        .center = directions[0], .support = {directions[0]}, .support_count = 1, .cosine = 1};
    for (size_t iteration = 0;; iteration++) {
        size_t furthest = 0;
        double min_cosine = 2;
        for (size_t i = 0; i < count; i++) {
            double cosine = rk_vector_dot(current.center, directions[i]);
            furthest = cosine < min_cosine ? i : furthest;
            min_cosine = RK_MIN(min_cosine, cosine);
        }
        *center = current.center;
        if (min_cosine > current.cosine - COSINE_TOLERANCE || iteration == MAX_ITERATIONS)
            return min_cosine > MIN_COSINE;
        enclosing_cap best = {.cosine = -1};
        for (size_t a = 0; a < current.support_count; a++)
            for (size_t b = a; b < current.support_count; b++)
                evaluate_candidate_cap(
                    &current,
                    (enclosing_cap){.support = {directions[furthest], current.support[a], current.support[b]},
                                    .support_count = a == b ? 2 : 3},
                    &best);
        if (best.cosine < MIN_COSINE)
            return false;
        current = best;
    }
}

/* A point in the gnomonic projection, where great circles are straight lines. */
typedef struct {
    double x, y;
} planar_point;

/* Returns twice the signed area of the triangle, which is positive if `c` is left of the line from `a` to
 * `b`. */
static double compute_cross_product(planar_point a, planar_point b, planar_point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Accumulates the hull as a polygon on the ellipsoid. Great circles in place of its geodesics would misstate
 * the area of a long, thin hull by up to 2%. */
typedef struct {
    rk_vector center, east, north;
    struct geod_geodesic ellipsoid;
    struct geod_polygon polygon;
} hull_builder;

static void add_hull_vertex(hull_builder *builder, planar_point vertex) {
    rk_vector direction = rk_vector_add_scaled(rk_vector_add_scaled(builder->center, vertex.x, builder->east),
                                               vertex.y, builder->north);
    rk_point authalic = rk_point_from_vector(direction), point = authalic;
    /* Converts authalic to geodetic latitude by fixed-point iteration, which gains over two digits each
     * time. */
    for (int iteration = 0; iteration < 3; iteration++) {
        point.latitude += authalic.latitude - asin(get_authalic_sine(point.latitude)) / RK_RADIANS_PER_DEGREE;
        point.latitude = RK_CLAMP(point.latitude, -90, 90);
    }
    geod_polygon_addpoint(&builder->ellipsoid, &builder->polygon, point.latitude, point.longitude);
}

/* Quickhull: adds, in order, the hull vertices left of the line from `a` to `b`. Moves the `points` on that
 * side to the front, and returns their count. */
static size_t add_left_hull_vertices(hull_builder *builder, planar_point a, planar_point b,
                                     planar_point *points, size_t count) {
    planar_point apex = a;
    double max_height = 0;
    size_t left_count = 0;
    for (size_t i = 0; i < count; i++) {
        planar_point point = points[i];
        double height = compute_cross_product(a, b, point);
        if (height <= 0 || (point.x == b.x && point.y == b.y))
            continue;
        apex = height > max_height ? point : apex;
        max_height = RK_MAX(max_height, height);
        points[i] = points[left_count];
        points[left_count++] = point;
    }
    if (!left_count)
        return 0;
    size_t first_count = add_left_hull_vertices(builder, a, apex, points, left_count);
    add_hull_vertex(builder, apex);
    add_left_hull_vertices(builder, apex, b, points + first_count, left_count - first_count);
    return left_count;
}

rk_status rk_compute_convex_area_km2(rk_context *ctx, const rk_vector *directions, size_t count,
                                     double *out) {
    hull_builder builder;
    *out = count ? NAN : 0;
    if (!count || !rk_find_enclosing_cap_center(directions, count, &builder.center))
        return RK_OK;
    RK_AUTO_FREE planar_point *points = nullptr;
    planar_point westernmost = {INFINITY, 0}, easternmost = {-INFINITY, 0};
    RK_TRY(RK_NEW(points, count));
    rk_get_tangent_basis(rk_project_to_surface(builder.center), &builder.east, &builder.north);
    for (size_t i = 0; i < count; i++) {
        double scale = 1 / rk_vector_dot(directions[i], builder.center);
        points[i] = (planar_point){scale * rk_vector_dot(directions[i], builder.east),
                                   scale * rk_vector_dot(directions[i], builder.north)};
        westernmost = points[i].x < westernmost.x ? points[i] : westernmost;
        easternmost = points[i].x > easternmost.x ? points[i] : easternmost;
    }
    geod_init(&builder.ellipsoid, EQUATORIAL_RADIUS_KM, FLATTENING);
    geod_polygon_init(&builder.polygon, false);
    add_hull_vertex(&builder, westernmost);
    size_t upper_count = add_left_hull_vertices(&builder, westernmost, easternmost, points, count);
    add_hull_vertex(&builder, easternmost);
    add_left_hull_vertices(&builder, easternmost, westernmost, points + upper_count, count - upper_count);
    geod_polygon_compute(&builder.ellipsoid, &builder.polygon, false, true, out, nullptr);
    *out = fabs(*out);
    return RK_OK;
}
