/* Tests that the thresholds of a cross-validation fold do not depend on its held-out sites. */
#include "commands/stages/fit_inputs.h"
#include "evaluation/threshold_selection.h"
#include "grid/cell.h"

#include "support/command_fixtures.h"

constexpr int OBSERVER_RESOLUTION = 6;
constexpr double MIN_HELD_OUT_LONGITUDE = 25;

static double compute_gradient_value(int band, int column, int row) {
    return band ? row + 0.3 * column : column;
}

static void write_layers_and_records(void) {
    write_raster("climate.tif", (test_raster){.width = 40,
                                              .height = 20,
                                              .band_count = 2,
                                              .left = 20,
                                              .top = 5,
                                              .cell_width = 0.25,
                                              .compute_value = compute_gradient_value});
    add_random_records("records.csv", "Alpha a", (rk_box){23, 1, 27, 4}, 40);
    /* The other species' records are the pseudo-absences of the rules random and target. */
    add_random_records("records.csv", "Beta b", (rk_box){20, 0, 30, 5}, 300);
}

/* The rule lpt omits none of the presences that it is given, so an omission of 0 indicates a leak. */
TEST(lowest_presence_threshold_omits_some_held_out_presences) {
    static const char *const MODEL_NAMES[] = {"logistic", "maxent", "bayes", "forest-balanced", "ensemble"};
    write_layers_and_records();
    for (size_t i = 0; i < countof(MODEL_NAMES); i++) {
        run_ok("rangekit compare records.csv --layers climate.tif --species 'Alpha a' --background-size 300 "
               "--rule lpt --models %s --no-report --force -o out",
               MODEL_NAMES[i]);
        require(read_table_number("out/scores.csv", "Alpha a", "omission") > 0, "%s has an omission of 0",
                MODEL_NAMES[i]);
    }
}

static bool is_held_out(const void *, rk_point point) {
    return point.longitude >= MIN_HELD_OUT_LONGITUDE;
}

typedef struct {
    size_t presence_count, absence_count, held_out_count;
} cell_counts;

static size_t count_held_out_cells(const rk_cell *cells, size_t cell_count) {
    size_t held_out_count = 0;
    for (size_t i = 0; i < cell_count; i++)
        held_out_count += is_held_out(nullptr, rk_cell_get_center(cells[i], OBSERVER_RESOLUTION));
    return held_out_count;
}

static rk_status count_rule_cells(rk_context *, void *user, const rk_rule_cells *cells) {
    *(cell_counts *)user = (cell_counts){cells->presence_count, cells->absence_count,
                                         count_held_out_cells(cells->presences, cells->presence_count) +
                                             count_held_out_cells(cells->absences, cells->absence_count)};
    return RK_OK;
}

TEST(no_rule_samples_a_held_out_site) {
    static const char *const RULE_NAMES[] = {"mean", "random", "target", "max-sss", "equal-ss"};
    write_layers_and_records();
    RK_AUTO_PTR(rk_settings) settings = nullptr;
    RK_AUTO(rk_fit_inputs) inputs = {};
    RK_AUTO(rk_model) model = {};
    assert_ok(rk_settings_new(ctx, &settings));
    assert_ok(rk_settings_set(ctx, settings, "layers", "climate.tif"));
    assert_ok(rk_settings_set(ctx, settings, "background-size", "300"));
    assert_ok(rk_fit_inputs_read(ctx, settings, true, (rk_files){(const char *[]){"records.csv"}, 1}, nullptr,
                                 &inputs));
    inputs.background.is_held_out = is_held_out;
    assert_ok(rk_model_kind_find(ctx, "bayes", &inputs.request.kind));
    assert_ok(rk_model_fit(ctx, &inputs.request, &model));
    for (size_t i = 0; i < countof(RULE_NAMES); i++) {
        RK_AUTO(rk_thresholds) thresholds = {};
        cell_counts counts = {};
        rk_threshold_request request = {
            .model = &model,
            .species = &(size_t){0},
            .species_count = 1,
            .records = &inputs.records,
            .resolution = RK_UNSET,
            .background_config = &inputs.background,
            .observer = &(rk_rule_observer){count_rule_cells, &counts, OBSERVER_RESOLUTION}};
        assert_ok(rk_settings_set(ctx, settings, "rule", RULE_NAMES[i]));
        assert_ok(rk_select_thresholds(ctx, &request, &settings->rule, &thresholds));
        require(counts.presence_count && counts.absence_count && !counts.held_out_count,
                "rule %s used %zu presences and %zu pseudo-absences, of which %zu are held out",
                RULE_NAMES[i], counts.presence_count, counts.absence_count, counts.held_out_count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(lowest_presence_threshold_omits_some_held_out_presences),
        SCRATCH_TEST(no_rule_samples_a_held_out_site),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
