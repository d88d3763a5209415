/* Per-species models on samples-with-data (SWD) tables, through the command line. */
#include "support/command_fixtures.h"

#include <stdcountof.h>

#define FIT "rangekit fit p.csv --force -o m.safetensors "
#define PREDICT "rangekit predict m.safetensors --points t.csv --force -o s.csv"

static double read_odds(const char *site, const char *species) {
    double score = read_table_number("s.csv", site, species);
    return score / (1 - score);
}

TEST(logistic_and_bayes_match_hand_computed_cases) {
    write_text("p.csv", "species,x,y,v,soil\nsp1,1e6,1,0,clay\nsp1,1e6,2,2,sand\nsp1,1e6,3,2,clay\n"
                        "sp1,1e6,3,2,clay\nsp1,1e6,4,-9999,clay\n");
    write_text("b.csv", "species,x,y,v\nbg,1,1,0\nbg,1,2,0\nbg,1,3,0\nbg,1,4,0\nbg,1,5,2\n");
    write_text("t.csv", "site,soil,V\nlow,clay,0\nhigh,Sand,2\nnew,peat,2\ngap,clay,NA\n");
    /* With two values, the odds at each are its presences over its negatives. */
    assert_contains(run_ok(FIT "--model logistic --background b.csv").err, "used 4 of 5 rows");
    run_ok(PREDICT);
    assert_near(read_odds("low", "sp1"), 0.25, 1e-5);
    assert_near(read_odds("high", "sp1"), 2, 1e-4);
    assert_true(isnan(read_table_number("s.csv", "gap", "sp1")));

    write_text("b.csv", "x,y,soil,v\n1,1,sand,0\n1,2,sand,0\n1,3,sand,0\n1,4,sand,0\n1,5,clay,2\n");
    run_ok(FIT "--model bayes --background b.csv --categorical soil");
    run_ok(PREDICT);
    /* Means 4/3 and 2/5, variances 8/9 and 16/25, prior odds 4/6; sand is 2/5 against 5/7. */
    double odds_at_two = 4.0 / 6 * sqrt(0.64 * 9 / 8) * exp(-0.25 + 2);
    assert_near(read_odds("new", "sp1"), odds_at_two, 1e-4);
    assert_near(read_odds("high", "sp1"), odds_at_two * 0.4 * 7 / 5, 1e-4);
}

TEST(semicolons_decimal_commas_and_totals_rows_are_accepted) {
    write_text("p.csv", "species;x;y;v\nsp1;0,5;1;1.200\nsp1;0,5;2;900\nTotal;1;3;2.100\n");
    write_text("b.csv", "x,y,v\n1,1,900\n1,2,900\n1,3,1200\n");
    write_text("t.csv", "site,v\nhigh,1200\n");
    assert_contains(run_ok(FIT "--model logistic --background b.csv").err, "Fitted 1 species");
    run_ok(PREDICT);
    assert_near(read_odds("high", "sp1"), 1, 1e-4);
}

TEST(perfectly_separable_absences_are_fitted) {
    write_text("p.csv",
               "species,x,y,v,twin,flat,presence\nsp1,1,1,1,1,5,0\nsp1,2,1,2,2,5,0\nsp1,3,1,3,3,5,1\n"
               "sp1,4,1,4,4,5,1\nsp2,1,1,1,1,5,1\nsp3,1,1,1,1,5,1\nsp3,2,1,1,1,5,0\n");
    write_text("t.csv", "site,twin\nlow,2\nhigh,3\n");
    const char *notes = run_ok(FIT "--model logistic --absences p.csv").err;
    assert_contains(notes, "flat is left out: it is constant");
    assert_contains(notes, "v is left out: it is the same as twin");
    assert_contains(notes, "sp2: failed: no absence");
    assert_contains(notes, "sp3: constant");
    run_ok(PREDICT);
    assert_near(read_table_number("s.csv", "low", "sp1"), 0, 1e-3);
    assert_near(read_table_number("s.csv", "high", "sp1"), 1, 1e-3);
    assert_true(isnan(read_table_number("s.csv", "low", "sp2")));
}

static double compute_niche_response(double value, double mean) {
    return exp(-(value - mean) * (value - mean) / 0.02);
}

/* Six species with niches along `heat`. Sampling effort rises with `road`, which does not affect the species.
 */
static void write_community(void) {
    FILE *records = fopen("p.csv", "w"), *background = fopen("b.csv", "w"), *survey = fopen("t.csv", "w");
    require(records && background && survey, "cannot write the tables");
    rk_random random = {5};
    fprintf(records, "species,x,y,heat,road\n");
    fprintf(background, "species,x,y,heat,road\n");
    fprintf(survey, "site,heat,road,sp2\nnear,0.4,0.95,1\nfar,0.4,0.5,1\nhot,0.9,0.95,0\n");
    for (int i = 0; i < 400; i++) {
        double heat = rk_random_uniform(&random), road = rk_random_uniform(&random);
        fprintf(background, "background,%d,%d,%f,%f\n", i % 20, i / 20, heat, road);
        for (int s = 0; s < 6; s++)
            if (rk_random_uniform(&random) < road * road * compute_niche_response(heat, s / 5.0))
                fprintf(records, "sp%d,%d,%d,%f,%f\n", s, i % 20, i / 20, heat, road);
    }
    assert_int_equal(fclose(records) | fclose(background) | fclose(survey), 0);
}

static double measure_road_effect(void) {
    run_ok(PREDICT);
    return read_table_number("s.csv", "near", "sp2") / read_table_number("s.csv", "far", "sp2");
}

TEST(the_ensemble_corrects_sampling_bias_by_default_and_is_reproducible) {
    write_community();
    run_ok(FIT "--model maxent --background b.csv --species sp2");
    double uncorrected_effect = measure_road_effect();
    run_ok(FIT "--background b.csv --threads 1");
    assert_true(fabs(log(measure_road_effect())) < log(uncorrected_effect) / 2);
    assert_true(read_table_number("s.csv", "far", "sp2") > 2 * read_table_number("s.csv", "hot", "sp2"));
    RK_AUTO(rk_model) model = load_model("m.safetensors");
    assert_string_equal(rk_model_get_name(&model), "ensemble");
    assert_null(model.footprints.offsets);

    const char *score_with_all_species = read_table_text("s.csv", "far", "sp2");
    run_ok("for f in p b; do (head -n 1 $f.csv; tail -n +2 $f.csv | sort -r) > r; mv r $f.csv; done; " FIT
           "--background b.csv --threads 3 --species sp2 && " PREDICT);
    assert_string_equal(read_table_text("s.csv", "far", "sp2"), score_with_all_species);
}

TEST(groups_define_the_target_group_background) {
    write_text("p.csv", "species,x,y,v\nsp1,1,1,0\nsp1,1,2,1\nsp2,1,2,1\nsp2,1,3,1\nsp2,1,4,1\nsp3,1,5,0\n");
    write_text("g.csv", "species,group\nsp1,birds\nsp2,Birds\nsp3,ferns\n");
    write_text("t.csv", "site,v\nlow,0\nhigh,1\n");
    assert_contains(run_ok(FIT "--model logistic --background target-group --groups g.csv").err,
                    "sp3: failed: the other species of its group");
    run_ok(PREDICT);
    assert_near(read_odds("low", "sp1"), 1, 1e-4);
    assert_near(read_odds("high", "sp1"), 1.0 / 3, 1e-4);
}

TEST(compare_equals_fit_then_threshold_then_evaluate) {
    write_community();
    run_ok(FIT
           "--model bayes --background b.csv && rangekit threshold m.safetensors p.csv -o thresholds.csv");
    write_text("long.csv", "species,heat,road,present\nsp2,0.4,0.95,1\nsp2,0.4,0.5,1\nsp2,0.9,0.95,0\n");
    assert_contains(
        run_ok("rangekit evaluate m.safetensors --truth long.csv --thresholds thresholds.csv -o e.csv").out,
        "AUROC 1.000");
    assert_contains(
        run_ok("rangekit compare p.csv --background b.csv --models bayes,logistic --truth t.csv -o c").out,
        "wins");
    assert_string_equal(read_table_text("c/corr.csv", "sp2", "bayes"),
                        read_table_text("e.csv", "sp2", "corr"));
    assert_string_equal(read_table_text("c/tss.csv", "mean", "bayes"),
                        read_table_text("e.csv", "sp2", "tss"));
    assert_near(read_table_number("c/auroc.csv", "wins", "bayes"), 1, 0);
    assert_near(read_table_number("c/auroc.csv", "sp2", "imbalance"), 0.5, 0);
}

/* An unpruned tree memorizes its training rows, and the predictors are noise, so any leak raises the AUROC.
 */
TEST(no_fold_is_fitted_on_its_test_sites) {
    FILE *records = fopen("p.csv", "w");
    require(records, "cannot write the table");
    rk_random random = {8};
    fprintf(records, "species,x,y,a,b\n");
    for (int i = 0; i < 600; i++) {
        double a = rk_random_uniform(&random), b = rk_random_uniform(&random);
        for (int s = i % 4 ? 1 : 0; s < 2; s++)
            fprintf(records, "sp%d,%d,%d,%f,%f\n", s, i % 25, i / 25, a, b);
    }
    assert_int_equal(fclose(records), 0);
    static const char *const SCHEMES[] = {"random", "spatial", "leave-one-out"};
    for (size_t i = 0; i < countof(SCHEMES); i++) {
        run_ok("rangekit compare p.csv --background target-group --models hddt --species sp0 --folds %s -o c "
               "--force",
               SCHEMES[i]);
        assert_near(read_table_number("c/scores.csv", "sp0", "auroc"), 0.5, 0.08);
        assert_near(read_table_number("c/scores.csv", "sp0", "presences"), 150, 0);
        assert_near(read_table_number("c/scores.csv", "sp0", "absences"), 450, 0);
    }
}

TEST(invalid_inputs_fail_with_a_specific_message) {
    static const struct {
        const char *command;
        int exit_status;
        const char *message;
    } CASES[] = {
        {FIT "--model bayes", 2, "needs predictors"},
        {FIT "--background target-group", 1, "p.csv:2: soil 'clay' is not a number"},
        {FIT "--background b.csv", 1, "no column for the predictor rain"},
        {FIT "--background target-group --years 2000", 2, "--years needs --layers"},
        {FIT "--model hull --background b.csv", 2, "--background is for per-species models"},
        {"rangekit map p.csv --background b.csv -o out", 2, "needs them as --layers"},
    };
    write_text("p.csv", "species,x,y,soil\nsp1,1,1,clay\n");
    write_text("b.csv", "species,x,y,rain\nbg,1,1,3\n");
    for (size_t i = 0; i < countof(CASES); i++)
        assert_exit(run("%s", CASES[i].command), CASES[i].exit_status, CASES[i].message);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(logistic_and_bayes_match_hand_computed_cases),
        SCRATCH_TEST(semicolons_decimal_commas_and_totals_rows_are_accepted),
        SCRATCH_TEST(perfectly_separable_absences_are_fitted),
        SCRATCH_TEST(the_ensemble_corrects_sampling_bias_by_default_and_is_reproducible),
        SCRATCH_TEST(groups_define_the_target_group_background),
        SCRATCH_TEST(compare_equals_fit_then_threshold_then_evaluate),
        SCRATCH_TEST(no_fold_is_fitted_on_its_test_sites),
        SCRATCH_TEST(invalid_inputs_fail_with_a_specific_message),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
