/* Writes and formats the tables of a comparison of threshold rules. */
#pragma once

#include "evaluation/comparison/rule_comparison.h"
#include "io/staging/staging.h"
#include "io/table/csv_writer.h"

enum { RK_RULE_TABLE_MEANS, RK_RULE_TABLE_CLASSES, RK_RULE_TABLE_SPECIES, RK_RULE_TABLE_COUNT };
#define RK_RULE_TABLE_NAMES "rules.csv", "rules_by_class.csv", "rules_by_species.csv"

/* Identifies one model configuration in the tables. */
typedef struct {
    const char *model;
    const char *loss, *inputs; /* of a network; otherwise nullptr */
} rk_fit_labels;

/* Zero-initialize it. */
typedef struct {
    rk_csv *files[RK_RULE_TABLE_COUNT];
} rk_rule_tables;

/* Creates the first outputs of `staging`, which are RK_RULE_TABLE_NAMES. The caller frees *out, even on
 * failure. */
rk_status rk_rule_tables_open(rk_context *ctx, const rk_staging *staging, rk_rule_tables *out);
/* Appends the rows of `comparison`, whose seeds are numbered from `first_seed`. */
rk_status rk_rule_tables_add(rk_context *ctx, rk_rule_tables *tables, const rk_rule_comparison *comparison,
                             rk_fit_labels labels, size_t first_seed);
rk_status rk_rule_tables_finish(rk_context *ctx, rk_rule_tables *tables);
void rk_rule_tables_free(rk_rule_tables *tables);

/* Appends each rule's means to `text`, as aligned columns of percentages. */
rk_status rk_format_rule_comparison(rk_context *ctx, const rk_rule_comparison *comparison,
                                    rk_fit_labels labels, rk_string_buffer *text);
