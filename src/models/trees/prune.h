/* Pruning of the current tree of an rk_tree_builder. */
#pragma once

#include "models/trees/tree_builder.h"

/* C4.5's collapsing: replaces by a leaf each subtree that does not reduce the training error. */
rk_status rk_prune_by_training_error(rk_context *ctx, rk_tree_builder *builder);

/* C4.5's pruning: replaces a subtree by a leaf unless that raises the upper confidence limit of the error
 * count. A lower `confidence`, in (0, 0.5], prunes more. */
rk_status rk_prune_by_pessimistic_error(rk_context *ctx, rk_tree_builder *builder, double confidence);

/* CART's cost-complexity pruning: keeps the subtree that minimizes the squared error plus `leaf_cost` per
 * leaf. */
rk_status rk_prune_by_cost(rk_context *ctx, rk_tree_builder *builder, double leaf_cost);

/* Sets *leaf_cost to the cost with the minimum log loss in five-fold cross-validation. It overwrites the
 * current tree of `builder`. */
rk_status rk_select_leaf_cost(rk_context *ctx, rk_tree_builder *builder, rk_random random, double *leaf_cost);
