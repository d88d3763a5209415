#include "support/gis_fixtures.h"

#include "grid/sphere.h"

TEST(distances_are_chords) {
    rk_vector origin = rk_vector_from_point((rk_point){0, 0});
    assert_near(rk_get_chord_km(origin, rk_vector_from_point((rk_point){60, 0})), 6371.0072, 1e-6);
    assert_near(rk_get_chord_km(origin, rk_vector_from_point((rk_point){77, 90})), RK_QUARTER_CIRCLE_KM,
                1e-6);
    assert_near(rk_get_chord_km(rk_vector_from_point((rk_point){179.5, 0}),
                                rk_vector_from_point((rk_point){-179.5, 0})),
                111.19, 0.01);
}

TEST(sampled_points_are_uniform_over_the_sphere) {
    constexpr int SAMPLE_COUNT = 40000;
    rk_random random = {5};
    double tropical_count = 0, polar_count = 0, eastern_count = 0;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        rk_point point = rk_sample_point(&random),
                 round_trip = rk_point_from_vector(rk_vector_from_point(point));
        assert_near(round_trip.longitude, point.longitude, 1e-9);
        assert_near(round_trip.latitude, point.latitude, 1e-9);
        tropical_count += fabs(point.latitude) < 30;
        polar_count += point.latitude > 60;
        eastern_count += point.longitude > 90;
    }
    assert_near(tropical_count / SAMPLE_COUNT, 0.5, 0.01);
    assert_near(polar_count / SAMPLE_COUNT, (1 - sqrt(3) / 2) / 2, 0.005);
    assert_near(eastern_count / SAMPLE_COUNT, 0.25, 0.01);
}

TEST(areas_are_computed_on_the_ellipsoid) {
    RK_AUTO(rk_shape) shape = {};
    add_box(&shape, (rk_box){-180, -90, 180, 90}, false);
    assert_near(rk_shape_compute_area_km2(&shape), 510065621.7, 1);
    add_box(&shape, (rk_box){0, 0, 1, 1}, true);
    assert_near(rk_shape_compute_area_km2(&shape), 510065621.7 - 12308.5, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(distances_are_chords),
        SCRATCH_TEST(sampled_points_are_uniform_over_the_sphere),
        SCRATCH_TEST(areas_are_computed_on_the_ellipsoid),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
