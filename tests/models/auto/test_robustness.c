/* Tests that the default model's maps withstand erroneous, duplicated, scarce and displaced records. */
#include "support/command_fixtures.h"
#include "support/support.h"

#include "base/random.h"
#include "base/statistics.h"
#include "grid/cell.h"

#include <stdio.h>

static const rk_box SAVANNA = {24, -16, 29, -11};

/* Maps NAME.csv into the directory NAME. */
static void run_map(const char *name) {
    run_ok("rangekit map %s.csv -o %s --trust-coordinates --no-report", name, name);
}

static double read_area_km2(const char *directory, const char *species) {
    char path[64];
    snprintf(path, sizeof path, "%s/species.csv", directory);
    return read_table_number(path, species, "area_km2");
}

/* Asserts that adding `errors` to 100 records neither maps them nor changes the area. */
static void assert_errors_are_ignored(const rk_point *errors, size_t error_count) {
    add_random_records("clean.csv", "Alpha a", SAVANNA, 100);
    add_random_records("noisy.csv", "Alpha a", SAVANNA, 100);
    add_records("noisy.csv", "Alpha a", errors, error_count);
    run_map("clean");
    run_map("noisy");
    assert_near(read_area_km2("noisy", "Alpha a") / read_area_km2("clean", "Alpha a"), 1, 0.05);
    for (size_t i = 0; i < error_count; i++)
        assert_false(range_contains("noisy/ranges.gpkg", "Alpha a", errors[i]));
}

TEST(distant_outliers_do_not_change_the_map) {
    const rk_point errors[] = {{2.35, 48.85}, {-77, 39}, {133, -24}, {15, 5}};
    assert_errors_are_ignored(errors, countof(errors));
}

TEST(records_with_a_lost_sign_do_not_change_the_map) {
    rk_point errors[10];
    rk_random random = {3};
    for (size_t i = 0; i < countof(errors); i++)
        errors[i] = (rk_point){rk_random_between(&random, 25, 28), rk_random_between(&random, 12, 15)};
    assert_errors_are_ignored(errors, countof(errors));
}

TEST(duplicating_some_rows_changes_no_map) {
    add_random_records("single.csv", "Alpha a", SAVANNA, 60);
    add_random_records("single.csv", "Beta b", SAVANNA, 6);
    ADD_RECORDS("single.csv", "Alpha a", {31.5, -9}, {2.35, 48.85});
    run_ok("cp single.csv repeated.csv && awk 'NR %% 3 == 0' single.csv >> repeated.csv");
    for (int i = 0; i < 50; i++)
        ADD_RECORDS("repeated.csv", "Alpha a", {31.5, -9}, {2.35, 48.85});
    run_map("single");
    run_map("repeated");
    run_ok("for name in single repeated; do rangekit ranges $name/model.safetensors "
           "--thresholds $name/species.csv -o $name/cells.csv || exit; done");
    assert_true(are_files_equal("single/cells.csv", "repeated/cells.csv"));
    const char *columns[] = {"threshold",        "area_km2",    "area_low_km2", "area_high_km2",
                             "habitat_area_km2", "expected_f1", "status"};
    for (size_t i = 0; i < 2 * countof(columns); i++) {
        const char *species = i % 2 ? "Alpha a" : "Beta b";
        assert_string_equal(read_table_text("repeated/species.csv", species, columns[i / 2]),
                            read_table_text("single/species.csv", species, columns[i / 2]));
    }
}

TEST(area_has_no_discontinuity_from_four_records_to_five) {
    constexpr size_t SPECIES_COUNT = 15;
    rk_random random = {9};
    char names[SPECIES_COUNT][8];
    float ratios[SPECIES_COUNT];
    for (size_t s = 0; s < SPECIES_COUNT; s++) {
        rk_point points[5],
            corner = {rk_random_between(&random, 16, 28), rk_random_between(&random, -20, 10)};
        double side_degrees = pow(5, rk_random_uniform(&random));
        for (size_t i = 0; i < countof(points); i++)
            points[i] = (rk_point){corner.longitude + side_degrees * rk_random_uniform(&random),
                                   corner.latitude + side_degrees * rk_random_uniform(&random)};
        snprintf(names[s], sizeof names[s], "sp%zu", s);
        add_records("four.csv", names[s], points, 4);
        add_records("five.csv", names[s], points, 5);
    }
    run_map("four");
    run_map("five");
    for (size_t s = 0; s < SPECIES_COUNT; s++) {
        double ratio = read_area_km2("five", names[s]) / read_area_km2("four", names[s]);
        ratios[s] = (float)fmax(ratio, 1 / ratio);
    }
    rk_sort_floats(ratios, SPECIES_COUNT);
    require(ratios[SPECIES_COUNT / 2] < 2, "the median area changes by a factor of %g",
            ratios[SPECIES_COUNT / 2]);
}

/* Writes each random point in `box` to original.csv, and another point of its cell to moved.csv. */
static void add_moved_records(const char *species, rk_box box, size_t count) {
    constexpr int RESOLUTION = 6;
    rk_random random = {count};
    for (size_t i = 0; i < count; i++) {
        rk_point point = {rk_random_between(&random, box.west, box.east),
                          rk_random_between(&random, box.south, box.north)},
                 moved;
        do
            moved = (rk_point){point.longitude + rk_random_between(&random, -0.06, 0.06),
                               point.latitude + rk_random_between(&random, -0.06, 0.06)};
        while (rk_cell_from_point(moved, RESOLUTION) != rk_cell_from_point(point, RESOLUTION));
        add_records("original.csv", species, &point, 1);
        add_records("moved.csv", species, &moved, 1);
    }
}

TEST(moving_records_within_their_cells_does_not_change_the_model) {
    add_moved_records("Andean a", (rk_box){-78.8, -3, -77.5, 0}, 200);
    add_moved_records("Pelagic b", (rk_box){140, 9, 144, 12}, 50);
    add_moved_records("Scarce c", SAVANNA, 3);
    add_moved_records("Single d", SAVANNA, 1);
    run_ok(
        "rangekit fit original.csv -o original.safetensors && rangekit fit moved.csv -o moved.safetensors");
    assert_false(are_files_equal("original.csv", "moved.csv"));
    assert_true(are_files_equal("original.safetensors", "moved.safetensors"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(distant_outliers_do_not_change_the_map),
        SCRATCH_TEST(records_with_a_lost_sign_do_not_change_the_map),
        SCRATCH_TEST(duplicating_some_rows_changes_no_map),
        SCRATCH_TEST(area_has_no_discontinuity_from_four_records_to_five),
        SCRATCH_TEST(moving_records_within_their_cells_does_not_change_the_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
