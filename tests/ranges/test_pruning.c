/* Range generation skips or approximates some scores. These tests compare its cells with an exhaustive scan.
 */
#include "support/command_fixtures.h"

#include "base/random.h"
#include "geodata/land.h"
#include "models/network/feature_bounds.h"
#include "ranges/range_generation.h"

#include <stdcountof.h>

typedef struct {
    size_t cell_count, mismatch_count;
} comparison_result;

static comparison_result compare_with_exhaustive_scan(const rk_model *model, size_t resolution,
                                                      const float levels[RK_LEVEL_COUNT]) {
    comparison_result result = {};
    size_t count = model->species.count;
    rk_threshold_row *rows = allocate_test_memory(count, sizeof *rows);
    rk_range *ranges = allocate_test_memory(2 * count, sizeof *ranges);
    for (size_t s = 0; s < count; s++)
        rows[s] = (rk_threshold_row){.species = s, .levels = {levels[0], levels[1], levels[2]}};
    for (size_t is_exhaustive = 0; is_exhaustive < 2; is_exhaustive++) {
        rk_range_plan plan = {.resolution = resolution, .is_exhaustive = is_exhaustive};
        assert_ok(rk_get_land_region(ctx, &plan.mask.land));
        assert_ok(
            rk_generate_ranges(ctx, model, &plan, rows, count, nullptr, ranges + is_exhaustive * count));
    }
    for (size_t s = 0; s < count; s++) {
        for (size_t level = 0; level < RK_LEVEL_COUNT; level++) {
            const rk_cell_set *pruned = &ranges[s].levels[level],
                              *exhaustive = &ranges[count + s].levels[level];
            result.cell_count += rk_cell_set_count_cells(exhaustive);
            result.mismatch_count += rk_cell_set_count_cells(exhaustive) + rk_cell_set_count_cells(pruned) -
                                     2 * rk_cell_set_count_intersection(exhaustive, pruned);
        }
        rk_range_free(&ranges[s]);
        rk_range_free(&ranges[count + s]);
    }
    return result;
}

TEST(pruning_a_network_gives_exactly_the_same_cells) {
    write_three_species();
    for (int networks = 1; networks <= 2; networks++) {
        run_ok("rangekit fit records.csv " TINY_SINR " --networks %d -o model.safetensors --force", networks);
        RK_AUTO(rk_model) model = load_model("model.safetensors");
        comparison_result result = compare_with_exhaustive_scan(&model, 4, (float[]){0.5F, 0.8F, 0.3F});
        assert_true(result.cell_count > 1000);
        assert_int_equal(result.mismatch_count, 0);
    }
}

TEST(pruning_the_default_model_preserves_continental_and_island_ranges) {
    run_ok("rangekit simulate --species 6 --records 1500 --seed 4 -o simulated");
    add_random_records("records.csv", "Islander a", (rk_box){118, -10, 135, 2}, 200);
    run_ok("rangekit fit simulated/occurrences.csv records.csv --trust-coordinates -o model.safetensors");
    RK_AUTO(rk_model) model = load_model("model.safetensors");
    comparison_result result = compare_with_exhaustive_scan(&model, RK_UNSET, (float[]){0.5F, 0.9F, 0.17F});
    assert_true(result.cell_count > 20000 && result.mismatch_count * 10000 < result.cell_count);
}

/* Low terrain, with a peak one cell wide in roughly every square degree. */
static double get_peak_elevation(int band, int column, int row) {
    return band + (column % 7 == 3 && row % 6 == 2 ? 3000 : 100 + (column * row) % 13);
}

TEST(pruning_the_default_model_finds_isolated_peaks_between_sampled_cells) {
    const double cell_degrees = 1.0 / 6;
    write_raster("height.tif",
                 (test_raster){210, 150, .left = 60, .top = 60, .cell_width = cell_degrees,
                               .cell_height = cell_degrees, .compute_value = get_peak_elevation});
    for (int column = 66; column < 140; column += 7)
        for (int row = 50; row < 100; row += 6)
            ADD_RECORDS("records.csv", "Alpine a",
                        {60 + (column + 0.5) * cell_degrees, 60 - (row + 0.5) * cell_degrees});
    run_ok("rangekit fit records.csv --layers height.tif --trust-coordinates -o model.safetensors");
    RK_AUTO(rk_model) model = load_model("model.safetensors");
    rk_predictors *layers = open_layers("height.tif");
    model.layers = layers;
    comparison_result result = compare_with_exhaustive_scan(&model, RK_UNSET, (float[]){0.5F, 0.9F, 0.17F});
    /* Each of the 99 recorded peaks has at least one cell in each level. */
    assert_true(result.cell_count >= 99 * (size_t)RK_LEVEL_COUNT &&
                result.mismatch_count * 1000 < result.cell_count);
    rk_layers_free(layers);
}

TEST(the_logit_bound_is_tight_and_never_exceeded) {
    constexpr size_t POINT_COUNT = 9;
    constexpr size_t FEATURE_COUNT = 13;
    rk_random random = {6};
    rk_feature_bounds *bounds =
        allocate_test_memory(rk_feature_bounds_count_floats(FEATURE_COUNT), sizeof(float));
    for (size_t trial = 0; trial < 200; trial++) {
        float features[POINT_COUNT * FEATURE_COUNT], head[FEATURE_COUNT];
        double spread = pow(10, -(double)(trial % 8));
        for (size_t i = 0; i < countof(features); i++) {
            head[i % FEATURE_COUNT] = (float)rk_random_normal(&random);
            features[i] = (float)((double)(i % FEATURE_COUNT) + spread * rk_random_normal(&random));
        }
        rk_compute_feature_bounds(features, POINT_COUNT, FEATURE_COUNT, bounds);
        for (size_t point = 0; point < POINT_COUNT; point++) {
            double logit = 0;
            for (size_t k = 0; k < FEATURE_COUNT; k++)
                logit += (double)head[k] * features[point * FEATURE_COUNT + k];
            double slack = rk_compute_max_logit(bounds, head, FEATURE_COUNT) - logit;
            assert_true(slack >= 0 && slack < 0.01 + 100 * spread);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(pruning_a_network_gives_exactly_the_same_cells),
        SCRATCH_TEST(pruning_the_default_model_preserves_continental_and_island_ranges),
        SCRATCH_TEST(pruning_the_default_model_finds_isolated_peaks_between_sampled_cells),
        SCRATCH_TEST(the_logit_bound_is_tight_and_never_exceeded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
