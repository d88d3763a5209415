/* Writes the tables of the explain command, one batch of species at a time. */
#pragma once

#include "analysis/explanation/explanation.h"
#include "io/staging/staging.h"
#include "io/table/csv_writer.h"

#define RK_CORRELATIONS_FILE_NAME "correlations.csv"
#define RK_EXPLANATION_TABLE_NAMES "importance.csv", "curves.csv", RK_CORRELATIONS_FILE_NAME, "jackknife.csv"
constexpr size_t RK_EXPLANATION_TABLE_COUNT = 4;

/* Zero-initialize it. */
typedef struct {
    rk_csv *files[RK_EXPLANATION_TABLE_COUNT];
    size_t count;
} rk_explanation_tables;

/* Creates the first outputs of `staging`, which are RK_EXPLANATION_TABLE_NAMES; jackknife.csv only if
 * `has_jackknife`. The caller frees *out, even on failure. */
rk_status rk_explanation_tables_open(rk_context *ctx, const rk_staging *staging, bool has_jackknife,
                                     rk_explanation_tables *out);
rk_status rk_explanation_tables_add(rk_context *ctx, rk_explanation_tables *tables,
                                    const rk_explanation_batch *batch);
rk_status rk_explanation_tables_finish(rk_context *ctx, rk_explanation_tables *tables);
void rk_explanation_tables_free(rk_explanation_tables *tables);
