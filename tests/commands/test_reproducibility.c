/* For every model, results do not depend on threads, row order, memory, batching or the species selected. */
#include "support/command_fixtures.h"

#include "models/scorer.h"

/* SINR scores the whole globe, so it gets a coarse resolution to save time. */
static const char *get_resolution_option(size_t model) {
    return strstr(MODELS[model], "sinr") ? "--resolution 3" : "";
}

static double compute_climate(int band, int column, int row) {
    return sin(0.1 * column + band) + cos(0.13 * row);
}

static const char *prepare_layers_option(size_t model) {
    if (!file_exists("climate.tif"))
        write_raster("climate.tif", (test_raster){.width = 180,
                                                  .height = 90,
                                                  .band_count = 2,
                                                  .left = -180,
                                                  .top = 90,
                                                  .cell_width = 2,
                                                  .cell_height = 2,
                                                  .compute_value = compute_climate});
    return strstr(MODELS[model], "hull") || strstr(MODELS[model], "buffer") ? "" : "--layers climate.tif";
}

static void assert_same_results(const char *a, const char *b) {
    run_ok(
        "for file in model.safetensors species.csv ranges.gpkg; do cmp %s/$file %s/$file >&2 || exit 1; done",
        a, b);
}

TEST(map_equals_fit_then_threshold_then_ranges) {
    write_three_species();
    run_ok("echo 'Beta b,NA,3' >> records.csv && rangekit clean records.csv -o clean.csv");
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        const char *resolution = get_resolution_option(i), *layers = prepare_layers_option(i);
        run_ok("rangekit map records.csv %s %s %s -o out --force", MODELS[i], resolution, layers);
        run_ok("rangekit fit clean.csv %s %s %s -o model --force", MODELS[i], resolution, layers);
        run_ok("rangekit threshold model clean.csv %s %s > thresholds.csv", resolution, layers);
        run_ok("rangekit ranges model --thresholds thresholds.csv %s %s -o ranges.gpkg --force", resolution,
               layers);
        assert_true(are_files_equal("model", "out/model.safetensors"));
        assert_true(are_files_equal("ranges.gpkg", "out/ranges.gpkg"));
        assert_string_equal(read_table_text("thresholds.csv", "Beta b", "threshold"),
                            read_table_text("out/species.csv", "Beta b", "threshold"));
        assert_true(range_contains("ranges.gpkg", "Beta b", (rk_point){27.5, -12.5}));
    }
}

TEST(results_do_not_depend_on_thread_count_or_row_order) {
    write_three_species();
    run_ok("(head -n 1 records.csv; tail -n +2 records.csv | sort -t . -k 3) > shuffled.csv");
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        run_ok("rangekit map records.csv %s %s %s --threads 1 -o a --force", MODELS[i],
               get_resolution_option(i), prepare_layers_option(i));
        run_ok("rangekit map shuffled.csv %s %s %s --threads 2 -o b --force", MODELS[i],
               get_resolution_option(i), prepare_layers_option(i));
        assert_same_results("a", "b");
    }
}

TEST(training_with_many_shards_depends_only_on_the_seed) {
    char name[16];
    for (int s = 0; s < 400; s++) {
        snprintf(name, sizeof name, "Species %d", s);
        add_random_records("records.csv", name, (rk_box){20, 0, 30, 10}, 4);
    }
    const char *fit =
        "rangekit fit --model sinr --width 128 --blocks 1 --epochs 1 --record-cap 3 --batch-size 900";
    run_ok("(head -n 1 records.csv; tail -n +2 records.csv | sort -t . -k 3) > shuffled.csv");
    run_ok("%s records.csv --threads 1 -o a && %s shuffled.csv --threads 3 -o b", fit, fit);
    run_ok("%s records.csv --seed 2 -o c", fit);
    assert_true(are_files_equal("a", "b"));
    RK_AUTO(rk_model) first = load_model("a");
    RK_AUTO(rk_model) other = load_model("c");
    assert_true(score_point(&first, name, (rk_point){25, 5}) != score_point(&other, name, (rk_point){25, 5}));
}

TEST(selecting_a_species_does_not_change_its_results) {
    write_three_species();
    add_random_records("records.csv", "Neighbour n", (rk_box){24, -16, 31, -9}, 200);
    write_text("selected.txt", "species\r\n Beta  b\r\nUnknown u\r\n");
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        const char *resolution = get_resolution_option(i), *layers = prepare_layers_option(i);
        run_ok("rangekit map records.csv %s %s %s -o all --force", MODELS[i], resolution, layers);
        run_result single_species_run =
            run_ok("rangekit map records.csv %s %s %s --species @selected.txt -o one --force", MODELS[i],
                   resolution, layers);
        assert_contains(single_species_run.err, "Unknown u");
        assert_string_equal(read_table_text("one/species.csv", "Alpha a", "status"), "not requested");
        run_ok("rangekit ranges all/model.safetensors --thresholds one/species.csv %s %s --species 'Beta b' "
               "-o b.gpkg --force",
               resolution, layers);
        assert_string_equal(run_ok("grep Beta all/species.csv").out, run_ok("grep Beta one/species.csv").out);
        assert_true(read_range_area_km2("b.gpkg", "Beta b") ==
                    read_range_area_km2("one/ranges.gpkg", "Beta b"));
    }
}

static void check_batch_independence(const char *options) {
    constexpr size_t POINT_COUNT = 400;
    constexpr size_t SPECIES_COUNT = 70;
    size_t species[SPECIES_COUNT];
    rk_point points[POINT_COUNT];
    rk_random random = {6};
    for (size_t i = 0; i < POINT_COUNT; i++) {
        species[i % SPECIES_COUNT] = i % SPECIES_COUNT;
        points[i] = (rk_point){rk_random_between(&random, 19, 25), rk_random_between(&random, -1, 5)};
    }
    run_ok("rangekit fit records.csv %s -o model --force", options);
    RK_AUTO(rk_model) model = load_model("model");
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    float (*scores)[POINT_COUNT] = allocate_test_memory(SPECIES_COUNT, sizeof *scores);
    assert_ok(rk_scorer_new(ctx, &model, &scorer));
    assert_ok(rk_scorer_score_points(ctx, scorer, 0, points, POINT_COUNT, species, SPECIES_COUNT, scores[0],
                                     POINT_COUNT));
    for (size_t i = 0; i < POINT_COUNT; i++)
        require(scores[i % SPECIES_COUNT][i] ==
                    score_point(&model, model.species.items[i % SPECIES_COUNT], points[i]),
                "%s: point %zu has a different score alone than in a batch", options, i);
}

/* Otherwise a threshold equal to the score at a point might exclude that point from the range. */
TEST(a_score_is_bit_identical_alone_and_in_a_batch) {
    char name[16];
    for (int s = 0; s < 70; s++) {
        snprintf(name, sizeof name, "Species %d", s);
        add_random_records("records.csv", name, (rk_box){20, 0, 24, 4}, 5);
    }
    for (size_t i = 0; i < MODEL_COUNT; i++)
        check_batch_independence(MODELS[i]);
    check_batch_independence("--model sinr --width 137 --blocks 2 --epochs 1");
}

TEST(a_small_memory_budget_gives_the_same_ranges) {
    char name[16];
    for (int s = 0; s < 300; s++) {
        snprintf(name, sizeof name, "Species %d", s);
        add_random_records("records.csv", name, (rk_box){20, 0, 21, 1}, 3);
    }
    run_ok("rangekit map records.csv --model hull -o a && rangekit map records.csv --model hull --memory 64M "
           "-o b");
    assert_same_results("a", "b");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(map_equals_fit_then_threshold_then_ranges),
        SCRATCH_TEST(results_do_not_depend_on_thread_count_or_row_order),
        SCRATCH_TEST(training_with_many_shards_depends_only_on_the_seed),
        SCRATCH_TEST(selecting_a_species_does_not_change_its_results),
        SCRATCH_TEST(a_score_is_bit_identical_alone_and_in_a_batch),
        SCRATCH_TEST(a_small_memory_budget_gives_the_same_ranges),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
