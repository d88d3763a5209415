/* Builds the decision trees of all tree and forest learners. */
#pragma once

#include "models/trees/split.h"

typedef struct {
    rk_split_criterion criterion;
    size_t min_leaf_size, min_split_size;
    size_t split_predictor_count; /* sampled at random for each node; 0 for all, in order */
    size_t max_depth;             /* 0 for no limit */
} rk_tree_config;

/* The entry in rk_tree_builder.branches for a class that no row of the node has. Such rows stop at the
 * node. */
constexpr int RK_NO_BRANCH = UINT16_MAX;

/* A node's children are contiguous, and follow it in rk_tree_builder.nodes. A leaf has a child_count of 0. */
typedef struct {
    rk_class_counts counts;
    uint32_t first_child, child_count, variable;
    uint32_t last_left_bin, first_right_bin; /* numeric split: the nonempty bins on either side */
    uint32_t first_branch;                   /* categorical split: offset of the class-to-child table */
    uint32_t first_sample, sample_count, depth;
} rk_tree_node;

/* Holds the most recently built tree, whose root is nodes[0]. */
typedef struct {
    rk_tree_node *nodes;
    size_t node_count, node_capacity;
    uint16_t *branches;
    size_t branch_count, branch_capacity;

    /* The training sample of the next tree, with capacity for every row. Building a tree reorders the samples
     * and resets sample_count to 0. */
    rk_weighted_row *samples;
    size_t sample_count;

    const rk_binned_rows *rows;
    rk_tree_config config;
    rk_splitter splitter;
    rk_split *splits;
    rk_weighted_row *scratch_samples;
    uint32_t *variable_order, *sample_weights;
} rk_tree_builder;

/* Borrows `rows`. The caller frees *out, even on failure. */
rk_status rk_tree_builder_init(rk_context *ctx, const rk_binned_rows *rows, rk_tree_config config,
                               rk_tree_builder *out);
void rk_tree_builder_free(rk_tree_builder *builder);

/* Sets the sample to every row, with weight 1. */
void rk_tree_builder_use_all_rows(rk_tree_builder *builder);
/* Adds `sample_size` rows to the sample, with replacement, from the `row_count` rows that start at
 * `first_row`. The row ranges that are sampled for one tree must not overlap. */
void rk_tree_builder_sample_rows(rk_tree_builder *builder, size_t first_row, size_t row_count,
                                 size_t sample_size, rk_random *random);

/* Builds a tree on the sample. `random` may be nullptr if config.split_predictor_count is 0. */
rk_status rk_tree_builder_build(rk_context *ctx, rk_tree_builder *builder, rk_random *random);

/* Returns the split value of a `node` on an exactly binned numeric variable. Values at or below it go to the
 * first child. */
float rk_tree_builder_get_split_value(const rk_tree_builder *builder, const rk_tree_node *node);

/* Returns the Laplace-smoothed fraction of presences in `node`. */
static inline double rk_tree_node_get_score(const rk_tree_node *node) {
    return (node->counts.positives + 1.0) / (rk_class_counts_sum(node->counts) + 2.0);
}
