/* The decision tree learners: hddt (optionally bagged), c45 and cart. */
#include "models/trees/prune.h"
#include "models/trees/stored_trees.h"
#include "models/trees/trees.h"

static rk_status build_pruned_tree(rk_context *ctx, const rk_training_set *training_set,
                                   rk_tree_builder *builder) {
    const rk_tree_options *options = &training_set->options->trees;
    rk_split_criterion criterion = builder->config.criterion;
    double leaf_cost = 0;
    if (criterion == RK_SPLIT_GINI && options->prune)
        RK_TRY(rk_select_leaf_cost(ctx, builder, training_set->random, &leaf_cost));
    rk_tree_builder_use_all_rows(builder);
    RK_TRY(rk_tree_builder_build(ctx, builder, nullptr));
    if (criterion == RK_SPLIT_GINI && options->prune)
        RK_TRY(rk_prune_by_cost(ctx, builder, leaf_cost));
    if (criterion == RK_SPLIT_GAIN_RATIO && !options->no_collapse)
        RK_TRY(rk_prune_by_training_error(ctx, builder));
    if (criterion == RK_SPLIT_GAIN_RATIO && options->prune)
        RK_TRY(rk_prune_by_pessimistic_error(ctx, builder, options->pruning_confidence));
    return RK_OK;
}

/* Bootstraps the presences and the negatives separately, so that every tree has presences. */
static rk_status build_bagged_tree(rk_context *ctx, rk_tree_builder *builder, rk_random random) {
    size_t positive_count = builder->rows->positive_count,
           negative_count = builder->rows->row_count - positive_count;
    rk_tree_builder_sample_rows(builder, 0, positive_count, positive_count, &random);
    rk_tree_builder_sample_rows(builder, positive_count, negative_count, negative_count, &random);
    return rk_tree_builder_build(ctx, builder, nullptr);
}

static rk_status fit_trees(rk_context *ctx, const rk_training_set *training_set, rk_split_criterion criterion,
                           size_t default_leaf_size, size_t tree_count, rk_learner_fit *out) {
    for (size_t v = 0; v < training_set->schema.variable_count; v++)
        if (training_set->schema.variables[v].class_count > RK_MAX_BIN_COUNT) {
            out->failure_reason = "a predictor has more than 65,535 classes";
            return RK_OK;
        }
    const rk_tree_options *options = &training_set->options->trees;
    rk_tree_config config = {.criterion = criterion,
                             .min_leaf_size =
                                 rk_get_count_or_default(options->min_leaf_size, default_leaf_size),
                             .min_split_size = rk_get_count_or_default(options->min_split_size, 2)};
    RK_AUTO(rk_binned_rows) rows = {};
    RK_AUTO(rk_tree_builder) builder = {};
    bool has_varying_scores = false;
    RK_TRY(rk_bin_rows_exactly(ctx, training_set, &rows));
    RK_TRY(rk_tree_builder_init(ctx, &rows, config, &builder));
    for (size_t tree = 0; tree < tree_count; tree++) {
        RK_TRY(tree_count == 1
                   ? build_pruned_tree(ctx, training_set, &builder)
                   : build_bagged_tree(ctx, &builder, rk_random_fork(training_set->random, tree)));
        RK_TRY(rk_stored_trees_append(ctx, &builder, out, &has_varying_scores));
    }
    if (!has_varying_scores)
        out->constant_reason = "the tree is a single leaf";
    return RK_OK;
}

static rk_status fit_hddt(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out) {
    return fit_trees(ctx, training_set, RK_SPLIT_HELLINGER, 1,
                     rk_get_count_or_default(training_set->options->trees.bagged_tree_count, 1), out);
}

static rk_status fit_c45(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out) {
    return fit_trees(ctx, training_set, RK_SPLIT_GAIN_RATIO, 2, 1, out);
}

static rk_status fit_cart(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out) {
    return fit_trees(ctx, training_set, RK_SPLIT_GINI, 2, 1, out);
}

#define TREE_LEARNER(learner_name, fit_function)                                                             \
    {.name = (learner_name),                                                                                 \
     .memorizes_presences = true,                                                                            \
     .fit = (fit_function),                                                                                  \
     .is_valid = rk_stored_trees_are_valid,                                                                  \
     .score = rk_stored_trees_score}

const rk_learner rk_hddt_learner = TREE_LEARNER("hddt", fit_hddt);
const rk_learner rk_c45_learner = TREE_LEARNER("c45", fit_c45);
const rk_learner rk_cart_learner = TREE_LEARNER("cart", fit_cart);
