/* Tests of reading and writing Maxent's .lambdas files. */
#include "support/gis_fixtures.h"

#include "io/model/model_file.h"

#include <math.h>
#include <stdcountof.h>
#include <stdio.h>

#define HEADER_LINES                                                                                         \
    "linearPredictorNormalizer, 4.0\ndensityNormalizer, 2.0E1\nnumBackgroundPoints, 100\nentropy, 3.0\n"

static const char ALL_FEATURE_KINDS[] = "\xEF\xBB\xBF(soil=1.0), 0.0, 0.0, 1.0\r\n"
                                        "(soil=3.0), 0.5, 0.0, 1.0\r\n"
                                        "heat, 1.0, 0.0, 10.0\n"
                                        "rain fall, 0.0, 2.0, 6.0\n"
                                        "heat^2, -2.0, 0.0, 100.0\n"
                                        "heat*rain fall, 3.0, 0.0, 50.0\n"
                                        "(4.0<rain fall), 0.25, 0.0, 1.0\n"
                                        "'heat, 0.7, 4.0, 10.0\n"
                                        "`rain fall, -1.5, 2.0, 5.0\n\n" HEADER_LINES;

/* Each row's heat, rain and soil, and its linear predictor with clamping, computed by hand. */
static const struct {
    float values[3];
    double linear_predictor;
} ROWS[] = {
    {{5, 4, 3}, 0.5 + 0.5 - 0.5 + 1.2 + 0.25 + 0.7 / 6 - 0.5},
    {{2, 3, 7}, 0.2 - 0.08 + 0.36 - 1},
    {{20, 0, 1}, 1 - 2 + 1.2 + 0.7 - 1.5},
    {{10, 6, 1}, 1 - 2 + 3 + 0.25 + 0.7},
};

static void write_sites(void) {
    FILE *file = fopen("sites.csv", "w");
    require(file, "cannot write sites.csv");
    fprintf(file, "site,soil,rain fall,heat\n");
    for (size_t i = 0; i < countof(ROWS); i++)
        fprintf(file, "%zu,%g,%g,%g\n", i, ROWS[i].values[2], ROWS[i].values[1], ROWS[i].values[0]);
    fclose(file);
}

/* Returns the first species' score in the 0-based `row` of predict's output. */
static double parse_score(const char *table, size_t row) {
    for (size_t i = 0; i <= row; i++)
        table = strchr(table, '\n') + 1;
    return strtod(strchr(table, ',') + 1, nullptr);
}

TEST(every_feature_kind_matches_hand_computed_scores) {
    write_text("Puma_concolor.lambdas", ALL_FEATURE_KINDS);
    write_sites();
    const char *cloglog = run_ok("rangekit predict Puma_concolor.lambdas --points sites.csv").out;
    const char *unclamped =
        run_ok(
            "rangekit predict Puma_concolor.lambdas --points sites.csv --output-format raw --clamping none")
            .out;
    assert_contains(cloglog, "site,Puma concolor\n");
    for (size_t i = 0; i < countof(ROWS); i++)
        assert_near(parse_score(cloglog, i), 1 - exp(-exp(ROWS[i].linear_predictor - 4 + 3) / 20), 1e-7);
    assert_near(log(parse_score(unclamped, 2) * 20) + 4, 2 - 8 + 0.7 * 16 / 6 - 2.5, 1e-6);
}

TEST(cumulative_output_requires_the_omission_table) {
    write_text("a.lambdas", ALL_FEATURE_KINDS);
    write_sites();
    assert_exit(run("rangekit predict a.lambdas --points sites.csv --output-format cumulative"), 1,
                "_omission.csv");
    write_text("a_omission.csv",
               "Raw value,Corresponding cumulative value,Other\n1E-3,10,0\n0.011,60,0\n0.015,100,1\n");
    const char *out = run_ok("rangekit predict a.lambdas --points sites.csv --output-format cumulative").out;
    assert_near(parse_score(out, 0), 0.1 + 50 * (exp(ROWS[0].linear_predictor - 4) / 20 - 0.001), 1e-6);
    assert_near(parse_score(out, 3), 1, 0);
}

TEST(a_malformed_file_is_rejected_with_its_line_number) {
    static const char *const CASES[][2] = {
        {"", "no line for linearPredictorNormalizer"},
        {HEADER_LINES, "no features"},
        {"a, 1, 0, 1\n" HEADER_LINES HEADER_LINES, "line 6 repeats"},
        {"a, 1, 0, 1\nb, 1, 0\n" HEADER_LINES, "line 2 is not"},
        {"a, NaN, 0, 1\n" HEADER_LINES, "line 1 is not"},
        {"a, 1,5, 0,0, 1,0\n" HEADER_LINES, "line 1 is not"},
        {"a, 1, 2, 1\n" HEADER_LINES, "minimum above"},
        {"a^3, 1, 0, 1\n" HEADER_LINES, "names no feature"},
        {"a*b*c, 1, 0, 1\n" HEADER_LINES, "names no feature"},
        {"(a=wet), 1, 0, 1\n" HEADER_LINES, "names no feature"},
        {"'a, 1, 0, 1\n" HEADER_LINES, "the range of a"},
        {"a, 1, 0, 1\n(a=1), 1, 0, 1\n" HEADER_LINES, "as both continuous and categorical"},
        {"a, 1e200, 0, 1\n" HEADER_LINES, "out-of-range number"},
    };
    for (size_t i = 0; i < countof(CASES); i++) {
        RK_AUTO(rk_model) model = {};
        write_text("bad.lambdas", CASES[i][0]);
        assert_int_equal(rk_model_load(ctx, "bad.lambdas", &model), RK_ERROR_INPUT);
        assert_contains(rk_context_error(ctx), "bad.lambdas");
        assert_contains(rk_context_error(ctx), CASES[i][1]);
        rk_clear_error(ctx);
    }
}

static void write_tables(const char *second_predictor) {
    FILE *records = fopen("records.csv", "w"), *background = fopen("background.csv", "w");
    require(records && background, "cannot write the tables");
    fprintf(records, "species,x,y,heat,%s,soil\n", second_predictor);
    fprintf(background, "species,x,y,heat,%s,soil\n", second_predictor);
    for (int i = 0; i < 500; i++) {
        int heat = i * 37 % 101, rain = i * i % 53, soil = 10 + i % 3;
        fprintf(background, "background,%d,0,%g,%d,%d\n", i, heat / 7.0, rain, soil);
        if (abs(heat - 60) + rain + soil * 9 + i % 29 < 160)
            fprintf(records, "%s,%d,0,%g,%d,%d\n", i % 5 ? "Puma concolor" : "Lynx rufus", i, heat / 7.0,
                    rain, soil);
    }
    fclose(records);
    fclose(background);
}

#define FIT_COMMAND                                                                                          \
    "rangekit fit records.csv --background background.csv --categorical soil -o model.safetensors "

TEST(written_files_read_back_to_the_same_scores) {
    write_tables("rain");
    run_ok(FIT_COMMAND "--model maxent --features lqpht --regularisation 0.2");
    run_ok("rangekit lambdas model.safetensors -o out");
    assert_contains(read_file("out/maxent.csv", nullptr), "Puma concolor,Puma_concolor.lambdas,lqpht,0.2,");
    assert_contains(read_file("out/Lynx_rufus.lambdas", nullptr), "(soil=10.0), ");
    const char *scores =
        run_ok("rangekit predict model.safetensors --points background.csv --output-format cumulative").out;
    assert_contains(scores, "Lynx rufus,Puma concolor\n");
    assert_string_equal(run_ok("rangekit predict out --points background.csv --output-format cumulative").out,
                        scores);
}

TEST(unrepresentable_models_are_rejected) {
    write_tables("rain^2");
    run_ok(FIT_COMMAND "--model maxent");
    assert_exit(run("rangekit lambdas model.safetensors -o out"), 1, "cannot hold the name 'rain^2'");
    assert_false(file_exists("out"));
    run_ok(FIT_COMMAND "--model hddt --force");
    assert_exit(run("rangekit lambdas model.safetensors -o out"), 1, "only maxent");
    assert_int_equal(run("rangekit predict model.safetensors --points background.csv --clamping none").status,
                     2);
}

/* The layer rises from 0 to 9 eastwards, and the records lie at 7 and 8. */
TEST(a_file_is_thresholded_and_mapped_on_layers) {
    write_text("a.lambdas", "heat, 3.0, 0.0, 9.0\n" HEADER_LINES);
    write_raster("heat.tif", (test_raster){.width = 10, .height = 1, .left = 20, .top = 5});
    write_text("records.csv", "species,longitude,latitude\na,27.5,4.5\na,28.5,4.5\n");
    run_ok("rangekit threshold a.lambdas records.csv --layers heat.tif --rule lpt -o thresholds.csv");
    run_ok(
        "rangekit ranges a.lambdas --layers heat.tif --thresholds thresholds.csv --mask none -o ranges.gpkg");
    GDALDatasetH ranges = open_dataset("ranges.gpkg", GDAL_OF_VECTOR);
    OGREnvelope extent;
    assert_int_equal(OGR_L_GetExtent(GDALDatasetGetLayer(ranges, 0), &extent, true), OGRERR_NONE);
    assert_near(extent.MinX, 27, 0.2);
    GDALClose(ranges);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_feature_kind_matches_hand_computed_scores),
        SCRATCH_TEST(cumulative_output_requires_the_omission_table),
        SCRATCH_TEST(a_malformed_file_is_rejected_with_its_line_number),
        SCRATCH_TEST(written_files_read_back_to_the_same_scores),
        SCRATCH_TEST(unrepresentable_models_are_rejected),
        SCRATCH_TEST(a_file_is_thresholded_and_mapped_on_layers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
