/* Tests the rules that use records against thresholds calculated by hand. */
#include "support/support.h"

#include "models/interface.h"
#include "thresholds/cell_pool.h"
#include "thresholds/record_rules.h"

#include <stdcountof.h>

/* Scores 0.5 at the equator and 0.1 more for each 18 degrees north, rounded to 0.1 so that cells tie. */
static rk_status score_by_latitude_band(rk_context *, const rk_model *, rk_block *block, const size_t *,
                                        size_t count) {
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < block->point_count; i++)
            block->scores[s][i] = (float)round(5 + block->points[i].latitude / 18) / 10;
    return RK_OK;
}

static const rk_model_kind LATITUDE_BAND_KIND = {
    .name = "bands", .default_rule = "lpt", .is_calibrated = true, .score_block = score_by_latitude_band};

static float compute_threshold(char *name, const float *presence_scores, size_t presence_count,
                               float *pool_scores, size_t pool_count) {
    const rk_rule *rule = nullptr;
    rk_rule_options options = {.name = name};
    float levels[RK_LEVEL_COUNT] = {NAN, NAN, NAN};
    assert_ok(rk_find_rule(ctx, &options, &LATITUDE_BAND_KIND, &rule));
    rule->compute_levels(&options,
                         &(rk_rule_input){.presence_scores = presence_scores,
                                          .presence_count = presence_count,
                                          .pool_scores = pool_scores,
                                          .pool_count = pool_count},
                         levels);
    return levels[RK_LEVEL_RANGE];
}
#define SCORES(...) (float[]){__VA_ARGS__}, countof(((float[]){__VA_ARGS__}))

TEST(optimal_thresholds_group_tied_scores_and_prefer_the_lowest) {
    /* F1 is 2/4 at 9, 4/8 at 5 and 6/9 at 4. Splitting the tie at 5 would give 4/5. */
    assert_near(compute_threshold("target", SCORES(4, 5, 9), SCORES(5, 1, 5, 5)), 4, 0);
    /* F1 is 2/3 at 9 and 4/6 at 2. */
    assert_near(compute_threshold("random", SCORES(2, 9), SCORES(3, 4, 1)), 2, 0);
    assert_near(compute_threshold("random", SCORES(2, 9), SCORES(3, 4, 2)), 9, 0);
    /* Sensitivity and specificity: 1/2 and 1 at 8, 3/4 and 1/2 at 5, and 1 and 1/4 at 2. */
    assert_near(compute_threshold("max-sss", SCORES(2, 5, 8, 9), SCORES(1, 5, 6, 3)), 8, 0);
    assert_near(compute_threshold("max-sss", SCORES(2, 5, 8, 9), SCORES(1, 4, 6, 3)), 5, 0);
    /* Both are 1/2 at 6, which is not a presence score. */
    assert_near(compute_threshold("equal-ss", SCORES(2, 5, 8, 9), SCORES(1, 7, 6, 3)), 6, 0);
}

TEST(p10_selects_a_presence_score_and_mean_averages_the_background) {
    assert_near(compute_threshold("p10", SCORES(1, 2, 3, 4, 5, 6, 7, 8, 9), nullptr, 0), 1, 0);
    assert_near(compute_threshold("p10", SCORES(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), nullptr, 0), 2, 0);
    assert_near(compute_threshold("mean", SCORES(9), SCORES(1, 2, 6)), 3, 0);
}

TEST(calibrated_lowers_the_threshold_for_omission_but_not_for_outliers) {
    assert_near(compute_threshold("calibrated", SCORES(0.6F, 0.7F, 0.9F), nullptr, 0), 0.5, 0);
    /* One of five cells is over 18%, and one of six is not. */
    assert_near(compute_threshold("calibrated", SCORES(0.2F, 0.3F, 0.9F, 0.9F, 0.9F), nullptr, 0), 0.2F, 0);
    assert_near(compute_threshold("calibrated", SCORES(0.2F, 0.3F, 0.9F, 0.9F, 0.9F, 0.9F), nullptr, 0), 0.3F,
                0);
    assert_near(compute_threshold("calibrated", SCORES(0, 0.01F, 0.1F, 0.4F, 0.9F), nullptr, 0), 0.4F, 0);
    /* If no cell scores over 0.1, the best one is kept, unless it scores 0. */
    assert_near(compute_threshold("calibrated", SCORES(0.01F, 0.05F), nullptr, 0), 0.05F, 0);
    assert_true(compute_threshold("calibrated", SCORES(0, 0), nullptr, 0) > 0);
}

TEST(sampled_cells_are_distinct_and_a_smaller_sample_is_a_prefix) {
    RK_AUTO(rk_cell_pool) small_pool = {.resolution = 1};
    RK_AUTO(rk_cell_pool) full_pool = {.resolution = 1};
    assert_ok(rk_cell_pool_sample_globe(ctx, (rk_random){1}, 10, &small_pool));
    assert_ok(rk_cell_pool_sample_globe(ctx, (rk_random){1}, 5000, &full_pool));
    assert_int_equal(full_pool.count, 842);
    assert_memory_equal(small_pool.cells, full_pool.cells, 10 * sizeof *small_pool.cells);
    for (size_t i = 0; i < full_pool.count; i++) {
        assert_int_equal(rk_cell_pool_find(&full_pool, full_pool.cells[i]), i);
        assert_int_equal(rk_cell_pool_find(&small_pool, full_pool.cells[i]), RK_MIN(i, small_pool.count));
    }
}

/* Species A is the only one in two cells that score 0.9 and 0.8, and has one of the three records in a cell
 * that scores 0.6; C has the other two. B has three records in each of three cells at 0.7, and one in each of
 * two at 0.9. */
static rk_threshold_row apply_rule(const char *specification, size_t absence_cells, size_t species) {
    rk_point points[] = {{0, 18},  {0, 54},  {0, 72},  {20, 36}, {20, 36}, {20, 36}, {30, 36}, {30, 36},
                         {30, 36}, {40, 36}, {40, 36}, {40, 36}, {50, 72}, {60, 72}, {0, 18},  {0, 18}};
    rk_string_list names = {(char *[]){"A", "B", "C"}, 3, 0};
    rk_records records = {.species = names, .offsets = (size_t[]){0, 3, 14, 16}, .points = points};
    rk_model model = {.kind = &LATITUDE_BAND_KIND,
                      .species = names,
                      .presence_sampling = {.resolution = 3, .max_record_count = 1000, .seed = 1}};
    rk_threshold_request request = {.model = &model,
                                    .species = &species,
                                    .species_count = 1,
                                    .records = &records,
                                    .resolution = RK_UNSET,
                                    .seed = 1};
    rk_rule_options options = {.absence_count = RK_UNSET, .absence_cells = absence_cells};
    RK_AUTO(rk_thresholds) set = {};
    assert_ok(rk_parse_rule(ctx, specification, &LATITUDE_BAND_KIND, &options, &set.rule));
    assert_ok(rk_thresholds_init(ctx, &request, set.rule, &options, &set));
    assert_ok(rk_apply_record_rules(ctx, &request, &set, 1, nullptr));
    return set.rows[0];
}

TEST(target_counts_only_cells_with_enough_records) {
    /* The ratios 1, 1 and 3 give a minimum effort of 2.8, so the absences are the three cells at 0.7, and F1
     * is 4/5 at 0.8. */
    assert_near(apply_rule("target", 0, 0).levels[RK_LEVEL_RANGE], 0.8F, 0);
    /* Adding the two cells at 0.9 lowers that F1 to 4/7, which still exceeds 6/11 at 0.6. */
    assert_near(apply_rule("random:2x", 1, 0).levels[RK_LEVEL_RANGE], 0.8F, 0);
    /* For B the minimum effort is 1. With absences at 0.9, 0.8 and 0.6, F1 is 4/8 at 0.9 and 10/12 at 0.7. */
    assert_near(apply_rule("target", 0, 1).levels[RK_LEVEL_RANGE], 0.7F, 0);
}

TEST(random_cells_are_uniform_on_the_sphere) {
    assert_near(apply_rule("mean:5000", 0, 0).levels[RK_LEVEL_RANGE], 0.5, 0.01);
    /* Of the sphere, 42% scores 0.6 or more, 15% 0.8 or more, and 5% 0.9 or more. */
    assert_near(apply_rule("random:2000", 0, 0).levels[RK_LEVEL_RANGE], 0.9F, 0);
    assert_near(apply_rule("max-sss:2000", 0, 0).levels[RK_LEVEL_RANGE], 0.6F, 0);
}

TEST(invalid_rule_specifications_are_usage_errors) {
    const rk_rule *rule = nullptr;
    rk_rule_options options = {};
    assert_fails(rk_parse_rule(ctx, "lpt:5", &LATITUDE_BAND_KIND, &options, &rule), RK_ERROR_USAGE,
                 "takes no value");
    assert_fails(rk_parse_rule(ctx, "lpt-r:101", &LATITUDE_BAND_KIND, &options, &rule), RK_ERROR_USAGE,
                 "101");
    assert_fails(rk_parse_rule(ctx, "randum:5x", &LATITUDE_BAND_KIND, &options, &rule), RK_ERROR_USAGE,
                 "random");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(optimal_thresholds_group_tied_scores_and_prefer_the_lowest),
        SCRATCH_TEST(p10_selects_a_presence_score_and_mean_averages_the_background),
        SCRATCH_TEST(calibrated_lowers_the_threshold_for_omission_but_not_for_outliers),
        SCRATCH_TEST(sampled_cells_are_distinct_and_a_smaller_sample_is_a_prefix),
        SCRATCH_TEST(target_counts_only_cells_with_enough_records),
        SCRATCH_TEST(random_cells_are_uniform_on_the_sphere),
        SCRATCH_TEST(invalid_rule_specifications_are_usage_errors),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
