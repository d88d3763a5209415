/* A forest stored as a program for a stack machine, with a 16-bit instruction per split. Each tree casts a
 * binary vote. The program evaluates a whole block of rows at once, with one bit per row. */
#pragma once

#include "models/trees/tree_builder.h"

/* The limit on the split values of all variables together. */
constexpr int RK_MAX_FOREST_SPLIT_VALUES = 4096;
constexpr int RK_MAX_FOREST_DEPTH = 250;

/* Set `fit`, which receives the parameters, and zero the other members. */
typedef struct {
    rk_learner_fit *fit;
    size_t instruction_count, split_count, instruction_offset;
    uint16_t split_value_offsets[RK_MAX_FOREST_SPLIT_VALUES];
} rk_forest_writer;

/* Writes the split values of `rows`, which come from rk_bin_rows_on_grid and have at most
 * RK_MAX_FOREST_SPLIT_VALUES variables. Call it once, before appending trees. */
rk_status rk_forest_writer_write_header(rk_context *ctx, rk_forest_writer *writer, rk_schema schema,
                                        const rk_binned_rows *rows);
/* Appends the current tree of `builder`. A leaf votes for presence if its fraction of presences exceeds
 * `vote_threshold`. */
rk_status rk_forest_writer_append_tree(rk_context *ctx, rk_forest_writer *writer,
                                       const rk_tree_builder *builder, double vote_threshold);

/* Implements rk_learner.is_valid. */
bool rk_forest_program_is_valid(rk_schema schema, const rk_parameter *parameters, size_t parameter_count);
/* Implements rk_learner.score: the fraction of the trees that vote for presence. */
void rk_forest_program_score(rk_schema schema, const rk_parameter *parameters, size_t parameter_count,
                             const rk_learner_rows *rows, float *scores);
