/* Infers the meaning of columns from the first rows of a table that has no species column. */
#pragma once

#include "io/records/occurrences/record_columns.h"

/* Column indexes, or RK_NO_COLUMN. */
typedef struct {
    /* The first column whose values are mostly binomials such as "Puma concolor". One called "name" is
     * preferred. */
    size_t binomial_column;
    /* The first unrecognized column whose values look like a species' presences and absences, or its counts.
     */
    size_t presence_column;
} rk_inferred_columns;

/* Consumes no rows. Returns RK_ERROR_INPUT if a sampled row is malformed. */
rk_status rk_infer_columns(rk_context *ctx, const rk_block_reader *reader, rk_inferred_columns *out);
