/* Properties of the default model that must hold for any calibration. */
#include "support/command_fixtures.h"
#include "support/support.h"

#include "base/random.h"
#include "grid/sphere.h"

#include <stdcountof.h>
#include <stdio.h>

static const char RECORDS_PATH[] = "records.csv", RANGES_PATH[] = "out/ranges.gpkg",
                  TABLE_PATH[] = "out/species.csv";

static void run_map(const char *options) {
    run_ok("rangekit map records.csv -o out --force --trust-coordinates %s", options);
}

static void add_cluster(const char *species, rk_point center, double sigma_km, size_t count,
                        rk_random *random) {
    rk_point *points = allocate_test_memory(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        rk_vector offset = {rk_random_normal(random), rk_random_normal(random), rk_random_normal(random)};
        points[i] =
            rk_point_from_vector(rk_vector_add_scaled(rk_vector_from_point(center), sigma_km, offset));
    }
    add_records(RECORDS_PATH, species, points, count);
}

TEST(range_fills_gaps_between_records_and_excludes_an_outlier) {
    add_random_records(RECORDS_PATH, "Alpha a", (rk_box){20, -10, 26, -4}, 150);
    ADD_RECORDS(RECORDS_PATH, "Alpha a", {2, 47});
    run_map("");
    for (int east = 0; east < 5; east++)
        for (int north = 0; north < 5; north++)
            assert_true(range_contains(RANGES_PATH, "Alpha a", (rk_point){21 + east, -9 + north}));
    assert_false(range_contains(RANGES_PATH, "Alpha a", (rk_point){2, 47}));
    const double box_km2 = 6 * 6 * 111.2 * 110.4;
    assert_near(read_table_number(TABLE_PATH, "Alpha a", "area_km2") / box_km2, 1.3, 0.5);
}

TEST(range_area_is_independent_of_the_species_count) {
    double areas[2];
    for (size_t run_index = 0, other_count = 0; run_index < 2; run_index++) {
        rk_random random = {2};
        for (char name[16]; other_count < (run_index ? 300 : 30); other_count++) {
            snprintf(name, sizeof name, "sp%zu", other_count);
            add_random_records(RECORDS_PATH, name, (rk_box){16, -14, 32, 2}, 120);
        }
        if (run_index == 0)
            add_cluster("Alpha", (rk_point){24, -6}, 150, 60, &random);
        run_map("--species Alpha");
        areas[run_index] = read_table_number(TABLE_PATH, "Alpha", "area_km2");
    }
    /* Without the effort correction, the ratio exceeds 1.2. */
    assert_near(areas[1] / areas[0], 1, 0.1);
}

TEST(disjunct_populations_are_not_connected) {
    add_random_records(RECORDS_PATH, "Alpha a", (rk_box){-5, 12, -1, 16}, 80);
    add_random_records(RECORDS_PATH, "Alpha a", (rk_box){28, 12, 32, 16}, 50);
    run_map("");
    assert_true(range_contains(RANGES_PATH, "Alpha a", (rk_point){-3, 14}));
    assert_true(range_contains(RANGES_PATH, "Alpha a", (rk_point){30, 14}));
    assert_false(range_contains(RANGES_PATH, "Alpha a", (rk_point){13, 14}));
}

TEST(omission_is_low_and_levels_are_nested_at_any_scale) {
    constexpr size_t SPECIES_COUNT = 24;
    rk_random random = {5};
    char names[SPECIES_COUNT][8];
    for (size_t s = 0; s < SPECIES_COUNT; s++) {
        snprintf(names[s], sizeof names[s], "sp%zu", s);
        rk_point center = {rk_random_between(&random, 60, 110), rk_random_between(&random, 35, 60)};
        add_cluster(names[s], center, 2 * pow(100, rk_random_uniform(&random)),
                    (size_t)(5 * pow(100, rk_random_uniform(&random))), &random);
    }
    run_map("");
    for (size_t s = 0; s < SPECIES_COUNT; s++) {
        double area = read_table_number(TABLE_PATH, names[s], "area_km2");
        assert_true(read_table_number(TABLE_PATH, names[s], "omission") <= 0.2);
        assert_true(read_table_number(TABLE_PATH, names[s], "area_low_km2") <= area);
        assert_true(read_table_number(TABLE_PATH, names[s], "area_high_km2") >= area);
    }
}

TEST(sparse_species_get_ranges_near_their_records) {
    ADD_RECORDS(RECORDS_PATH, "One a", {25, -10});
    ADD_RECORDS(RECORDS_PATH, "Two a", {25, -10}, {-60, -5});
    ADD_RECORDS(RECORDS_PATH, "Four a", {10, 50}, {10.3, 50.1}, {14, 48}, {100, 45});
    for (int i = 0; i < 40; i++)
        ADD_RECORDS(RECORDS_PATH, "Same a", {-100, 40});
    run_map("");
    /* One cell gives a disc of 25 km. With n cells, the logit falls by 2 at 10 * n^2.9 km from the nearest,
     * and by 4.5 at 1.5 times that: 112 km for two cells. The fourth record of "Four a" is an outlier 6,000
     * km away, which leaves three cells within 350 km of each other, and 363 km. */
    const struct {
        const char *name;
        double max_area_km2, omission;
    } expected[] = {{"One a", 2500, 0},
                    {"Same a", 2500, 0},
                    {"Two a", 2 * M_PI * 112 * 112, 0},
                    {"Four a", 2 * M_PI * 363 * 363, 0.25}};
    for (size_t i = 0; i < countof(expected); i++) {
        assert_contains(read_table_text(TABLE_PATH, expected[i].name, "status"), "rough guess");
        assert_near(read_table_number(TABLE_PATH, expected[i].name, "omission"), expected[i].omission, 0);
        assert_true(read_table_number(TABLE_PATH, expected[i].name, "area_km2") < expected[i].max_area_km2);
    }
}

TEST(narrow_range_gets_a_finer_resolution) {
    add_random_records(RECORDS_PATH, "Narrow a", (rk_box){30, -5, 30.6, -4.5}, 40);
    add_random_records(RECORDS_PATH, "Wide a", (rk_box){15, -15, 30, 0}, 40);
    run_map("");
    assert_near(read_table_number(TABLE_PATH, "Narrow a", "resolution"), 6, 0);
    assert_near(read_table_number(TABLE_PATH, "Wide a", "resolution"), 5, 0);
}

/* Band 0 is a temperature with a cold ridge, one degree wide, every four degrees. Band 1 is noise. */
static double compute_ridge_value(int band, int column, int row) {
    return band == 0 ? (column / 10 % 4 == 0 ? 5 : 25) + 0.01 * row : (column * 7 + row * 13) % 10;
}

TEST(layers_exclude_lowlands_from_a_highland_range) {
    write_raster("climate.tif", (test_raster){.width = 200,
                                              .height = 200,
                                              .band_count = 2,
                                              .left = 14,
                                              .top = 5,
                                              .cell_width = 0.1,
                                              .cell_height = 0.1,
                                              .compute_value = compute_ridge_value});
    add_random_records(RECORDS_PATH, "Alpha a", (rk_box){22.1, -10, 22.9, -2}, 25);
    add_random_records(RECORDS_PATH, "Alpha a", (rk_box){26.1, -10, 26.9, -2}, 25);
    run_map("");
    double without_layers_km2 = read_table_number(TABLE_PATH, "Alpha a", "area_km2");
    run_map("--layers climate.tif");
    assert_true(read_table_number(TABLE_PATH, "Alpha a", "area_km2") < 0.8 * without_layers_km2);
    assert_true(read_table_number(TABLE_PATH, "Alpha a", "omission") < 0.1);
    assert_false(range_contains(RANGES_PATH, "Alpha a", (rk_point){24.5, -6}));
}

TEST(sampling_effort_without_records_lowers_the_score) {
    add_random_records(RECORDS_PATH, "Alpha a", (rk_box){20, -10, 26, -4}, 60);
    for (int i = 0; i < 12; i++) {
        char name[16];
        snprintf(name, sizeof name, "other%d", i);
        add_random_records(RECORDS_PATH, name, (rk_box){20 + 0.01 * i, -12, 32, -2}, 200);
    }
    run_ok("rangekit fit records.csv --species 'Alpha a' -o model");
    RK_AUTO(rk_model) model = load_model("model");
    double surveyed_score = 0, unsurveyed_score = 0;
    for (int latitude = -9; latitude <= -5; latitude++) {
        surveyed_score += score_point(&model, "Alpha a", (rk_point){27, latitude});
        unsurveyed_score += score_point(&model, "Alpha a", (rk_point){19, latitude});
    }
    assert_true(surveyed_score < 0.9 * unsurveyed_score);
}

TEST(ranges_are_masked_to_the_inferred_realm) {
    add_random_records(RECORDS_PATH, "Inland a", (rk_box){14.8, -25, 18, -20}, 100);
    add_random_records(RECORDS_PATH, "Pelagic a", (rk_box){9, -25, 13, -20}, 100);
    add_random_records(RECORDS_PATH, "Both a", (rk_box){11, -25, 18, -20}, 100);
    /* Saint Helena (120 km2), with obscured records that mostly fall in the surrounding sea. */
    add_random_records(RECORDS_PATH, "Island a", (rk_box){-5.8, -16.05, -5.6, -15.85}, 60);
    /* An islet that is missing from the coastline data. */
    ADD_RECORDS(RECORDS_PATH, "Islet a", {-25.001, 5.001}, {-25.002, 5.002});
    run_map("");
    const char *expected[][2] = {{"Inland a", "land"},
                                 {"Pelagic a", "sea"},
                                 {"Both a", "none"},
                                 {"Island a", "land"},
                                 {"Islet a", "none"}};
    for (size_t i = 0; i < countof(expected); i++) {
        assert_string_equal(read_table_text(TABLE_PATH, expected[i][0], "mask"), expected[i][1]);
        assert_true(read_table_number(TABLE_PATH, expected[i][0], "omission") <= 0.2);
    }
    assert_false(range_contains(RANGES_PATH, "Inland a", (rk_point){14.1, -23}));
    assert_true(range_contains(RANGES_PATH, "Both a", (rk_point){14.1, -23}));
    assert_true(range_contains(RANGES_PATH, "Pelagic a", (rk_point){11, -23}));
    assert_false(range_contains(RANGES_PATH, "Pelagic a", (rk_point){13.7, -20.2}));
    assert_true(read_table_number(TABLE_PATH, "Island a", "area_km2") < 1500);
}

TEST(f1_exceeds_that_of_the_hull_on_simulated_species) {
    double f1[2] = {};
    run_ok("rangekit simulate --species 12 --records 3000 -o simulated");
    for (size_t i = 0; i < 2; i++) {
        run_ok("rangekit map simulated/occurrences.csv --model %s -o out --force", i ? "auto" : "hull");
        const char *means = run_ok("rangekit evaluate out/ranges.gpkg --truth simulated/ranges.gpkg").out;
        f1[i] = strtod(means + strlen("mean F1"), nullptr);
    }
    assert_true(f1[1] > f1[0] + 3 && f1[1] > 75);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(range_fills_gaps_between_records_and_excludes_an_outlier),
        SCRATCH_TEST(range_area_is_independent_of_the_species_count),
        SCRATCH_TEST(disjunct_populations_are_not_connected),
        SCRATCH_TEST(omission_is_low_and_levels_are_nested_at_any_scale),
        SCRATCH_TEST(sparse_species_get_ranges_near_their_records),
        SCRATCH_TEST(narrow_range_gets_a_finer_resolution),
        SCRATCH_TEST(layers_exclude_lowlands_from_a_highland_range),
        SCRATCH_TEST(sampling_effort_without_records_lowers_the_score),
        SCRATCH_TEST(ranges_are_masked_to_the_inferred_realm),
        SCRATCH_TEST(f1_exceeds_that_of_the_hull_on_simulated_species),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
