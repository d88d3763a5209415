/* Tests the hull and buffer kinds against analytic areas on the sphere. */
#include "support/command_fixtures.h"

static const char RANGES_PATH[] = "out/ranges.gpkg";

static void run_map(const char *options) {
    run_ok("rangekit map records.csv --mask none --trust-coordinates -o out --force %s", options);
}

static void assert_area(const char *species, double expected_km2, double relative_tolerance) {
    double area = read_range_area_km2(RANGES_PATH, species);
    assert_near(area, expected_km2, relative_tolerance * expected_km2);
    assert_near(read_table_number("out/species.csv", species, "area_km2"), area, 1e-3 * area);
}

/* Returns a spherical triangle's area, by Van Oosterom and Strackee's formula. */
static double compute_triangle_km2(rk_point p, rk_point q, rk_point r) {
    rk_vector a = rk_vector_from_point(p), b = rk_vector_from_point(q), c = rk_vector_from_point(r);
    double radius = RK_EARTH_RADIUS_KM,
           dots = rk_vector_dot(a, b) + rk_vector_dot(b, c) + rk_vector_dot(c, a);
    return 2 * radius * radius *
           atan2(fabs(rk_vector_dot(a, rk_vector_cross(b, c))), radius * (radius * radius + dots));
}

TEST(convex_hull_area_is_correct_at_the_antimeridian_and_poles) {
    ADD_RECORDS("records.csv", "Plain", {10, 5}, {30, 5}, {20, 25}, {20, 10}, {19, 12});
    ADD_RECORDS("records.csv", "Antimeridian", {170, -10}, {-170, -10}, {-175, 10});
    ADD_RECORDS("records.csv", "North", {10, 80}, {130, 80}, {-110, 80});
    ADD_RECORDS("records.csv", "South", {60, -75}, {180, -80}, {-60, -70});
    run_map("--model hull");
    assert_area("Plain", compute_triangle_km2((rk_point){10, 5}, (rk_point){30, 5}, (rk_point){20, 25}),
                0.01);
    assert_area("Antimeridian",
                compute_triangle_km2((rk_point){170, -10}, (rk_point){-170, -10}, (rk_point){-175, 10}),
                0.01);
    assert_area("North", compute_triangle_km2((rk_point){10, 80}, (rk_point){130, 80}, (rk_point){-110, 80}),
                0.02);
    assert_area("South",
                compute_triangle_km2((rk_point){60, -75}, (rk_point){180, -80}, (rk_point){-60, -70}), 0.02);
    assert_true(range_contains(RANGES_PATH, "Antimeridian", (rk_point){179.9, -5}) &&
                range_contains(RANGES_PATH, "Antimeridian", (rk_point){-179.9, -5}));
    assert_false(range_contains(RANGES_PATH, "Antimeridian", (rk_point){0, -5}));
    assert_true(range_contains(RANGES_PATH, "North", (rk_point){-179, 89.9}) &&
                range_contains(RANGES_PATH, "South", (rk_point){1, -89.9}));
}

TEST(hull_handles_records_that_span_a_hemisphere_or_more) {
    ADD_RECORDS("records.csv", "Vast", {0, 10}, {120, 10}, {-120, 10});
    add_random_records("records.csv", "Belt", (rk_box){-180, -20, 180, 20}, 300);
    run_map("--model hull --resolution 3");
    assert_area("Vast", compute_triangle_km2((rk_point){0, 10}, (rk_point){120, 10}, (rk_point){-120, 10}),
                0.01);
    assert_true(read_range_area_km2(RANGES_PATH, "Belt") > 510e6 * sin(17 * RK_RADIANS_PER_DEGREE));
    assert_true(range_contains(RANGES_PATH, "Belt", (rk_point){179, 0}) &&
                range_contains(RANGES_PATH, "Belt", (rk_point){0, 0}));
    assert_false(range_contains(RANGES_PATH, "Belt", (rk_point){0, 70}) ||
                 range_contains(RANGES_PATH, "Belt", (rk_point){0, -70}));
}

TEST(alpha_hull_separates_disjunct_populations) {
    add_random_records("records.csv", "Split", (rk_box){20, 0, 23, 3}, 150);
    add_random_records("records.csv", "Split", (rk_box){30, 0, 33, 3}, 151);
    run_map("--model hull");
    assert_true(range_contains(RANGES_PATH, "Split", (rk_point){26.5, 1.5}));
    run_map("--model hull --alpha 2");
    assert_false(range_contains(RANGES_PATH, "Split", (rk_point){26.5, 1.5}));
    assert_area("Split", 2 * 9 * 12308 * 0.9, 0.1);
}

TEST(hull_of_one_or_two_points_is_their_cells) {
    ADD_RECORDS("records.csv", "One", {20, 1});
    ADD_RECORDS("records.csv", "Same", {20, 1}, {20.00001, 1}, {20.00002, 1}, {20.00003, 1}, {20.00004, 1});
    ADD_RECORDS("records.csv", "Two", {20, 1}, {21, 1});
    run_map("--model hull");
    assert_area("One", 36, 0.25);
    assert_area("Same", 36, 0.25);
    assert_area("Two", 72, 0.25);
    assert_contains(read_table_text("out/species.csv", "One", "status"), "few records");
    assert_contains(read_table_text("out/species.csv", "Same", "status"), "one place");
}

/* The centers of a center child and two opposite siblings are on one great circle. */
TEST(hull_of_collinear_cells_is_one_polygon) {
    rk_random random = {9};
    char name[16];
    for (int s = 0; s < 60; s++) {
        rk_cell center = rk_cell_from_point(rk_sample_point(&random), 5) * 7;
        snprintf(name, sizeof name, "Line %d", s);
        ADD_RECORDS("records.csv", name, rk_cell_get_center(center + 1 + s % 3, 6),
                    rk_cell_get_center(center, 6), rk_cell_get_center(center + 6 - s % 3, 6));
    }
    run_map("--model hull");
    for (int s = 0; s < 60; s++) {
        snprintf(name, sizeof name, "Line %d", s);
        assert_near(read_table_number("out/species.csv", name, "polygons"), 1, 0);
    }
}

TEST(hull_contains_every_record) {
    char name[16];
    for (int s = 0; s < 200; s++) {
        snprintf(name, sizeof name, "Pair %d", s);
        add_random_records("records.csv", name, (rk_box){-180, -80, 180, 80}, 2);
    }
    run_map("--model hull");
    assert_string_equal(run_ok("cut -d, -f7 out/species.csv | sort -u").out, "0\nomission\n");
}

TEST(buffer_area_is_correct_at_the_antimeridian_and_poles) {
    ADD_RECORDS("records.csv", "Apart", {20, 1}, {40, 1});
    ADD_RECORDS("records.csv", "Overlapping", {20, 0}, {20 + 300 / RK_KM_PER_DEGREE, 0});
    ADD_RECORDS("records.csv", "Antimeridian", {180, 40});
    ADD_RECORDS("records.csv", "Pole", {0, 89.5});
    run_map("--model buffer --buffer-km 300");
    double disk_km2 = M_PI * 300 * 300;
    assert_area("Apart", 2 * disk_km2, 0.015);
    assert_area("Overlapping", 300 * 300 * (4 * M_PI / 3 + sqrt(3) / 2), 0.015);
    assert_area("Antimeridian", disk_km2, 0.015);
    assert_area("Pole", disk_km2, 0.015);
}

TEST(default_buffer_radius_follows_record_spacing_up_to_500_km) {
    ADD_RECORDS("records.csv", "Row", {20, 0}, {21, 0}, {22, 0}, {23, 0});
    ADD_RECORDS("records.csv", "Far", {20, 1}, {-100, 40});
    run_map("--model buffer");
    assert_true(range_contains(RANGES_PATH, "Row", (rk_point){21, 1.35}));
    assert_false(range_contains(RANGES_PATH, "Row", (rk_point){21, 1.7}));
    assert_area("Far", 2 * M_PI * 500 * 500, 0.015);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(convex_hull_area_is_correct_at_the_antimeridian_and_poles),
        SCRATCH_TEST(hull_handles_records_that_span_a_hemisphere_or_more),
        SCRATCH_TEST(alpha_hull_separates_disjunct_populations),
        SCRATCH_TEST(hull_of_one_or_two_points_is_their_cells),
        SCRATCH_TEST(hull_of_collinear_cells_is_one_polygon),
        SCRATCH_TEST(hull_contains_every_record),
        SCRATCH_TEST(buffer_area_is_correct_at_the_antimeridian_and_poles),
        SCRATCH_TEST(default_buffer_radius_follows_record_spacing_up_to_500_km),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
