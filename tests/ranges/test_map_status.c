/* Tests the statuses and the expected F1 of maps, and their independence of duplicate rows. */
#include "support/command_fixtures.h"

#include "ranges/range_summary.h"

#include <stdio.h>

#define TABLE_PATH "out/species.csv"

static void write_sparse_and_dense_species(void) {
    ADD_RECORDS("records.csv", "Single s", {20, 0});
    ADD_RECORDS("records.csv", "Three t", {20, 0}, {20.5, 0}, {20, 0.5});
    add_random_records("records.csv", "Five f", (rk_box){20, 0, 22, 2}, 5);
    add_random_records("records.csv", "Dense d", (rk_box){24, 0, 27, 3}, 700);
    add_random_records("records.csv", "Scarce s", (rk_box){28, -9, 29, -8}, 10);
    for (size_t i = 0; i < 12; i++)
        ADD_RECORDS("records.csv", "Clustered c", {20 + (double)(i % 2), 1e-5 * (double)i});
}

TEST(statuses_report_rough_maps_and_a_low_expected_f1) {
    write_sparse_and_dense_species();
    ADD_RECORDS("records.csv", "Lost l", {0, 0});
    run_result result = run_ok("rangekit map records.csv --no-report -o out");
    static const char *const EXPECTED[][2] = {{"Single s", "few records"},     {"Three t", "few records"},
                                              {"Five f", "few records"},       {"Clustered c", "few places"},
                                              {"Scarce s", "low expected F1"}, {"Dense d", "ok"}};
    size_t low_count = 0;
    for (size_t i = 0; i < countof(EXPECTED); i++) {
        assert_contains(read_table_text(TABLE_PATH, EXPECTED[i][0], "status"), EXPECTED[i][1]);
        double expected_f1 = read_table_number(TABLE_PATH, EXPECTED[i][0], "expected_f1");
        assert_true(expected_f1 >= 0 && expected_f1 <= 1);
        low_count += expected_f1 < RK_MIN_RELIABLE_F1;
        assert_true(read_table_number(TABLE_PATH, EXPECTED[i][0], "habitat_area_km2") <=
                    read_table_number(TABLE_PATH, EXPECTED[i][0], "area_km2"));
    }
    char note[80];
    snprintf(note, sizeof note, "expected_f1 below %g: %zu.", RK_MIN_RELIABLE_F1, low_count);
    assert_contains(result.err, note);
    assert_contains(result.err, "Doubtful maps: 5.");
    assert_true(isnan(read_table_number(TABLE_PATH, "Lost l", "expected_f1")));
}

TEST(other_models_and_rules_have_no_expected_f1) {
    add_random_records("records.csv", "Five f", (rk_box){20, 0, 22, 2}, 5);
    run_ok("rangekit map records.csv --model hull --no-report -o out");
    assert_string_equal(read_table_text(TABLE_PATH, "Five f", "status"), "ok");
    assert_true(isnan(read_table_number(TABLE_PATH, "Five f", "expected_f1")));
    assert_true(isnan(read_table_number(TABLE_PATH, "Five f", "habitat_area_km2")));
    run_ok("rangekit map records.csv --rule lpt -o out --force");
    assert_true(isnan(read_table_number(TABLE_PATH, "Five f", "expected_f1")));
}

TEST(doubling_every_row_changes_only_the_count_of_records) {
    write_sparse_and_dense_species();
    run_ok("rangekit map records.csv --no-report -o out && (cat records.csv && tail -n +2 records.csv) > "
           "doubled.csv && "
           "rangekit map doubled.csv --no-report -o doubled");
    assert_near(read_table_number("doubled/species.csv", "Five f", "records"), 10, 0);
    assert_string_equal(run_ok("cut -d, -f1,2,4- out/species.csv").out,
                        run_ok("cut -d, -f1,2,4- doubled/species.csv").out);
    assert_true(are_files_equal("out/ranges.gpkg", "doubled/ranges.gpkg"));
}

TEST(the_omission_rate_of_distinct_points_ignores_duplicates) {
    rk_point points[] = {{10, 0}, {10, 0}, {10, 0}, {20, 0}, {20, 1e-4}};
    rk_records records = {.species = {.items = (char *[]){"Alpha a"}, .count = 1},
                          .offsets = (size_t[]){0, countof(points)},
                          .points = points};
    RK_AUTO(rk_cell_set) range = {.resolution = 3};
    assert_ok(rk_cell_set_insert(ctx, &range, rk_cell_from_point(points[3], range.resolution)));
    rk_omission_rates rates = rk_compute_omission_rates(&records, "Alpha a", &range);
    assert_near(rates.records, 3.0 / 5, 1e-12);
    assert_near(rates.distinct_points, 1.0 / 3, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(statuses_report_rough_maps_and_a_low_expected_f1),
        SCRATCH_TEST(other_models_and_rules_have_no_expected_f1),
        SCRATCH_TEST(doubling_every_row_changes_only_the_count_of_records),
        SCRATCH_TEST(the_omission_rate_of_distinct_points_ignores_duplicates),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
