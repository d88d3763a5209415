/* Tests the areas of overlap against closed forms, and against GEOS on random polygons. */
#include "support/gis_fixtures.h"

#include "base/random.h"
#include "evaluation/shape_overlap.h"
#include "io/gdal_handles.h"

#include <stdcountof.h>

/* The area of `box` on the WGS 84 ellipsoid, by the closed form for the authalic latitude. */
static double compute_box_area_km2(rk_box box) {
    const double eccentricity = 0.0818191908426215, polar_radius_km = 6356.752314245;
    double latitudes[] = {box.south, box.north}, zones[2];
    for (size_t i = 0; i < countof(zones); i++) {
        double t = eccentricity * sin(latitudes[i] * M_PI / 180);
        zones[i] = (t / (1 - t * t) + atanh(t)) / eccentricity * polar_radius_km * polar_radius_km / 2;
    }
    return (zones[1] - zones[0]) * (box.east - box.west) * M_PI / 180;
}

static void assert_overlap(const rk_shape *predicted, const rk_shape *actual, rk_overlap_sizes expected,
                           double tolerance) {
    rk_overlap_sizes sizes;
    assert_ok(rk_compute_shape_overlap(ctx, predicted, actual, &sizes));
    assert_near(sizes.predicted, expected.predicted, tolerance * expected.predicted);
    assert_near(sizes.actual, expected.actual, tolerance * expected.actual);
    assert_near(sizes.shared, expected.shared, tolerance * fmin(expected.predicted, expected.actual));
}

TEST(distant_islets_are_measured_within_the_whole_globe) {
    const rk_box globe = {-180, -90, 180, 90},
                 islets[] = {{179.999, -60, 180, -59.999}, {-30, 70, -29.998, 70.001}};
    RK_AUTO(rk_shape) predicted = {};
    RK_AUTO(rk_shape) actual = {};
    add_box(&predicted, globe, false);
    assert_overlap(&predicted, &actual, (rk_overlap_sizes){0, 510065621.7, 0}, 1e-8);
    add_box(&actual, islets[0], false);
    add_box(&actual, islets[1], false);
    double islet_km2 = compute_box_area_km2(islets[0]) + compute_box_area_km2(islets[1]);
    assert_overlap(&predicted, &actual, (rk_overlap_sizes){islet_km2, 510065621.7, islet_km2}, 1e-6);
}

TEST(holes_are_excluded_and_overlapping_polygons_count_once) {
    RK_AUTO(rk_shape) predicted = {};
    RK_AUTO(rk_shape) actual = {};
    add_box(&predicted, (rk_box){0, 40, 6, 44}, false);
    add_box(&predicted, (rk_box){1, 41, 2, 43}, true);
    add_box(&actual, (rk_box){0, 40, 3, 44}, false);
    /* Clockwise, as in a Shapefile. */
    assert_ok(rk_shape_add_ring(ctx, &actual, (rk_point[]){{2, 40}, {2, 44}, {4, 44}, {4, 40}}, 4, false));
    double column_km2 = compute_box_area_km2((rk_box){0, 40, 1, 44}),
           hole_km2 = compute_box_area_km2((rk_box){1, 41, 2, 43});
    assert_overlap(&predicted, &actual,
                   (rk_overlap_sizes){4 * column_km2 - hole_km2, 6 * column_km2 - hole_km2, 4 * column_km2},
                   1e-6);
}

/* Adds a random star-shaped polygon to `shape`, and returns it in the equal-area projection. The caller
 * destroys the result. */
static OGRGeometryH add_random_star(rk_random *random, rk_point center, double radius, size_t vertex_count,
                                    rk_shape *shape) {
    rk_point *points = allocate_test_memory(vertex_count, sizeof *points);
    OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing), polygon = OGR_G_CreateGeometry(wkbPolygon);
    for (size_t i = 0; i < vertex_count; i++) {
        double angle = 2 * M_PI * (double)i / (double)vertex_count,
               distance = radius * rk_random_between(random, 0.5, 1);
        points[i] =
            (rk_point){center.longitude + distance * cos(angle), center.latitude + distance * sin(angle)};
        OGR_G_AddPoint_2D(ring, points[i].longitude * M_PI / 180,
                          rk_compute_zone_area_km2(points[i].latitude));
    }
    assert_ok(rk_shape_add_ring(ctx, shape, points, vertex_count, false));
    OGR_G_AddGeometryDirectly(polygon, ring);
    OGR_G_CloseRings(polygon);
    return polygon;
}

TEST(random_polygons_of_any_size_agree_with_geos) {
    rk_random random = rk_random_stream(1, "", "shape overlap");
    for (size_t trial = 0; trial < 60; trial++) {
        RK_AUTO(rk_shape) predicted = {};
        RK_AUTO(rk_shape) actual = {};
        double radius = pow(10, rk_random_between(&random, -3, 1)),
               ratio = pow(10, rk_random_between(&random, -2, 0));
        rk_point center = {rk_random_between(&random, -150, 150), rk_random_between(&random, -70, 70)};
        RK_AUTO_HANDLE(OGRGeometryH) first =
            add_random_star(&random, center, radius, 5 + trial * 9, &predicted);
        center.longitude += 0.7 * radius;
        RK_AUTO_HANDLE(OGRGeometryH) second =
            add_random_star(&random, center, ratio * radius, 4 + trial % 7 * 50, &actual);
        RK_AUTO_HANDLE(OGRGeometryH) shared = OGR_G_Intersection(first, second);
        double area_km2 = OGR_G_Area(first);
        assert_overlap(&predicted, &actual,
                       (rk_overlap_sizes){OGR_G_Area(shared), area_km2, OGR_G_Area(second)}, 1e-4);
        assert_overlap(&predicted, &predicted, (rk_overlap_sizes){area_km2, area_km2, area_km2}, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(distant_islets_are_measured_within_the_whole_globe),
        SCRATCH_TEST(holes_are_excluded_and_overlapping_polygons_count_once),
        SCRATCH_TEST(random_polygons_of_any_size_agree_with_geos),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
