/* The multiclass random forest of models/classifier.h. */
#include "models/classifier.h"

#include "base/memory.h"
#include "models/trees/tree_builder.h"

#include <math.h>

constexpr int TREE_COUNT = 100;

static rk_status bin_training_rows(rk_context *ctx, const rk_classification_problem *problem,
                                   rk_binned_rows *out) {
    size_t count = problem->training_row_count;
    RK_AUTO_FREE rk_variable *variables = nullptr;
    RK_AUTO_FREE float *columns = nullptr;
    RK_TRY(RK_NEW(variables, problem->feature_count));
    RK_TRY(RK_NEW(columns, problem->feature_count * count));
    for (size_t i = 0; i < count; i++)
        for (size_t v = 0; v < problem->feature_count; v++)
            columns[v * count + i] = problem->rows[problem->training_rows[i] * problem->feature_count + v];
    rk_training_set training_set = {.schema = {variables, problem->feature_count},
                                    .presences = {.values = columns, .stride = count},
                                    .negatives = {.values = columns, .count = count, .stride = count}};
    out->labels = problem->labels;
    return rk_bin_rows_exactly(ctx, &training_set, out);
}

/* Adds to votes[label] the fraction of each label in the leaf that `row` reaches. */
static void add_votes(const rk_tree_builder *builder, const float *row, float *votes) {
    const rk_tree_node *node = builder->nodes;
    while (node->child_count)
        node = &builder->nodes[node->first_child +
                               (row[node->variable] > rk_tree_builder_get_split_value(builder, node))];
    const rk_weighted_row *samples = builder->samples + node->first_sample;
    uint32_t weights[RK_MAX_LABELS] = {};
    for (size_t i = 0; i < node->sample_count; i++)
        weights[builder->rows->labels[samples[i].row]] += samples[i].weight;
    for (size_t label = 0; label < RK_MAX_LABELS; label++)
        votes[label] += (float)weights[label] / (float)rk_class_counts_sum(node->counts);
}

rk_status rk_classify_with_forest(rk_context *ctx, const rk_classification_problem *problem,
                                  uint8_t *predicted_labels) {
    RK_AUTO(rk_binned_rows) rows = {};
    RK_AUTO(rk_tree_builder) builder = {};
    RK_AUTO_FREE float (*votes)[RK_MAX_LABELS] = nullptr;
    rk_tree_config config = {.criterion = RK_SPLIT_GINI,
                             .min_leaf_size = 1,
                             .min_split_size = 2,
                             .split_predictor_count = (size_t)sqrt((double)problem->feature_count)};
    RK_TRY(RK_NEW(votes, problem->row_count));
    RK_TRY(bin_training_rows(ctx, problem, &rows));
    RK_TRY(rk_tree_builder_init(ctx, &rows, config, &builder));
    for (size_t tree = 0; tree < TREE_COUNT; tree++) {
        rk_random random = rk_random_fork(problem->random, tree);
        RK_TRY(rk_poll_cancel(ctx));
        rk_tree_builder_sample_rows(&builder, 0, rows.row_count, rows.row_count, &random);
        RK_TRY(rk_tree_builder_build(ctx, &builder, &random));
        for (size_t row = 0; row < problem->row_count; row++)
            add_votes(&builder, problem->rows + row * problem->feature_count, votes[row]);
    }
    for (size_t row = 0; row < problem->row_count; row++)
        predicted_labels[row] = rk_find_best_label(votes[row], problem->label_count);
    return RK_OK;
}
