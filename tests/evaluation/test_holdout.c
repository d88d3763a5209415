/* Tests spatial folds of records, and `map --holdout`. */
#include "support/command_fixtures.h"

#include "evaluation/record_folds.h"

TEST(folds_consist_of_blocks_and_training_excludes_the_held_out_fold) {
    constexpr size_t WIDESPREAD_COUNT = 600;
    constexpr size_t TOTAL_COUNT = WIDESPREAD_COUNT + 3;
    rk_point points[TOTAL_COUNT] = {[WIDESPREAD_COUNT] = {1, 1}, {2, 2}, {3, 3}};
    rk_records records = {.species = {(char *[]){"Wide", "Rare"}, 2, 0},
                          .offsets = (size_t[]){0, WIDESPREAD_COUNT, TOTAL_COUNT},
                          .points = points};
    rk_random random = {10};
    uint8_t folds[TOTAL_COUNT];
    rk_cell blocks[TOTAL_COUNT];
    for (size_t i = 0; i < WIDESPREAD_COUNT; i++) {
        points[i] = (rk_point){rk_random_between(&random, 20, 25), rk_random_between(&random, 0, 5)};
        blocks[i] = rk_cell_from_point(points[i], 6) / 343;
    }
    uint32_t divisors[2];
    assert_ok(rk_assign_record_folds(ctx, &records, 1, folds, divisors));
    assert_int_equal(divisors[0], 343);
    for (size_t i = 0; i < WIDESPREAD_COUNT; i++)
        for (size_t j = 0; j < i; j++)
            assert_true(blocks[i] != blocks[j] || folds[i] == folds[j]);
    size_t held_out_count = 0;
    for (size_t fold = 0; fold < RK_RECORD_FOLD_COUNT; fold++) {
        RK_AUTO(rk_records) training = {};
        assert_ok(rk_exclude_record_fold(ctx, &records, folds, fold, &training));
        for (size_t i = 0; i < WIDESPREAD_COUNT; i++) {
            bool is_in_training = false;
            for (size_t j = 0; j < training.offsets[1]; j++)
                is_in_training |= training.points[j].longitude == points[i].longitude;
            assert_true(is_in_training == (folds[i] != fold));
        }
        assert_near((double)rk_records_get_count(&training, 0), 0.75 * WIDESPREAD_COUNT,
                    0.12 * WIDESPREAD_COUNT);
        assert_int_equal(rk_records_get_count(&training, 1), 3);
        held_out_count += WIDESPREAD_COUNT - rk_records_get_count(&training, 0);
    }
    assert_int_equal(held_out_count, WIDESPREAD_COUNT);
}

/* Each small buffer contains only its own records, so any recall would indicate data leakage. */
TEST(held_out_records_do_not_leak_into_a_refit) {
    for (int row = 0; row < 5; row++)
        for (int column = 0; column < 5; column++)
            ADD_RECORDS("records.csv", "Lattice", {20 + column, row}, {20 + column, row});
    ADD_RECORDS("records.csv", "Rare", {20, 1}, {21, 1});
    run_ok("rangekit map records.csv --model buffer --buffer-km 20 --holdout -o out");
    assert_near(read_table_number("out/species.csv", "Lattice", "omission"), 0, 0);
    assert_near(read_table_number("out/species.csv", "Lattice", "holdout_recall"), 0, 0);
    assert_near(read_table_number("out/species.csv", "Lattice", "holdout_auroc"), 0.5, 0.05);
    assert_true(isnan(read_table_number("out/species.csv", "Rare", "holdout_recall")));
}

TEST(every_model_predicts_held_out_blocks_of_a_compact_range_and_keeps_its_map) {
    write_three_species();
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        run_ok("rangekit map records.csv %s --resolution 3 -o plain --force", MODELS[i]);
        run_ok("rangekit map records.csv %s --resolution 3 -o out --force --holdout --species 'Beta b'",
               MODELS[i]);
        assert_near(read_table_number("out/species.csv", "Beta b", "holdout_recall"), 0.75, 0.25);
        assert_near(read_table_number("out/species.csv", "Beta b", "holdout_auroc"), 0.75, 0.25);
        assert_string_equal(read_table_text("out/species.csv", "Beta b", "area_km2"),
                            read_table_text("plain/species.csv", "Beta b", "area_km2"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(folds_consist_of_blocks_and_training_excludes_the_held_out_fold),
        SCRATCH_TEST(held_out_records_do_not_leak_into_a_refit),
        SCRATCH_TEST(every_model_predicts_held_out_blocks_of_a_compact_range_and_keeps_its_map),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
