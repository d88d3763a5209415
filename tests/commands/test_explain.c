/* The explain command: variable importance, response curves, correlations and the jackknife. */
#include "support/command_fixtures.h"

#include "analysis/explanation/correlation.h"

#include <stdcountof.h>
#include <stdio.h>

/* Returns the number in `column` (from 0) of the first row of the CSV at `path` that starts with
 * `row_prefix`. */
static double read_row_number(const char *path, const char *row_prefix, int column) {
    char key[256];
    snprintf(key, sizeof key, "\n%s", row_prefix);
    const char *field = strstr(read_file(path, nullptr), key);
    require(field, "%s has no row %s", path, row_prefix);
    for (int i = 0; i < column; i++)
        field = strchr(field, ',') + 1;
    return *field == 'N' ? NAN : strtod(field, nullptr);
}

/* Column indexes in importance.csv, jackknife.csv and curves.csv. */
enum { IMPORTANCE = 2, AUROC, AUROC_DROP };
enum { GAIN = 3, TRAINING_AUROC, HELDOUT_AUROC };
enum { SCORE = 4 };

TEST(correlations_match_hand_computed_values) {
    float values[] = {1, 2, 0, 7, 3, 2, 4, 0, 7, 3, 3, 5, 1, 7, 3, 4, 4, 1, 9, 3, 5, 5, 1, 9, 3};
    rk_correlation pairs[10], by_predictors[5][5] = {};
    assert_ok(rk_compute_correlations(ctx, &(rk_sites){.predictor_count = 5, .count = 5, .values = values},
                                      (bool[]){false, false, true, true, false}, pairs));
    for (size_t i = 0; i < countof(pairs); i++) {
        by_predictors[pairs[i].first_predictor][pairs[i].second_predictor] = pairs[i];
        assert_int_equal(isnan(pairs[i].value) != 0, i >= 6);
        assert_false(i && fabs(pairs[i].value) > fabs(pairs[i - 1].value));
    }
    /* The centered cross products sum to 6, and the squares to 10 and 6; for the ranks, to 7, 10 and 9. */
    assert_near(by_predictors[0][1].value, 6 / sqrt(60), 1e-12);
    assert_near(by_predictors[0][1].spearman, 7 / sqrt(90), 1e-12);
    /* The category means of 1.5 and 4 explain 7.5 of the total sum of squares of 10. */
    assert_near(by_predictors[0][2].value, sqrt(0.75), 1e-12);
    assert_string_equal(by_predictors[0][2].measure, "eta");
    /* The contingency table is 2, 0, 1, 2. */
    assert_near(by_predictors[2][3].value, (2 * 2 - 0 * 1) / sqrt(2 * 3 * 3 * 2), 1e-12);
}

static double compute_expected_score(double heat, double rain, int soil) {
    return 1 - exp(-exp(heat / 5 + heat * rain / 100 + (soil == 2) - 4));
}

TEST(curves_and_importance_match_model_formula) {
    write_text("Puma.lambdas",
               "heat, 2, 0, 10\nrain, 0, 0, 10\nwind, 0, 0, 10\nheat*rain, 1, 0, 100\n(soil=2.0), 1, 0, 1\n"
               "linearPredictorNormalizer, 4\ndensityNormalizer, 1\nnumBackgroundPoints, 4\nentropy, 0\n");
    write_text("samples.csv",
               "species,x,y,heat,rain,wind,soil\nPuma,1,1,9,2,5,2\nPuma,2,1,6,3,1,2\nPuma,3,1,3,10,3,1\n");
    write_text(
        "background.csv",
        "species,x,y,heat,rain,wind,soil\nb,1,2,0,0,0,1\nb,2,2,10,0,10,1\nb,3,2,1,1,2,3\nb,4,2,2,2,7,1\n");
    run_ok("rangekit explain Puma.lambdas samples.csv --background background.csv --shuffles 200 -o out");
    assert_near(read_row_number("out/curves.csv", "Puma,heat,at_means,4,", SCORE),
                compute_expected_score(4, 5, 2), 1e-5);
    assert_near(read_row_number("out/curves.csv", "Puma,soil,at_means,3,", SCORE),
                compute_expected_score(6, 5, 3), 1e-5);
    assert_near(read_row_number("out/curves.csv", "Puma,heat,averaged,10,", SCORE),
                (compute_expected_score(10, 2, 2) + compute_expected_score(10, 3, 2) +
                 compute_expected_score(10, 10, 1)) /
                    3,
                1e-5);
    /* Of the 12 presence-background pairs, only the last presence and the hottest background row are
     * misordered. */
    assert_near(read_row_number("out/importance.csv", "Puma,heat", AUROC), 11.0 / 12, 1e-6);
    assert_near(read_row_number("out/importance.csv", "Puma,wind", AUROC_DROP), 0, 0);
    double heat = read_row_number("out/importance.csv", "Puma,heat", AUROC_DROP),
           soil = read_row_number("out/importance.csv", "Puma,soil", AUROC_DROP),
           rain = read_row_number("out/importance.csv", "Puma,rain", AUROC_DROP);
    assert_true(heat > 0.05 && soil > 0.02);
    assert_near(read_row_number("out/importance.csv", "Puma,heat", IMPORTANCE),
                100 * heat / (heat + soil + fmax(rain, 0)), 1e-3);
    assert_false(file_exists("out/jackknife.csv"));
    assert_exit(run("rangekit explain Puma.lambdas samples.csv -o other"), 2, "its --background");
}

/* Band 0 (heat) has north-south stripes, band 1 is uniform noise, and band 2 (soil) has east-west stripes. */
static double compute_layer_value(int band, int column, int row) {
    rk_random random = rk_random_fork((rk_random){1}, (uint64_t)column * 1000 + (uint64_t)row);
    return (double[]){column % 10, rk_random_uniform(&random), row / 10 % 3}[band];
}

/* The records lie in the hottest 30% of the cells. */
static void write_layers_and_records(void) {
    for (int band = 0; band < 3; band++) {
        double *cells = allocate_test_memory((size_t)40 * 40, sizeof *cells);
        for (int i = 0; i < 40 * 40; i++)
            cells[i] = band == 1 && i / 40 == 3 ? NAN : compute_layer_value(band, i % 40, i / 40);
        write_raster(
            (const char *[]){"heat.tif", "noise.tif", "soil.tif"}[band],
            (test_raster){
                .width = 40, .height = 40, .left = 20, .top = 5, .cell_width = 0.25, .cells = cells});
    }
    for (int stripe = 0; stripe < 4; stripe++)
        add_random_records("records.csv", "Alpha a",
                           (rk_box){21.75 + 2.5 * stripe, -5, 22.5 + 2.5 * stripe, 5}, 20 + stripe);
}

#define NUMERIC_LAYERS "--layers heat.tif --layers noise.tif "
#define ALL_INPUTS                                                                                           \
    "records.csv " NUMERIC_LAYERS "--layers soil.tif --categorical soil --background-size 300 --force "

TEST(jackknife_gains_match_separate_fits) {
    write_layers_and_records();
    run_ok("rangekit explain " ALL_INPUTS "--model maxent --jackknife --threads 3 -o out && "
           "rangekit explain " ALL_INPUTS
           "--model maxent --jackknife --threads 1 -o again && diff -r out again");
    run_ok("rangekit fit records.csv " NUMERIC_LAYERS
           "--background-size 300 --model maxent -o model && rangekit lambdas model -o fit");
    assert_near(read_row_number("out/jackknife.csv", "Alpha a,soil,without", GAIN),
                read_table_number("fit/maxent.csv", "Alpha a", "gain"), 1e-5);
    /* Excluding 70% of the cells has a gain of ln(1 / 0.3), or 1.2. */
    assert_near(read_row_number("out/jackknife.csv", "Alpha a,heat,alone", GAIN), 1.2, 0.2);
    assert_near(read_row_number("out/jackknife.csv", "Alpha a,heat,without", GAIN), 0, 0.1);
    assert_true(read_row_number("out/curves.csv", "Alpha a,heat,alone,9,", SCORE) > 0.5);
    assert_true(read_row_number("out/curves.csv", "Alpha a,heat,alone,0,", SCORE) < 0.05);
}

TEST(jackknife_of_tables_keeps_categories_and_absences) {
    write_text("samples.csv",
               "species,x,y,heat,soil\nPuma,1,1,9,2\nPuma,2,1,6,2\nPuma,3,1,3,2\nPuma,4,1,5,2\n");
    write_text("absences.csv",
               "species,x,y,heat,soil\nPuma,1,2,0,1\nPuma,2,2,10,3\nPuma,3,2,1,3\nPuma,4,2,2,1\n");
    run_ok("rangekit explain samples.csv --absences absences.csv --categorical soil --model logistic "
           "--jackknife -o out");
    assert_near(read_row_number("out/jackknife.csv", "Puma,soil,alone", TRAINING_AUROC), 1, 0);
    assert_near(read_row_number("out/jackknife.csv", "Puma,soil,without", TRAINING_AUROC), 0.75, 0);
    assert_true(isnan(read_row_number("out/jackknife.csv", "Puma,(all)", GAIN)));
}

TEST(held_out_auroc_detects_overfitted_forest) {
    write_layers_and_records();
    run_ok("rangekit explain " ALL_INPUTS "--model forest --trees 20 --jackknife --fold-count 3 -o out");
    assert_true(read_row_number("out/jackknife.csv", "Alpha a,noise,alone", TRAINING_AUROC) > 0.85);
    assert_near(read_row_number("out/jackknife.csv", "Alpha a,noise,alone", HELDOUT_AUROC), 0.5, 0.12);
    assert_near(read_row_number("out/jackknife.csv", "Alpha a,heat,alone", HELDOUT_AUROC), 0.85, 0.06);
}

TEST(every_model_ranks_informative_predictor_highly) {
    static const char *const KINDS[] = {"ensemble", "cart", "bayes"};
    write_layers_and_records();
    for (size_t i = 0; i < countof(KINDS); i++) {
        run_ok("rangekit explain " ALL_INPUTS "--model %s -o out", KINDS[i]);
        assert_true(read_row_number("out/importance.csv", "Alpha a,heat", IMPORTANCE) > 40);
    }
    run_ok("rangekit fit " ALL_INPUTS "--model bayes -o model && "
           "rangekit explain model records.csv --layers . --background-size 300 -o loaded && diff -r -x "
           "report.html out "
           "loaded");
    run_ok("rangekit explain records.csv " NUMERIC_LAYERS TINY_SINR " --inputs layers -o network");
    assert_true(read_row_number("network/importance.csv", "Alpha a,heat", IMPORTANCE) > 80);
    assert_null(strstr(read_file("network/importance.csv", nullptr), "(place)"));
}

TEST(location_is_reported_as_predictor_of_spatial_models) {
    write_layers_and_records();
    write_text("one.csv", "species,longitude,latitude\n");
    add_random_records("one.csv", "Alpha a", (rk_box){24, -1, 26, 1}, 40);
    assert_contains(run_ok("rangekit explain one.csv --layers noise.tif -o out").err, "uses location");
    assert_true(read_row_number("out/importance.csv", "Alpha a,(place)", IMPORTANCE) > 80);
    assert_null(strstr(read_file("out/curves.csv", nullptr), "at_means"));
    run_ok("rangekit explain records.csv --layers heat.tif " TINY_SINR
           " --jackknife --fold-count 2 -o refits");
    assert_true(read_row_number("refits/jackknife.csv", "Alpha a,heat,alone", HELDOUT_AUROC) > 0.75);
    assert_true(read_row_number("refits/jackknife.csv", "Alpha a,(place),alone", HELDOUT_AUROC) < 0.65);
    assert_true(read_row_number("refits/curves.csv", "Alpha a,heat,averaged,9,", SCORE) >
                0.3 + read_row_number("refits/curves.csv", "Alpha a,heat,averaged,2.7,", SCORE));
}

TEST(invalid_inputs_fail_with_usage_error) {
    write_layers_and_records();
    run_ok("rangekit fit records.csv --model hull -o hull && rangekit fit " ALL_INPUTS
           "--model bayes --region-km 50 -o model");
    static const char *const CASES[][2] = {
        {"records.csv", "has no predictors"},
        {"hull records.csv", "hull model has no predictors"},
        {"model", "give the records"},
        {"model records.csv --layers . --jackknife", "--jackknife refits"},
        {"model records.csv --layers .", "fitted with --region-km 50"},
    };
    for (size_t i = 0; i < countof(CASES); i++)
        assert_exit(run("rangekit explain %s -o out", CASES[i][0]), 2, CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(correlations_match_hand_computed_values),
        SCRATCH_TEST(curves_and_importance_match_model_formula),
        SCRATCH_TEST(jackknife_gains_match_separate_fits),
        SCRATCH_TEST(jackknife_of_tables_keeps_categories_and_absences),
        SCRATCH_TEST(held_out_auroc_detects_overfitted_forest),
        SCRATCH_TEST(every_model_ranks_informative_predictor_highly),
        SCRATCH_TEST(location_is_reported_as_predictor_of_spatial_models),
        SCRATCH_TEST(invalid_inputs_fail_with_usage_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
