#include "support/support.h"

#include "models/classifier.h"
#include "models/trees/tree_builder.h"

constexpr int ROW_COUNT = 240;
constexpr int TRAINING_ROW_COUNT = 160;
constexpr int FEATURE_COUNT = 4;

/* The label is 0, 7, 12 or 19 by the quadrant of two features with very different scales. The other two
 * features are noise and a constant. */
static double compute_test_accuracy(rk_classifier *classify) {
    static const uint8_t LABELS[] = {0, 7, 19, 12};
    float rows[ROW_COUNT][FEATURE_COUNT];
    uint8_t labels[ROW_COUNT], predicted_labels[ROW_COUNT];
    uint32_t training_rows[TRAINING_ROW_COUNT];
    rk_random random = {3};
    for (uint32_t i = 0; i < ROW_COUNT; i++) {
        rows[i][0] = (float)(1000 * (i % 2 + rk_random_between(&random, 5, 5.8)));
        rows[i][1] = (float)(0.01 * (i / 2 % 2 + rk_random_between(&random, 0, 0.8)));
        rows[i][2] = (float)rk_random_normal(&random);
        rows[i][3] = 1;
        labels[i] = LABELS[i % 4];
        training_rows[i % TRAINING_ROW_COUNT] = i % TRAINING_ROW_COUNT;
    }
    assert_ok(classify(ctx,
                       &(rk_classification_problem){.rows = rows[0],
                                                    .row_count = ROW_COUNT,
                                                    .feature_count = FEATURE_COUNT,
                                                    .training_rows = training_rows,
                                                    .labels = labels,
                                                    .training_row_count = TRAINING_ROW_COUNT,
                                                    .label_count = 20,
                                                    .random = random},
                       predicted_labels));
    double correct_count = 0;
    for (size_t i = TRAINING_ROW_COUNT; i < ROW_COUNT; i++)
        correct_count += predicted_labels[i] == labels[i];
    return correct_count / (ROW_COUNT - TRAINING_ROW_COUNT);
}

TEST(both_classifiers_learn_several_labels) {
    assert_near(compute_test_accuracy(rk_classify_with_forest), 1, 0.03);
    assert_near(compute_test_accuracy(rk_classify_with_network), 1, 0.03);
}

/* The split gain is the sum over both children of squared label counts / size. It peaks at 2 + 8/4, for the
 * splits after bins 1 and 3. */
TEST(multiclass_tree_splits_by_gini_until_leaves_are_pure) {
    uint16_t bins[] = {4, 0, 1, 2, 3, 5};
    rk_binned_rows rows = {.bins = bins,
                           .binnings = &(rk_binning){.bin_count = 6},
                           .row_count = 6,
                           .variable_count = 1,
                           .labels = (uint8_t[]){2, 0, 0, 1, 1, 2}};
    RK_AUTO(rk_tree_builder) builder = {};
    assert_ok(rk_tree_builder_init(
        ctx, &rows, (rk_tree_config){.criterion = RK_SPLIT_GINI, .min_leaf_size = 1, .min_split_size = 2},
        &builder));
    rk_tree_builder_use_all_rows(&builder);
    assert_near(
        rk_splitter_find_split(&builder.splitter, 0, builder.samples, 6, (rk_class_counts){0, 6}).split_gain,
        4, 1e-12);
    assert_ok(rk_tree_builder_build(ctx, &builder, nullptr));
    assert_int_equal(builder.node_count, 5);
    assert_int_equal(builder.nodes[0].last_left_bin, 1);
    assert_int_equal(builder.nodes[2].last_left_bin, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(both_classifiers_learn_several_labels),
        SCRATCH_TEST(multiclass_tree_splits_by_gini_until_leaves_are_pure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
