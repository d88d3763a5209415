/* Decision trees stored as learner parameters, with a score in each node. A row's score is the mean over the
 * trees. */
#pragma once

#include "models/trees/tree_builder.h"

/* Appends the current tree of `builder`, whose rows come from rk_bin_rows_exactly, to out->parameters. Sets
 * *has_varying_scores to true if its nodes differ in score, and otherwise leaves it unchanged. */
rk_status rk_stored_trees_append(rk_context *ctx, const rk_tree_builder *builder, rk_learner_fit *out,
                                 bool *has_varying_scores);

/* These implement rk_learner.is_valid and rk_learner.score. */
bool rk_stored_trees_are_valid(rk_schema schema, const rk_parameter *parameters, size_t parameter_count);
void rk_stored_trees_score(rk_schema schema, const rk_parameter *parameters, size_t parameter_count,
                           const rk_learner_rows *rows, float *scores);
