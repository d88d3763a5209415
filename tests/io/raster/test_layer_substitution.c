/* Tests of prediction with layers other than those that the model was fitted on. */
#include "support/gis_fixtures.h"

#include <sys/stat.h>

constexpr int RASTER_SIZE = 16;

/* From 0 to 30. */
static double compute_temperature(int band, int column, int row) {
    return band + column + row;
}

/* Stripes of classes 1, 2 and 3. */
static double compute_soil_class(int, int column, int) {
    return 1 + column % 3;
}

static void write_layer(const char *path, double (*compute_value)(int, int, int), double scale,
                        double offset) {
    write_raster(path, (test_raster){.width = RASTER_SIZE,
                                     .height = RASTER_SIZE,
                                     .left = 10,
                                     .top = 52,
                                     .cell_width = 0.5,
                                     .cell_height = 0.5,
                                     .compute_value = compute_value,
                                     .scale = scale,
                                     .offset = offset});
}

static void fit_model(const char *options) {
    mkdir("training", 0777);
    write_layer("training/warmth.tif", compute_temperature, 1, 0);
    write_layer("training/soil.tif", compute_soil_class, 1, 0);
    write_text("in.csv",
               "species,lon,lat\na,13.2,48.3\na,13.1,48.9\na,14.6,47.4\na,13.7,47.8\na,14.8,48.6\n");
    run_ok("rangekit fit in.csv --layers training -o model %s", options);
}

static run_result run_predict(const char *layers) {
    return run("rangekit predict model --points in.csv %s", layers);
}

#define SMALL_NETWORK "--model sinr --width 4 --epochs 1"
#define OTHER_TEMPERATURE "--layers training/soil.tif --layers warmth.tif"

TEST(layers_are_matched_by_name_and_a_missing_one_is_listed) {
    fit_model(SMALL_NETWORK);
    write_layer("aridity.tif", compute_temperature, -1, 0);
    assert_string_equal(
        run_predict("--layers training/warmth.tif --layers aridity.tif --layers training/soil.tif").out,
        run_ok("rangekit predict model --points in.csv --layers training").out);
    run_result result = run_predict("--layers training/soil.tif --layers aridity.tif");
    assert_exit(result, 1, "missing: warmth");
    assert_contains(result.err, "soil, warmth");
    assert_contains(result.err, "aridity, soil");
    assert_exit(run_predict(""), 1, "missing: soil, warmth");
}

TEST(other_units_are_rejected_or_flagged_but_a_shifted_climate_is_not) {
    fit_model(SMALL_NETWORK);
    write_layer("warmth.tif", compute_temperature, 1, 273);
    assert_exit(run_predict(OTHER_TEMPERATURE), 1,
                "layer warmth runs from 273 to 303, but the model was fitted on 0 to 30");
    assert_exit(run_predict(OTHER_TEMPERATURE " --extrapolate"), 0, "Check its units");

    write_layer("warmth.tif", compute_temperature, 0.1, 0);
    assert_exit(run_predict(OTHER_TEMPERATURE), 0, "runs from 0 to 3,");
    write_layer("warmth.tif", compute_temperature, 1.5, 0);
    assert_exit(run_predict(OTHER_TEMPERATURE), 0, "runs from 0 to 45,");
    write_layer("warmth.tif", compute_temperature, 1, 4);
    assert_string_equal(run_predict(OTHER_TEMPERATURE).err, "");
}

TEST(unseen_classes_score_alike_regardless_of_their_codes) {
    static const char OTHER_SOIL[] = "--layers training/warmth.tif --layers soil.tif";
    fit_model("--categorical soil");
    write_layer("soil.tif", compute_soil_class, 1, 3);
    run_result shifted = run_predict(OTHER_SOIL);
    assert_exit(shifted, 0, "Layer soil has classes from 4 to 6, but the model was fitted on 1 to 3");
    write_layer("soil.tif", compute_soil_class, 100, 0);
    assert_string_equal(run_predict(OTHER_SOIL).out, shifted.out);
    assert_string_not_equal(run_predict("--layers training").out, shifted.out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(layers_are_matched_by_name_and_a_missing_one_is_listed),
        SCRATCH_TEST(other_units_are_rejected_or_flagged_but_a_shifted_climate_is_not),
        SCRATCH_TEST(unseen_classes_score_alike_regardless_of_their_codes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
