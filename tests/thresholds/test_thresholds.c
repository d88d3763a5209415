/* Tests which presence scores threshold selection uses. */
#include "support/command_fixtures.h"

#include "evaluation/threshold_selection.h"
#include "models/interface.h"

#include <h3/h3api.h>
#include <stdcountof.h>

static rk_status score_latitude(rk_context *, const rk_model *, rk_block *block, const size_t *,
                                size_t count) {
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < block->point_count; i++)
            block->scores[s][i] = (float)(block->points[i].latitude / 100);
    return RK_OK;
}

/* Species 0 has records at the latitudes 10 (six times), 20, 30, 40 and 50. Species 1 has no records. */
static rk_threshold_row select_thresholds(rk_rule_options options, size_t species, size_t max_record_count) {
    static const rk_model_kind KIND = {
        .name = "latitude", .default_rule = "lpt", .score_block = score_latitude};
    rk_point points[] = {{5, 10},     {5, 10}, {5, 10}, {5, 10}, {5, 10},
                         {5, 10.001}, {5, 20}, {5, 30}, {5, 40}, {5, 50}};
    rk_records records = {
        .species = {(char *[]){"A"}, 1, 0}, .offsets = (size_t[]){0, countof(points)}, .points = points};
    rk_model model = {
        .kind = &KIND,
        .species = {(char *[]){"A", "B"}, 2, 0},
        .presence_sampling = {.resolution = 4, .max_record_count = max_record_count, .seed = 1}};
    RK_AUTO(rk_thresholds) thresholds = {};
    assert_ok(rk_select_thresholds(ctx,
                                   &(rk_threshold_request){.model = &model,
                                                           .species = &species,
                                                           .species_count = 1,
                                                           .records = &records,
                                                           .resolution = RK_UNSET},
                                   &options, &thresholds));
    return thresholds.rows[0];
}

static double select_range_threshold(rk_rule_options options) {
    return select_thresholds(options, 0, 1000).levels[RK_LEVEL_RANGE];
}

static double get_cell_center_score(double latitude) {
    LatLng point = {degsToRads(latitude), degsToRads(5)};
    H3Index cell = 0;
    assert_true(latLngToCell(&point, 4, &cell) == E_SUCCESS && cellToLatLng(cell, &point) == E_SUCCESS);
    return radsToDegs(point.lat) / 100;
}

TEST(rules_score_each_presence_cell_once_at_its_center) {
    double min_score = get_cell_center_score(10), second_score = get_cell_center_score(20);
    assert_near(select_range_threshold((rk_rule_options){.name = "lpt"}), min_score, 1e-7);
    assert_near(select_range_threshold((rk_rule_options){.name = "auto"}), min_score, 1e-7);
    assert_near(select_range_threshold((rk_rule_options){.name = "lpt-r", .percentile = 5}),
                0.8 * min_score + 0.2 * second_score, 1e-7);
    assert_near(select_range_threshold((rk_rule_options){.name = "lpt-r", .percentile = 0}), min_score, 1e-7);
    assert_near(select_range_threshold((rk_rule_options){.name = "lpt-r", .percentile = 100}),
                get_cell_center_score(50), 1e-7);
    assert_near(select_range_threshold((rk_rule_options){.name = "fixed", .fixed_threshold = 0.25}), 0.25, 0);
    assert_int_equal(select_thresholds((rk_rule_options){.name = "lpt"}, 0, 1000).presence_count, 5);
    assert_int_equal(select_thresholds((rk_rule_options){.name = "lpt"}, 0, 1).presence_count, 1);
}

TEST(a_species_without_records_has_only_a_fixed_threshold) {
    assert_true(isnan(select_thresholds((rk_rule_options){.name = "lpt"}, 1, 1000).levels[RK_LEVEL_RANGE]));
    assert_true(select_thresholds((rk_rule_options){.name = "fixed", .fixed_threshold = 0.5}, 1, 1000)
                    .levels[RK_LEVEL_RANGE] == 0.5);
}

/* This requires that a score equal to the threshold is in the range. */
TEST(the_minimum_presence_score_is_in_range_for_every_model) {
    write_three_species();
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        run_ok("rangekit map records.csv %s --rule lpt --resolution 4 --mask none -o out --force", MODELS[i]);
        assert_string_equal(run_ok("cut -d, -f7 out/species.csv | sort -u").out, "0\nomission\n");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(rules_score_each_presence_cell_once_at_its_center),
        SCRATCH_TEST(a_species_without_records_has_only_a_fixed_threshold),
        SCRATCH_TEST(the_minimum_presence_score_is_in_range_for_every_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
