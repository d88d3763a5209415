#include "models/maxent/maxent.h"
#include "models/trees/forest_program.h"
#include "models/trees/smote.h"
#include "models/trees/trees.h"
#include "support/learners.h"

#include <float.h>
#include <math.h>
#include <stdcountof.h>

static const rk_learner *const LEARNERS[] = {&rk_hddt_learner,         &rk_c45_learner,
                                             &rk_cart_learner,         &rk_forest_learner,
                                             &rk_smote_forest_learner, &rk_balanced_forest_learner,
                                             &rk_maxent_learner};

static bool traverse_tree_for_vote(const rk_tree_builder *builder, size_t row, double vote_threshold) {
    const rk_tree_node *node = builder->nodes;
    while (node->child_count)
        node = &builder->nodes[node->first_child +
                               (builder->rows->bins[row * builder->rows->variable_count + node->variable] >
                                (node->last_left_bin + node->first_right_bin) / 2)];
    return node->counts.positives > vote_threshold * rk_class_counts_sum(node->counts);
}

TEST(forest_program_matches_tree_traversal) {
    constexpr int PRESENCE_COUNT = 90;
    constexpr int NEGATIVE_COUNT = 700;
    constexpr int TREE_COUNT = 37;
    training_fixture *fixture = create_random_fixture(3, PRESENCE_COUNT, NEGATIVE_COUNT);
    fitted_learner fitted = {&rk_forest_learner, fixture->training_set.schema, {}};
    RK_AUTO(rk_binned_rows) rows = {};
    RK_AUTO(rk_tree_builder) builder = {};
    rk_forest_writer writer = {.fit = &fitted.fit};
    rk_random random = {1};
    float votes[NEGATIVE_COUNT] = {};
    assert_ok(rk_bin_rows_on_grid(ctx, &fixture->training_set, 255, &rows));
    assert_ok(rk_tree_builder_init(ctx, &rows,
                                   (rk_tree_config){.criterion = RK_SPLIT_GINI,
                                                    .min_leaf_size = 1,
                                                    .min_split_size = 6,
                                                    .split_predictor_count = 2,
                                                    .max_depth = RK_MAX_FOREST_DEPTH},
                                   &builder));
    assert_ok(rk_forest_writer_write_header(ctx, &writer, fitted.schema, &rows));
    for (size_t tree = 0; tree < TREE_COUNT; tree++) {
        /* Tree 0 has only negatives and tree 1 only presences, so they are single leaves with opposite
         * votes. */
        rk_tree_builder_sample_rows(&builder, 0, PRESENCE_COUNT, tree == 0 ? 0 : PRESENCE_COUNT, &random);
        rk_tree_builder_sample_rows(&builder, PRESENCE_COUNT, NEGATIVE_COUNT, tree == 1 ? 0 : PRESENCE_COUNT,
                                    &random);
        assert_ok(rk_tree_builder_build(ctx, &builder, &random));
        double vote_threshold = rk_random_uniform(&random);
        assert_ok(rk_forest_writer_append_tree(ctx, &writer, &builder, vote_threshold));
        for (size_t i = 0; i < NEGATIVE_COUNT; i++)
            votes[i] += (float)traverse_tree_for_vote(&builder, PRESENCE_COUNT + i, vote_threshold);
    }
    assert_true(rk_forest_program_is_valid(fitted.schema, fitted.fit.parameters, fitted.fit.parameter_count));
    const float *scores = score_rows(fitted, &fixture->training_set.negatives);
    for (size_t i = 0; i < NEGATIVE_COUNT; i++)
        assert_near(scores[i], votes[i] / TREE_COUNT, 1e-7);
    rk_learner_fit_free(&fitted.fit);
}

/* The variable is 1 at 80 of the 100 presences and 200 of the 1,000 negatives. */
TEST(forests_estimate_the_presence_fraction_of_their_samples) {
    training_fixture *fixture = create_training_fixture(1, 0);
    for (int i = 0; i < 1100; i++)
        ADD_ROW(fixture, i < 100, i < 80 || i >= 900 ? 1 : 0);
    fixture->options.trees.tree_count = 1000;
    fitted_learner standard = fit_learner(&rk_forest_learner, fixture),
                   balanced = fit_learner(&rk_balanced_forest_learner, fixture);
    assert_near(SCORE(standard, 1), 80.0 / 280, 0.015);
    assert_near(SCORE(standard, 0), 20.0 / 820, 0.01);
    assert_near(SCORE(balanced, 1), 0.8, 0.015);
    assert_near(SCORE(balanced, 0), 0.2, 0.015);
    assert_near(SCORE(fit_learner(&rk_smote_forest_learner, fixture), 1), 160.0 / 360, 0.015);
}

TEST(balanced_forest_splits_with_very_few_presences) {
    for (size_t presence_count = 1; presence_count <= 6; presence_count++) {
        training_fixture *fixture = create_training_fixture(1, 0);
        for (size_t i = 0; i < 100; i++)
            ADD_ROW(fixture, i < presence_count, (float)i);
        fitted_learner fitted = fit_learner(&rk_balanced_forest_learner, fixture);
        assert_true(SCORE(fitted, 0) > 0.9 && SCORE(fitted, 99) < 0.1);
    }
}

TEST(forest_ranks_classes_by_presence_fraction) {
    training_fixture *fixture = create_training_fixture(1, 4);
    for (int i = 0; i < 400; i++)
        ADD_ROW(fixture, i % 4 == 1 || i % 4 == 3, (float)(i % 4));
    fitted_learner fitted = fit_learner(&rk_forest_learner, fixture);
    for (int k = 0; k < 4; k++)
        assert_near(SCORE(fitted, (float)k), k % 2, 0);
}

TEST(forest_split_values_do_not_depend_on_presence_values) {
    training_fixture *first = create_random_fixture(7, 30, 500), *second = create_random_fixture(7, 30, 500);
    for (size_t i = 0; i < 30; i++)
        second->values[1][0][i] *= 0.9F;
    RK_AUTO(rk_binned_rows) a = {};
    RK_AUTO(rk_binned_rows) b = {};
    assert_ok(rk_bin_rows_on_grid(ctx, &first->training_set, 255, &a));
    assert_ok(rk_bin_rows_on_grid(ctx, &second->training_set, 255, &b));
    assert_true(a.binnings[0].bin_count > 200 && a.binnings[0].bin_count <= 256);
    assert_int_equal(a.binnings[0].bin_count, b.binnings[0].bin_count);
    assert_memory_equal(a.binnings[0].split_values, b.binnings[0].split_values,
                        (a.binnings[0].bin_count - 1) * sizeof(float));
}

/* Two distant clusters, each along its own line. In each, all presences but one have the same class. */
TEST(smote_interpolates_between_neighbors_and_takes_their_modal_class) {
    training_fixture *fixture = create_training_fixture(3, 3);
    for (int i = 0; i < 14; i++) {
        float a = (float)(i < 7 ? i : 1000 + i);
        ADD_ROW(fixture, true, a, i < 7 ? 2 * a : -a, i % 7 == 3 ? 2 : i < 7 ? 0 : 1);
    }
    fixture->options.trees.smote_percent = 250;
    RK_AUTO_FREE float *values = nullptr;
    rk_learner_rows rows;
    assert_ok(rk_oversample_with_smote(ctx, &fixture->training_set, &values, &rows));
    assert_int_equal(rows.count, 14 + 35);
    assert_memory_equal(rk_learner_rows_get_column(&rows, 1), fixture->values[1][1], 14 * sizeof(float));
    for (size_t i = 14; i < rows.count; i++) {
        float a = rk_learner_rows_get_column(&rows, 0)[i];
        require((a > 0 && a < 6) || (a > 1007 && a < 1013), "%g is in neither cluster", a);
        assert_near(rk_learner_rows_get_column(&rows, 1)[i], a < 7 ? 2 * a : -a, 1e-3);
        assert_near(rk_learner_rows_get_column(&rows, 2)[i], a > 7, 0);
    }
}

TEST(scores_depend_only_on_the_row_and_parameters_contain_no_presence_value) {
    training_fixture *fixture = create_random_fixture(9, 100, 400);
    fixture->options.trees.tree_count = 20;
    for (size_t k = 0; k < countof(LEARNERS); k++) {
        fitted_learner fitted = fit_learner(LEARNERS[k], fixture);
        assert_memory_equal(fit_learner(LEARNERS[k], fixture).fit.parameters, fitted.fit.parameters,
                            fitted.fit.parameter_count * sizeof(rk_parameter));
        const float *scores = score_rows(fitted, &fixture->training_set.negatives);
        const float (*values)[MAX_TEST_ROWS] = (const float (*)[MAX_TEST_ROWS])fixture->values[0];
        for (size_t i = 0; i < 400; i += 7)
            assert_near(SCORE(fitted, values[0][i], values[1][i], values[2][i], values[3][i]), scores[i], 0);
        for (size_t index = 0; index < fitted.fit.parameter_count; index++)
            for (size_t i = 0; i < 100; i++)
                assert_true(fitted.fit.parameters[index].real != fixture->values[1][0][i]);
    }
}

TEST(identical_rows_give_a_constant_model_and_extreme_values_give_valid_scores) {
    training_fixture *identical = create_training_fixture(2, 1), *extreme = create_training_fixture(2, 0);
    for (int i = 0; i < 200; i++) {
        ADD_ROW(identical, i == 0, 3, 0);
        ADD_ROW(extreme, i < 90, i % 3 ? FLT_MAX / (float)(i + 1) : -FLT_MAX, (float)i * 1e-44F);
    }
    identical->options.trees.tree_count = extreme->options.trees.tree_count = 10;
    for (size_t k = 0; k < countof(LEARNERS); k++) {
        assert_non_null(fit_learner(LEARNERS[k], identical).fit.constant_reason);
        fitted_learner fitted = fit_learner(LEARNERS[k], extreme);
        assert_true(SCORE(fitted, -FLT_MAX, 0) > SCORE(fitted, -FLT_MAX, 1));
    }
}

TEST(corrupt_parameters_are_rejected_or_give_valid_scores) {
    training_fixture *fixture = create_random_fixture(4, 20, 60);
    fixture->options.trees.tree_count = 3;
    rk_random random = {8};
    for (size_t k = 0; k < countof(LEARNERS); k++) {
        fitted_learner fitted = fit_learner(LEARNERS[k], fixture);
        for (size_t count = 0; count < fitted.fit.parameter_count; count++)
            assert_false(fitted.learner->is_valid(fitted.schema, fitted.fit.parameters, count));
        for (size_t trial = 0; trial < 600; trial++) {
            rk_parameter *parameter =
                             &fitted.fit.parameters[rk_random_below(&random, fitted.fit.parameter_count)],
                         original = *parameter;
            parameter->integer ^= 1U << rk_random_below(&random, 32);
            if (fitted.learner->is_valid(fitted.schema, fitted.fit.parameters, fitted.fit.parameter_count)) {
                const float *scores = score_rows(fitted, &fixture->training_set.presences);
                for (size_t i = 0; i < 20; i++)
                    assert_true(scores[i] >= 0 && scores[i] <= 1);
            }
            *parameter = original;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(forest_program_matches_tree_traversal),
        SCRATCH_TEST(forests_estimate_the_presence_fraction_of_their_samples),
        SCRATCH_TEST(balanced_forest_splits_with_very_few_presences),
        SCRATCH_TEST(forest_ranks_classes_by_presence_fraction),
        SCRATCH_TEST(forest_split_values_do_not_depend_on_presence_values),
        SCRATCH_TEST(smote_interpolates_between_neighbors_and_takes_their_modal_class),
        SCRATCH_TEST(scores_depend_only_on_the_row_and_parameters_contain_no_presence_value),
        SCRATCH_TEST(identical_rows_give_a_constant_model_and_extreme_values_give_valid_scores),
        SCRATCH_TEST(corrupt_parameters_are_rejected_or_give_valid_scores),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
