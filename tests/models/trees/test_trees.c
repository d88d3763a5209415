#include "models/trees/tree_builder.h"
#include "models/trees/trees.h"
#include "support/learners.h"

#include <float.h>
#include <math.h>
#include <stdcountof.h>

static double sum_scores(fitted_learner fitted, const rk_learner_rows *rows) {
    const float *scores = score_rows(fitted, rows);
    double sum = 0;
    for (size_t i = 0; i < rows->count; i++)
        sum += scores[i];
    return sum;
}

/* Rows with the values 1 to 10, of which 6 and 10 are presences. Splitting at 5.5 or 9.5 gives a Hellinger
 * distance of 0.88 or 0.77, and lowers the Gini impurity by 0.08 or 0.14. */
static training_fixture *create_ten_row_fixture(void) {
    training_fixture *fixture = create_training_fixture(1, 0);
    for (int x = 1; x <= 10; x++)
        ADD_ROW(fixture, x == 6 || x == 10, (float)x);
    fixture->options.trees.min_leaf_size = 1;
    return fixture;
}

TEST(hellinger_and_gini_splits_match_manual_calculation) {
    training_fixture *fixture = create_ten_row_fixture();
    fixture->options.trees.min_split_size = 10;
    fitted_learner hddt = fit_learner(&rk_hddt_learner, fixture),
                   cart = fit_learner(&rk_cart_learner, fixture);
    assert_near(SCORE(hddt, 5.5F), 1.0 / 7, 1e-7);
    assert_near(SCORE(hddt, 5.51F), 3.0 / 7, 1e-7);
    assert_near(SCORE(cart, 9.5F), 2.0 / 11, 1e-7);
    assert_near(SCORE(cart, 9.51F), 2.0 / 3, 1e-7);
}

TEST(hddt_splits_until_leaves_are_pure) {
    fitted_learner fitted = fit_learner(&rk_hddt_learner, create_ten_row_fixture());
    static const double EXPECTED[] = {1. / 7, 2. / 3, 1. / 5, 1. / 5, 1. / 5, 2. / 3, 2. / 3};
    for (size_t i = 0; i < countof(EXPECTED); i++)
        assert_near(SCORE(fitted, (float)i + 5), EXPECTED[i], 1e-7);
}

TEST(classes_split_by_subset_and_unseen_class_gets_the_parent_score) {
    training_fixture *fixture = create_training_fixture(1, 5);
    for (int i = 0; i < 12; i++)
        ADD_ROW(fixture, i % 4 == 0 || i % 4 == 2, (float)(i % 4));
    fitted_learner hddt = fit_learner(&rk_hddt_learner, fixture), c45 = fit_learner(&rk_c45_learner, fixture);
    for (int k = 0; k < 6; k++) {
        assert_near(SCORE(hddt, (float)k), k > 3 ? 0.5 : k % 2 ? 1.0 / 8 : 7.0 / 8, 1e-7);
        assert_near(SCORE(c45, (float)k), k > 3 ? 0.5 : k % 2 ? 1.0 / 5 : 4.0 / 5, 1e-7);
    }
}

/* A reference implementation of the squared Hellinger distance, or the negated Gini impurity, of
 * counts[child][is_present]. */
static double compute_criterion(rk_split_criterion criterion, double counts[2][2]) {
    double value = 0, negatives = counts[0][0] + counts[1][0], positives = counts[0][1] + counts[1][1];
    for (size_t child = 0; child < 2; child++) {
        double size = counts[child][0] + counts[child][1];
        if (size == 0)
            return -INFINITY;
        value += criterion == RK_SPLIT_GINI
                     ? -2 * counts[child][0] * counts[child][1] / size
                     : pow(sqrt(counts[child][1] / positives) - sqrt(counts[child][0] / negatives), 2);
    }
    return value;
}

/* `test` is a split value, or a bitmask of classes for a categorical `variable`. */
static double evaluate_split(const training_fixture *fixture, rk_split_criterion criterion, size_t variable,
                             float test) {
    double counts[2][2] = {};
    for (size_t is_present = 0; is_present < 2; is_present++)
        for (size_t i = 0;
             i < (is_present ? fixture->training_set.presences : fixture->training_set.negatives).count;
             i++) {
            float value = fixture->values[is_present][variable][i];
            counts[fixture->variables[variable].class_count ? (int)test >> (int)value & 1 : value > test]
                  [is_present]++;
        }
    return compute_criterion(criterion, counts);
}

typedef struct {
    rk_binned_rows rows;
    rk_tree_builder builder;
} built_tree;

static void build_tree(const training_fixture *fixture, rk_split_criterion criterion, built_tree *out) {
    *out = (built_tree){};
    assert_ok(rk_bin_rows_exactly(ctx, &fixture->training_set, &out->rows));
    assert_ok(rk_tree_builder_init(
        ctx, &out->rows, (rk_tree_config){.criterion = criterion, .min_leaf_size = 1}, &out->builder));
    rk_tree_builder_use_all_rows(&out->builder);
    assert_ok(rk_tree_builder_build(ctx, &out->builder, nullptr));
}

static void built_tree_free(built_tree *tree) {
    rk_tree_builder_free(&tree->builder);
    rk_binned_rows_free(&tree->rows);
}

TEST(root_split_matches_exhaustive_search) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        training_fixture *fixture = create_random_fixture(seed, 3 + seed % 7, 25);
        rk_split_criterion criterion = seed % 2 ? RK_SPLIT_GINI : RK_SPLIT_HELLINGER;
        /* Zeroing the most informative variable lets the other variables be selected. */
        if (seed % 4 < 2)
            memset(fixture->values[0][0], 0, sizeof fixture->values[0][0]),
                memset(fixture->values[1][0], 0, sizeof fixture->values[1][0]);
        double best = -INFINITY;
        for (size_t v = 0; v < 3; v++)
            for (size_t i = 0; i < 25; i++)
                best = fmax(best, fmax(evaluate_split(fixture, criterion, v, fixture->values[0][v][i]),
                                       evaluate_split(fixture, criterion, v, fixture->values[1][v][i])));
        for (int subset = 0; subset < 32; subset++)
            best = fmax(best, evaluate_split(fixture, criterion, 3, (float)subset));
        built_tree tree;
        build_tree(fixture, criterion, &tree);
        double counts[2][2];
        for (size_t child = 0; child < 2; child++) {
            counts[child][0] = tree.builder.nodes[1 + child].counts.negatives;
            counts[child][1] = tree.builder.nodes[1 + child].counts.positives;
        }
        assert_near(compute_criterion(criterion, counts), best, 1e-9);
        built_tree_free(&tree);
    }
}

TEST(hellinger_splits_are_invariant_to_duplicating_negatives) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        size_t copy_count = 2 + seed % 3, negative_count = 300;
        training_fixture *fixture = create_random_fixture(seed, 40, negative_count);
        built_tree once, repeated;
        build_tree(fixture, RK_SPLIT_HELLINGER, &once);
        for (size_t i = 0; i < (copy_count - 1) * negative_count; i++)
            ADD_ROW(fixture, false, fixture->values[0][0][i], fixture->values[0][1][i],
                    fixture->values[0][2][i], fixture->values[0][3][i]);
        build_tree(fixture, RK_SPLIT_HELLINGER, &repeated);
        assert_true(once.builder.node_count > 20);
        assert_int_equal(repeated.builder.node_count, once.builder.node_count);
        for (size_t i = 0; i < once.builder.node_count; i++) {
            const rk_tree_node *a = &once.builder.nodes[i], *b = &repeated.builder.nodes[i];
            assert_true(a->variable == b->variable && a->last_left_bin == b->last_left_bin &&
                        a->first_right_bin == b->first_right_bin);
            assert_int_equal(b->counts.positives, a->counts.positives);
            assert_int_equal(b->counts.negatives, copy_count * a->counts.negatives);
        }
        built_tree_free(&once);
        built_tree_free(&repeated);
    }
}

/* The expected values are sums of the scores of Weka 3.6.14's J48 with -U -A, -S -A, and -S -A -C 0.02. */
TEST(c45_scores_match_weka_j48) {
    static const struct {
        bool prune;
        double confidence, presence_sum, negative_sum;
    } CASES[] = {{.prune = false, .confidence = 0.25, .presence_sum = 87.767509, .negative_sum = 58.366377},
                 {.prune = true, .confidence = 0.25, .presence_sum = 85.030050, .negative_sum = 62.005335},
                 {.prune = true, .confidence = 0.02, .presence_sum = 62.715962, .negative_sum = 78.945815}};
    training_fixture *fixture = create_formula_fixture();
    for (size_t i = 0; i < countof(CASES); i++) {
        fixture->options.trees.prune = CASES[i].prune;
        fixture->options.trees.pruning_confidence = CASES[i].confidence;
        fitted_learner fitted = fit_learner(&rk_c45_learner, fixture);
        assert_near(sum_scores(fitted, &fixture->training_set.presences), CASES[i].presence_sum, 1e-4);
        assert_near(sum_scores(fitted, &fixture->training_set.negatives), CASES[i].negative_sum, 1e-4);
    }
}

TEST(c45_collapses_a_split_that_corrects_no_error_unless_disabled) {
    training_fixture *fixture = create_training_fixture(1, 0);
    for (int i = 0; i < 100; i++)
        ADD_ROW(fixture, i < 20, i < 50 ? 0 : 1);
    fitted_learner collapsed = fit_learner(&rk_c45_learner, fixture);
    assert_contains(collapsed.fit.constant_reason, "single leaf");
    assert_near(SCORE(collapsed, 0), 21.0 / 102, 1e-7);
    fixture->options.trees.no_collapse = true;
    fitted_learner kept = fit_learner(&rk_c45_learner, fixture);
    assert_null(kept.fit.constant_reason);
    assert_near(SCORE(kept, 0), 21.0 / 52, 1e-7);
}

TEST(pruned_cart_keeps_the_true_split_and_drops_the_noise) {
    training_fixture *fixture = create_training_fixture(2, 0);
    rk_random random = {5};
    for (int i = 0; i < 2000; i++)
        ADD_ROW(fixture, rk_random_uniform(&random) < (i % 2 ? 0.3 : 0.02), (float)(i % 2),
                (float)rk_random_uniform(&random));
    size_t unpruned_parameter_count = fit_learner(&rk_cart_learner, fixture).fit.parameter_count;
    fixture->options.trees.prune = true;
    fitted_learner fitted = fit_learner(&rk_cart_learner, fixture);
    assert_true(fitted.fit.parameter_count * 20 < unpruned_parameter_count);
    assert_near(SCORE(fitted, 1, 0.5F), 0.3, 0.03);
    assert_near(SCORE(fitted, 0, 0.5F), 0.02, 0.01);
}

/* A quarter of the bootstrap samples of the two presences lack the one at 6, and their trees split above
 * 7. */
TEST(bagging_averages_trees_on_samples_of_each_class) {
    training_fixture *fixture = create_training_fixture(1, 0);
    for (int i = 0; i < 100; i++)
        ADD_ROW(fixture, i < 2, i == 0 ? 6 : i == 1 ? 10 : 5);
    fixture->options.trees.bagged_tree_count = 1000;
    fitted_learner fitted = fit_learner(&rk_hddt_learner, fixture);
    assert_near(SCORE(fitted, 5), 0.01, 1e-7);
    assert_near(SCORE(fitted, 10), 0.75, 1e-7);
    assert_near(SCORE(fitted, 7), 0.75 * 0.75 + 0.25 * 0.01, 0.03);
}

TEST(splits_separate_extreme_and_adjacent_floats) {
    const float values[] = {-FLT_MAX, -1e-45F, 0, 1, nextafterf(1, 2), FLT_MAX};
    training_fixture *fixture = create_training_fixture(1, 0);
    for (size_t i = 0; i < countof(values); i++)
        ADD_ROW(fixture, i % 2, values[i]);
    fitted_learner fitted = fit_learner(&rk_hddt_learner, fixture);
    for (size_t i = 0; i < countof(values); i++)
        assert_near(SCORE(fitted, values[i]), i % 2 ? 2.0 / 3 : 1.0 / 3, 1e-7);
}

TEST(more_values_than_bins_still_split_near_the_boundary) {
    constexpr int ROW_COUNT = 140000;
    constexpr int PRESENCE_COUNT = 1000;
    training_fixture *fixture = create_training_fixture(1, 0);
    float *values = allocate_test_memory(ROW_COUNT, sizeof *values);
    for (size_t i = 0; i < ROW_COUNT; i++)
        values[i] = (float)(ROW_COUNT - i);
    fixture->training_set.presences =
        (rk_learner_rows){.values = values, .count = PRESENCE_COUNT, .stride = ROW_COUNT};
    fixture->training_set.negatives = (rk_learner_rows){
        .values = values + PRESENCE_COUNT, .count = ROW_COUNT - PRESENCE_COUNT, .stride = ROW_COUNT};
    fitted_learner fitted = fit_learner(&rk_hddt_learner, fixture);
    assert_true(SCORE(fitted, ROW_COUNT - PRESENCE_COUNT + 4) > 0.99);
    assert_true(SCORE(fitted, ROW_COUNT - PRESENCE_COUNT - 4) < 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(hellinger_and_gini_splits_match_manual_calculation),
        SCRATCH_TEST(hddt_splits_until_leaves_are_pure),
        SCRATCH_TEST(classes_split_by_subset_and_unseen_class_gets_the_parent_score),
        SCRATCH_TEST(root_split_matches_exhaustive_search),
        SCRATCH_TEST(hellinger_splits_are_invariant_to_duplicating_negatives),
        SCRATCH_TEST(c45_scores_match_weka_j48),
        SCRATCH_TEST(c45_collapses_a_split_that_corrects_no_error_unless_disabled),
        SCRATCH_TEST(pruned_cart_keeps_the_true_split_and_drops_the_noise),
        SCRATCH_TEST(bagging_averages_trees_on_samples_of_each_class),
        SCRATCH_TEST(splits_separate_extreme_and_adjacent_floats),
        SCRATCH_TEST(more_values_than_bins_still_split_near_the_boundary),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
