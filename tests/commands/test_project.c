/* The project command: range change, MESS and dispersal limits. */
#include "support/command_fixtures.h"

#include <stdcountof.h>

/* The layers span 20 to 30 E and 2 S to 2 N, where a degree of longitude makes a strip of this area. */
constexpr double STRIP_KM2 = 4 * 111.32 * 110.57;

static double compute_present_heat(int, int column, int) {
    return (column + 0.5) / 10;
}

/* Warmer by 2 in the north, cooler by 1 in the south, and NoData east of 29 E. */
static double compute_future_heat(int band, int column, int row) {
    return column >= 90 ? NAN : compute_present_heat(band, column, row) + (row < 20 ? 2 : -1);
}

static void write_climates(void) {
    test_raster raster = {.width = 100,
                          .height = 40,
                          .left = 20,
                          .top = 2,
                          .cell_width = 0.1,
                          .compute_value = compute_present_heat};
    run_ok("mkdir present future");
    write_raster("present/heat.tif", raster);
    raster.compute_value = compute_future_heat;
    write_raster("future/heat.tif", raster);
    add_random_records("records.csv", "Puma", (rk_box){25, -2, 30, 2}, 30);
}

static void assert_area_in_strips(const char *column, double expected_strips) {
    assert_near(read_table_number("out/change.csv", "Puma", column) / STRIP_KM2, expected_strips, 0.06);
}

#define PROJECT_LAMBDAS                                                                                      \
    "rangekit project Puma.lambdas records.csv --layers present --onto future --thresholds thresholds.csv "  \
    "--region "                                                                                              \
    "all.gpkg --background all --output-format raw --force -o out "

TEST(gain_and_loss_match_model_formula) {
    write_climates();
    write_box("all.gpkg", (rk_box){20, -2, 30, 2});
    /* The score is exp(heat / 10 - 1), so the range is where heat is at least 5. */
    write_text("Puma.lambdas", "heat, 1, 0, 10\nlinearPredictorNormalizer, 1\ndensityNormalizer, "
                               "1\nnumBackgroundPoints, 4\nentropy, 0\n");
    write_text("thresholds.csv", "species,threshold\nPuma,0.60653\n");
    assert_contains(run_ok(PROJECT_LAMBDAS).err, "not as loss or gain");
    assert_area_in_strips("present_km2", 5);
    assert_area_in_strips("gain_km2", 2.0 / 2);
    assert_area_in_strips("loss_km2", 1.0 / 2);
    /* Sampling fills NoData within two pixels of a valid one. */
    assert_area_in_strips("unknown_km2", 0.8);
    assert_area_in_strips("stable_km2", 5 - 0.5 - 0.8);
    assert_area_in_strips("projected_km2", 5 - 0.5 - 0.8 + 1);
    assert_area_in_strips("novel_km2", 1.2 / 2);
    assert_near(read_table_number("out/change.csv", "Puma", "change_percent"), 100 * 0.5 / 4.2, 2);
    assert_contains(read_table_text("out/change.csv", "Puma", "status"), "partial");
    assert_true(range_contains("out/change.gpkg", "Puma", (rk_point){23.5, 1}));
    assert_false(range_contains("out/change.gpkg", "Puma", (rk_point){25.5, -1}));

    assert_near(read_raster_value("out/scores.tif", 0, (rk_point){23.55, 1.05}), exp(0.555 - 1), 1e-6);
    assert_true(isnan(read_raster_value("out/scores.tif", 0, (rk_point){29.55, 1.05})));
    static const rk_point POINTS_BY_CLASS[] = {{21, 1}, {25.5, -1}, {27, 1}, {24, 1}};
    for (size_t value = 0; value < countof(POINTS_BY_CLASS); value++)
        assert_near(read_raster_value("out/change.tif", 0, POINTS_BY_CLASS[value]), value, 0);
    assert_near(read_raster_value("out/change.tif", 0, (rk_point){29.55, 1.05}), 255, 0);
    /* The MESS reference is every pixel, from 0.05 to 9.95. A heat of 10.55 is outside it, and 2.05 is at its
     * 20th percentile. */
    assert_near(read_raster_value("out/mess.tif", 0, (rk_point){28.55, 1.05}), -100 * 0.6 / 9.9, 1e-4);
    assert_near(read_raster_value("out/mess.tif", 0, (rk_point){23.05, -1.05}), 40, 2.01);
    assert_near(read_raster_value("out/dissimilar.tif", 0, (rk_point){28.55, 1.05}), 0, 0);

    run_ok(PROJECT_LAMBDAS "--dispersal 0");
    assert_area_in_strips("gain_km2", 0);
    assert_string_equal(read_table_text("out/change.csv", "Puma", "gain_limit"), "0 km");
}

/* The values repeat every 10 degrees of longitude. */
static double compute_periodic_value(int band, int column, int row) {
    return band ? row : column % 20;
}

#define BAYES "records.csv --layers present --model bayes --background-size 500 --force "

TEST(gain_outside_study_area_requires_dispersal) {
    run_ok("mkdir present");
    write_raster("present/climate.tif", (test_raster){.width = 40,
                                                      .height = 10,
                                                      .band_count = 2,
                                                      .left = 15,
                                                      .top = 5,
                                                      .cell_width = 0.5,
                                                      .compute_value = compute_periodic_value});
    add_random_records("records.csv", "Alpha a", (rk_box){17, 2, 18.5, 3.5}, 40);
    add_random_records("records.csv", "Beta b", (rk_box){20, -20, 21, -19}, 10);
    run_ok("rangekit map " BAYES "--no-report -o map");
    double area = read_table_number("map/species.csv", "Alpha a", "area_km2");
    assert_contains(run_ok("rangekit project " BAYES "--onto present --threads 3 -o out").err,
                    "limited to each species' study area");
    assert_near(read_table_number("out/change.csv", "Alpha a", "stable_km2"), area, 1e-4 * area);
    assert_near(read_table_number("out/change.csv", "Alpha a", "change_percent"), 0, 0);
    assert_string_equal(read_table_text("out/change.csv", "Beta b", "status"), "no threshold");
    assert_true(isnan(read_raster_value("out/scores.tif", 0, (rk_point){27.7, 2.7})));
    run_ok("rangekit project map/model.safetensors records.csv --layers present --onto present "
           "--background-size 500 "
           "--thresholds map/species.csv --threads 1 --memory 64M -o loaded && diff -r out loaded");

    run_ok("rangekit project " BAYES "--onto present --dispersal 500 -o out");
    assert_near(read_table_number("out/change.csv", "Alpha a", "gain_km2"), 0, 0);
    run_ok("rangekit project " BAYES "--onto present --dispersal unlimited -o out");
    assert_near(read_table_number("out/change.csv", "Alpha a", "gain_km2"), area, 0.05 * area);
    assert_near(read_table_number("out/change.csv", "Alpha a", "suitable_now_km2"),
                read_table_number("out/change.csv", "Alpha a", "gain_km2"), 0);
    assert_near(read_table_number("out/change.csv", "Alpha a", "change_percent"), 0, 0);
    assert_near(read_raster_value("out/change.tif", 0, (rk_point){27.7, 2.7}), 3, 0);

    run_ok("rangekit map " BAYES
           "--rule fixed --value 0.9 --no-report -o map && rangekit project map records.csv "
           "--layers present --onto present --background-size 500 --force -o out");
    assert_near(read_table_number("out/change.csv", "Alpha a", "threshold"), 0.9, 1e-6);
}

TEST(spatial_model_warns_and_reports_nodata_as_unknown) {
    write_climates();
    assert_contains(run_ok("rangekit project records.csv --layers present --onto future -o out").err,
                    "Warning: model auto uses location");
    assert_string_equal(read_table_text("out/change.csv", "Puma", "gain_limit"), "place");
    assert_false(range_contains("out/change.gpkg", "Puma", (rk_point){29.6, 0}));
    assert_true(read_table_number("out/change.csv", "Puma", "unknown_km2") > STRIP_KM2 / 2);
}

static double compute_step_value(int, int column, int) {
    return column >= 50;
}

/* The layer varies only outside the study area, so no model can use it. */
TEST(a_model_that_ignores_the_layers_has_the_status_constant) {
    static const char *const MODEL_NAMES[] = {"maxent", "ensemble"};
    write_raster("step.tif", (test_raster){.width = 100,
                                           .height = 40,
                                           .left = 20,
                                           .top = 2,
                                           .cell_width = 0.1,
                                           .compute_value = compute_step_value});
    write_box("west.gpkg", (rk_box){20, -2, 24, 2});
    add_random_records("records.csv", "Puma", (rk_box){21, -1, 23, 1}, 30);
    for (size_t i = 0; i < countof(MODEL_NAMES); i++) {
        run_ok("rangekit project records.csv --layers step.tif --onto step.tif --region west.gpkg --model %s "
               "--background-size 200 --force -o out",
               MODEL_NAMES[i]);
        assert_contains(read_table_text("out/change.csv", "Puma", "status"), "constant");
    }
}

TEST(invalid_inputs_fail_without_output) {
    write_climates();
    write_box("all.gpkg", (rk_box){20, -2, 30, 2});
    run_ok("mkdir kelvin && rangekit fit records.csv --model hull -o hull && rangekit fit " BAYES
           "--region all.gpkg -o model");
    write_raster("kelvin/heat.tif",
                 (test_raster){.width = 4, .height = 4, .left = 20, .top = 2, .scale = 1, .offset = 273});
    run_ok("cp present/heat.tif rain.tif");
    static const struct {
        const char *arguments;
        int exit_status;
        const char *message;
    } CASES[] = {
        {"records.csv --layers present", 2, "--onto"},
        {"hull records.csv --layers present --onto future", 2, "has no predictors"},
        {"model records.csv --layers present --onto future", 2, "fitted with --region"},
        {BAYES "--onto future --dispersal far", 2, "or unlimited"},
        {BAYES "--onto future --thresholds thresholds.csv", 2, "needs the model that they belong to"},
        {BAYES "--onto kelvin", 1, "Check its units"},
        {BAYES "--onto rain.tif", 1, "Give them with --onto"},
        {"model records.csv --region all.gpkg --layers future --onto present", 2, "swap them"},
    };
    for (size_t i = 0; i < countof(CASES); i++)
        assert_exit(run("rangekit project %s -o out", CASES[i].arguments), CASES[i].exit_status,
                    CASES[i].message);
    assert_false(file_exists("out/change.csv"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(gain_and_loss_match_model_formula),
        SCRATCH_TEST(gain_outside_study_area_requires_dispersal),
        SCRATCH_TEST(spatial_model_warns_and_reports_nodata_as_unknown),
        SCRATCH_TEST(a_model_that_ignores_the_layers_has_the_status_constant),
        SCRATCH_TEST(invalid_inputs_fail_without_output),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
