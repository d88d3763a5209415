#include "kernels/kernels.h"
#include "models/maxent/candidates.h"
#include "models/maxent/maxent.h"
#include "models/maxent/options.h"
#include "models/maxent/parameters.h"
#include "support/learners.h"

#include <math.h>
#include <stdcountof.h>

static rk_maxent_header fit_and_get_header(const training_fixture *fixture) {
    return rk_maxent_get_header(fit_learner(&rk_maxent_learner, fixture).fit.parameters);
}

/* The variable is 1 at 20 of 100 negatives and 6 of 9 presences, and 0 elsewhere. Its standard deviation is
 * 1/2, so its penalty is 1/6, and the fit gives the rows with value 1 a total probability of 2/3 - 1/6. Thus
 * the raw output is 1/40 or 1/160, the weight is ln 4, and the entropy is ln 80. */
static training_fixture *create_binary_fixture(void) {
    training_fixture *fixture = create_training_fixture(1, 0);
    for (int i = 0; i < 109; i++)
        ADD_ROW(fixture, i >= 100, i < 20 || i >= 103 ? 1 : 0);
    fixture->options.maxent.convergence_tolerance = 1e-12;
    return fixture;
}

TEST(output_formats_match_manual_calculation) {
    training_fixture *fixture = create_binary_fixture();
    const double expected[RK_OUTPUT_FORMAT_COUNT][2] = {[RK_CLOGLOG_OUTPUT] = {1 - exp(-0.5), 1 - exp(-2)},
                                                        [RK_LOGISTIC_OUTPUT] = {1.0 / 9, 1.0 / 3},
                                                        [RK_RAW_OUTPUT] = {1.0 / 160, 1.0 / 40},
                                                        [RK_CUMULATIVE_OUTPUT] = {0.5, 1}};
    fixture->options.maxent.prevalence = 0.2;
    for (size_t format = 0; format < RK_OUTPUT_FORMAT_COUNT; format++) {
        fixture->options.maxent.output_format = format;
        fitted_learner fitted = fit_learner(&rk_maxent_learner, fixture);
        assert_near(SCORE(fitted, 0), expected[format][0], 1e-6);
        assert_near(SCORE(fitted, 1), expected[format][1], 1e-6);
    }
    rk_maxent_header header = fit_and_get_header(fixture);
    assert_near(header.background_size, 100, 0);
    assert_near(header.entropy, log(80), 1e-7);
    assert_near(header.gain, log(100) - log(40) * 2 / 3 - log(160) / 3 - log(4) / 6, 1e-9);
}

TEST(clamping_modes_match_manual_calculation) {
    training_fixture *fixture = create_binary_fixture();
    const double expected[RK_CLAMPING_MODE_COUNT] = {[RK_CLAMP_FEATURES] = 0.025,
                                                     [RK_CLAMP_NOTHING] = 0.025 * M_SQRT2,
                                                     [RK_ZERO_OUTSIDE] = 0,
                                                     [RK_FADE_OUTSIDE] = 0.025 * (2 - M_SQRT2)};
    fixture->options.maxent.output_format = RK_RAW_OUTPUT;
    for (size_t clamping = 0; clamping < RK_CLAMPING_MODE_COUNT; clamping++) {
        fixture->options.maxent.clamping = clamping;
        fitted_learner fitted = fit_learner(&rk_maxent_learner, fixture);
        assert_near(SCORE(fitted, 1.25F), expected[clamping], 1e-7);
        assert_near(SCORE(fitted, 0.5F), 0.0125, 1e-7);
    }
}

/* The expected values are from maxent.jar 3.4.4, with maximumiterations=20000 and
 * convergencethreshold=1e-10. */
TEST(gain_and_entropy_match_converged_maxent_jar) {
    static const struct {
        char *features;
        double regularization, gain, entropy;
    } CASES[] = {{"auto", 1, 0.6044, 5.790875},
                 {"l", 1, 0.5022, 5.893014},
                 {"LQ", 1, 0.5767, 5.818603},
                 {"auto:lqpht", 1, 0.6044, 5.790873},
                 {"auto", 3, 0.5497, 5.845533}};
    training_fixture *fixture = create_formula_fixture();
    for (size_t i = 0; i < countof(CASES); i++) {
        fixture->options.maxent.features = CASES[i].features;
        fixture->options.maxent.regularization = CASES[i].regularization;
        rk_maxent_header header = fit_and_get_header(fixture);
        assert_near(header.background_size, 599, 0);
        assert_near(header.gain, CASES[i].gain, 6e-5);
        assert_near(header.entropy, CASES[i].entropy, 1e-4);
    }
}

static double evaluate_reference_feature(rk_maxent_feature feature, const rk_learner_rows *rows, size_t row) {
    double x = rk_learner_rows_get_column(rows, feature.variable)[row],
           second_value = rk_learner_rows_get_column(rows, feature.second_variable)[row];
    if (feature.kind == RK_MAXENT_INDICATOR || feature.kind == RK_MAXENT_THRESHOLD)
        return feature.kind == RK_MAXENT_THRESHOLD ? x > feature.low : x == feature.low;
    if (feature.kind == RK_MAXENT_REVERSE_HINGE)
        return fmax(feature.high - x, 0) / (feature.high - feature.low);
    return fmax((feature.kind == RK_MAXENT_QUADRATIC || feature.kind == RK_MAXENT_PRODUCT ? x * second_value
                                                                                          : x) -
                    feature.low,
                0) /
           (feature.high - feature.low);
}

static double find_feature_weight(fitted_learner fitted, rk_maxent_feature target) {
    for (size_t i = 0; i < rk_maxent_get_header(fitted.fit.parameters).feature_count; i++) {
        rk_maxent_feature feature = rk_maxent_get_feature(fitted.schema, fitted.fit.parameters, i);
        if (feature.kind == target.kind && feature.variable == target.variable &&
            feature.second_variable == target.second_variable && feature.low == target.low &&
            feature.high == target.high)
            return feature.weight;
    }
    return 0;
}

/* Asserts the optimality conditions: the gradient of `feature` is at most its `penalty`, and equals it if the
 * weight is nonzero. */
static void assert_optimal(fitted_learner fitted, const rk_maxent_background *background, const float *raw,
                           rk_maxent_feature feature, double penalty) {
    double presence_count = (double)background->presences.count, mean = 0, mean_square = 0, expected = 0,
           weight = find_feature_weight(fitted, feature);
    for (size_t i = 0; i < background->presences.count; i++) {
        mean += evaluate_reference_feature(feature, &background->presences, i) / presence_count;
        mean_square +=
            pow(evaluate_reference_feature(feature, &background->presences, i), 2) / presence_count;
    }
    for (size_t row = 0; row < background->rows.count; row++)
        expected += raw[row] * evaluate_reference_feature(feature, &background->rows, row);
    double deviation =
        fmin(sqrt(fmax(mean_square - mean * mean, 0) * presence_count / (presence_count - 1)), 0.5);
    if (feature.kind >= RK_MAXENT_FORWARD_HINGE)
        assert_near(penalty, 0.5 * fmax(deviation, 1 / sqrt(presence_count)) / sqrt(presence_count), 1e-9);
    if (weight != 0)
        assert_near(mean - expected, copysign(penalty, weight), 1e-6);
    assert_true(fabs(mean - expected) < penalty + 1e-6);
}

TEST(every_candidate_satisfies_the_optimality_conditions) {
    size_t kinds_in_use[RK_MAXENT_FEATURE_KIND_COUNT] = {};
    for (uint64_t seed = 0; seed < 6; seed++) {
        training_fixture *fixture = create_random_fixture(seed, 3 + seed * seed * 6, 150);
        fixture->options.maxent = (rk_maxent_options){.features = seed % 2 ? "lqph" : "lqpt",
                                                      .regularization = 1,
                                                      .convergence_tolerance = 1e-12,
                                                      .prevalence = 0.5,
                                                      .max_iterations = 500,
                                                      .output_format = RK_RAW_OUTPUT};
        fitted_learner fitted = fit_learner(&rk_maxent_learner, fixture);
        assert_null(fitted.fit.warning);
        RK_AUTO(rk_maxent_background) background = {};
        RK_AUTO(rk_maxent_candidates) candidates = {};
        assert_ok(rk_maxent_background_init(ctx, fitted.schema, &fixture->training_set.presences,
                                            &fixture->training_set.negatives, &background));
        assert_ok(rk_maxent_candidates_init(
            ctx, &background, rk_maxent_get_header(fitted.fit.parameters).feature_classes, &candidates));
        float *raw = allocate_test_memory(background.rows.count, sizeof *raw);
        size_t presence_count = fixture->training_set.presences.count;
        memcpy(raw, score_rows(fitted, &fixture->training_set.negatives), 150 * sizeof *raw);
        memcpy(raw + 150, score_rows(fitted, &fixture->training_set.presences), presence_count * sizeof *raw);
        for (const rk_candidate_family *family = candidates.families;
             family < candidates.families + candidates.family_count; family++)
            for (size_t i = 0; i < family->count; i++) {
                rk_maxent_feature feature = rk_maxent_candidates_get_feature(&candidates, family, i);
                assert_optimal(fitted, &background, raw, feature, candidates.penalties[family->first + i]);
                kinds_in_use[feature.kind] += find_feature_weight(fitted, feature) != 0;
            }
    }
    for (size_t kind = 0; kind < RK_MAXENT_FEATURE_KIND_COUNT; kind++)
        assert_true(kinds_in_use[kind] > 0);
}

TEST(automatic_feature_classes_depend_on_presence_count) {
    static const unsigned EXPECTED[][2] = {{1, 1}, {9, 1}, {10, 3}, {14, 3}, {15, 11}, {79, 11}, {80, 15}};
    for (size_t i = 0; i < countof(EXPECTED); i++)
        assert_int_equal(fit_and_get_header(create_random_fixture(i, EXPECTED[i][0], 50)).feature_classes,
                         EXPECTED[i][1]);
    unsigned classes = 0;
    assert_fails(rk_maxent_parse_features(ctx, "linear", &classes), RK_ERROR_USAGE, "letters of lqpht");
    assert_fails(rk_maxent_parse_features(ctx, "auto:", &classes), RK_ERROR_USAGE, "not 'auto:'");
}

TEST(background_counts_presences_at_the_last_equal_negative_and_appends_the_others) {
    training_fixture *fixture = create_training_fixture(2, 0);
    ADD_ROW(fixture, false, 0, 1);
    ADD_ROW(fixture, false, 2, 3);
    ADD_ROW(fixture, false, 0, 1);
    ADD_ROW(fixture, true, -0.0F, 1);
    ADD_ROW(fixture, true, 2, 4);
    ADD_ROW(fixture, true, 0, 1);
    ADD_ROW(fixture, true, 2, 4);
    RK_AUTO(rk_maxent_background) background = {};
    assert_ok(rk_maxent_background_init(ctx, fixture->training_set.schema, &fixture->training_set.presences,
                                        &fixture->training_set.negatives, &background));
    const double expected[] = {0, 0, 0.5, 0.25, 0.25};
    assert_int_equal(background.rows.count, countof(expected));
    assert_memory_equal(background.presence_fractions, expected, sizeof expected);
}

TEST(class_without_presences_scores_like_an_unseen_class) {
    training_fixture *fixture = create_training_fixture(1, 3);
    for (int i = 0; i < 330; i++)
        ADD_ROW(fixture, i < 30, (float)(i < 30 ? i < 25 : i % 3));
    fitted_learner fitted = fit_learner(&rk_maxent_learner, fixture);
    assert_near(SCORE(fitted, 2), SCORE(fitted, 3), 0);
    assert_true(SCORE(fitted, 1) > SCORE(fitted, 0) && SCORE(fitted, 0) > SCORE(fitted, 2));
}

TEST(cumulative_output_sums_raw_output_at_or_below_each_row) {
    training_fixture *fixture = create_random_fixture(2, 50, 2000);
    fixture->options.maxent.output_format = RK_RAW_OUTPUT;
    fitted_learner fitted = fit_learner(&rk_maxent_learner, fixture);
    const float *raw = score_rows(fitted, &fixture->training_set.negatives),
                *presence_raw = score_rows(fitted, &fixture->training_set.presences);
    fixture->options.maxent.output_format = RK_CUMULATIVE_OUTPUT;
    const float *cumulative =
        score_rows(fit_learner(&rk_maxent_learner, fixture), &fixture->training_set.negatives);
    for (size_t i = 0; i < 2000; i += 10) {
        double expected = 0;
        for (size_t j = 0; j < 2000; j++)
            expected +=
                (raw[j] <= raw[i] ? raw[j] : 0) + (j < 50 && presence_raw[j] <= raw[i] ? presence_raw[j] : 0);
        assert_near(cumulative[i], expected, 0.004);
    }
}

TEST(reaching_the_iteration_limit_gives_a_warning) {
    training_fixture *fixture = create_formula_fixture();
    fixture->options.maxent.max_iterations = 2;
    assert_contains(fit_learner(&rk_maxent_learner, fixture).fit.warning, "unconverged");
}

/* The presences are concentrated near 0 in the third variable. They form ten clusters in the first two
 * variables, which have no true effect. */
TEST(tuning_keeps_the_true_response_and_drops_overfitted_features) {
    training_fixture *fixture = create_training_fixture(3, 0);
    rk_random random = {6};
    for (int i = 0; i < 700; i++) {
        rk_random cluster = {(uint64_t)i / 10};
        rk_random *source = i < 100 ? &cluster : &random;
        double x = rk_random_uniform(source), y = rk_random_uniform(source);
        ADD_ROW(fixture, i < 100, (float)(x + rk_random_uniform(&random) / 100),
                (float)(y + rk_random_uniform(&random) / 100),
                (float)(i < 100 ? rk_random_normal(&random) / 4 : rk_random_between(&random, -1, 1)));
        fixture->points[i < 100][i < 100 ? i : i - 100] =
            (rk_point){rk_random_uniform(source), (x + y) * 37 - floor((x + y) * 37)};
    }
    rk_maxent_header untuned = fit_and_get_header(fixture);
    fixture->options.maxent.tune = true;
    fitted_learner fitted = fit_learner(&rk_maxent_learner, fixture);
    rk_maxent_header tuned = rk_maxent_get_header(fitted.fit.parameters);
    require(tuned.feature_count * 2 < untuned.feature_count, "%u of %u weights", tuned.feature_count,
            untuned.feature_count);
    assert_true(SCORE(fitted, 0.5F, 0.5F, 0) >
                5 * fmaxf(SCORE(fitted, 0.5F, 0.5F, -0.9F), SCORE(fitted, 0.5F, 0.5F, 0.9F)));
}

TEST(ramp_kernels_match_the_reference_and_write_only_count_rows) {
    constexpr int ROW_COUNT = 40;
    rk_random random = {2};
    float first[ROW_COUNT], second[ROW_COUNT];
    for (size_t i = 0; i < ROW_COUNT; i++)
        first[i] = (float)rk_random_normal(&random), second[i] = (float)rk_random_normal(&random);
    for (size_t set = 0; rk_get_kernel_set(set); set++)
        for (size_t count = 0; count < ROW_COUNT; count++) {
            rk_ramp ramp = {.first = {first, -1, 1},
                            .second = {count % 3 ? second : nullptr, -0.5F, 2},
                            .offset = 0.1,
                            .gain = -0.7,
                            .floor = -0.2,
                            .ceiling = 1,
                            .weight = 3};
            double sums[ROW_COUNT];
            for (size_t i = 0; i < ROW_COUNT; i++)
                sums[i] = (double)i;
            rk_get_kernel_set(set)->add_ramp(&ramp, count, sums);
            for (size_t i = 0; i < ROW_COUNT; i++) {
                double term =
                    count % 3 ? fmin(fmax(first[i], -1), 1) * fmin(fmax(second[i], -0.5), 2) : first[i];
                assert_near(sums[i],
                            (double)i + (i < count ? 3 * fmin(fmax((0.1 - term) * 0.7, -0.2), 1) : 0), 1e-13);
            }
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(output_formats_match_manual_calculation),
        SCRATCH_TEST(clamping_modes_match_manual_calculation),
        SCRATCH_TEST(gain_and_entropy_match_converged_maxent_jar),
        SCRATCH_TEST(every_candidate_satisfies_the_optimality_conditions),
        SCRATCH_TEST(automatic_feature_classes_depend_on_presence_count),
        SCRATCH_TEST(background_counts_presences_at_the_last_equal_negative_and_appends_the_others),
        SCRATCH_TEST(class_without_presences_scores_like_an_unseen_class),
        SCRATCH_TEST(cumulative_output_sums_raw_output_at_or_below_each_row),
        SCRATCH_TEST(reaching_the_iteration_limit_gives_a_warning),
        SCRATCH_TEST(tuning_keeps_the_true_response_and_drops_overfitted_features),
        SCRATCH_TEST(ramp_kernels_match_the_reference_and_write_only_count_rows),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
