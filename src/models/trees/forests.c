/* The random forest learners: forest, forest-balanced and forest-smote. */
#include "base/memory.h"
#include "models/trees/forest_program.h"
#include "models/trees/smote.h"
#include "models/trees/trees.h"

#include <math.h>

/* The limits on the split values of one variable. */
constexpr int MAX_SPLIT_VALUES = 255;
constexpr int MIN_SPLIT_VALUES = 8;

typedef struct {
    bool is_balanced;
    size_t tree_count, min_split_size;
} forest_defaults;

static const forest_defaults STANDARD_FOREST = {.tree_count = 100, .min_split_size = 2};
static const forest_defaults BALANCED_FOREST = {
    .is_balanced = true, .tree_count = 1000, .min_split_size = 10};

static void sample_bootstrap_rows(rk_tree_builder *builder, bool is_balanced, rk_random *random) {
    size_t row_count = builder->rows->row_count, positive_count = builder->rows->positive_count;
    if (is_balanced) {
        rk_tree_builder_sample_rows(builder, 0, positive_count, positive_count, random);
        rk_tree_builder_sample_rows(builder, positive_count, row_count - positive_count, positive_count,
                                    random);
    } else {
        rk_tree_builder_sample_rows(builder, 0, row_count, row_count, random);
    }
}

static rk_status fit_forest(rk_context *ctx, const rk_training_set *training_set, forest_defaults defaults,
                            rk_learner_fit *out) {
    size_t variable_count = training_set->schema.variable_count,
           split_value_budget = RK_MAX_FOREST_SPLIT_VALUES / RK_MAX(variable_count, 1);
    if (split_value_budget < MIN_SPLIT_VALUES) {
        out->failure_reason = "a forest takes at most 512 predictors";
        return RK_OK;
    }
    const rk_tree_options *options = &training_set->options->trees;
    size_t tree_count = rk_get_count_or_default(options->tree_count, defaults.tree_count);
    /* Limited to the presence count, so that a species with very few presences still gets splits. */
    size_t min_split_size = RK_MIN(defaults.min_split_size, training_set->presences.count);
    rk_tree_config config = {
        .criterion = RK_SPLIT_GINI,
        .min_leaf_size = rk_get_count_or_default(options->min_leaf_size, 1),
        .min_split_size = rk_get_count_or_default(options->min_split_size, min_split_size),
        .split_predictor_count =
            rk_get_count_or_default(options->split_predictor_count, (size_t)sqrt((double)variable_count)),
        .max_depth = RK_MAX_FOREST_DEPTH};
    RK_AUTO(rk_binned_rows) rows = {};
    RK_AUTO(rk_tree_builder) builder = {};
    rk_forest_writer writer = {.fit = out};
    RK_TRY(rk_bin_rows_on_grid(ctx, training_set, RK_MIN(split_value_budget, MAX_SPLIT_VALUES), &rows));
    RK_TRY(rk_tree_builder_init(ctx, &rows, config, &builder));
    RK_TRY(rk_forest_writer_write_header(ctx, &writer, training_set->schema, &rows));
    for (size_t tree = 0; tree < tree_count; tree++) {
        rk_random random = rk_random_fork(training_set->random, tree);
        sample_bootstrap_rows(&builder, defaults.is_balanced, &random);
        RK_TRY(rk_tree_builder_build(ctx, &builder, &random));
        /* With evenly spaced vote thresholds, an impure leaf votes for presence in proportion to its fraction
         * of presences. */
        RK_TRY(
            rk_forest_writer_append_tree(ctx, &writer, &builder, ((double)tree + 0.5) / (double)tree_count));
    }
    if (writer.split_count == 0)
        out->constant_reason = "no tree has a split";
    return RK_OK;
}

static rk_status fit_standard_forest(rk_context *ctx, const rk_training_set *training_set,
                                     rk_learner_fit *out) {
    return fit_forest(ctx, training_set, STANDARD_FOREST, out);
}

static rk_status fit_balanced_forest(rk_context *ctx, const rk_training_set *training_set,
                                     rk_learner_fit *out) {
    return fit_forest(ctx, training_set, BALANCED_FOREST, out);
}

static rk_status fit_smote_forest(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out) {
    rk_training_set oversampled = *training_set;
    RK_AUTO_FREE float *values = nullptr;
    RK_TRY(rk_oversample_with_smote(ctx, training_set, &values, &oversampled.presences));
    return fit_forest(ctx, &oversampled, STANDARD_FOREST, out);
}

#define FOREST_LEARNER(learner_name, fit_function)                                                           \
    {.name = (learner_name),                                                                                 \
     .memorizes_presences = true,                                                                            \
     .fit = (fit_function),                                                                                  \
     .is_valid = rk_forest_program_is_valid,                                                                 \
     .score = rk_forest_program_score}

const rk_learner rk_forest_learner = FOREST_LEARNER("forest", fit_standard_forest);
const rk_learner rk_smote_forest_learner = FOREST_LEARNER("forest-smote", fit_smote_forest);
const rk_learner rk_balanced_forest_learner = FOREST_LEARNER("forest-balanced", fit_balanced_forest);
