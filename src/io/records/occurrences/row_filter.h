/* Applies the record filters to table rows: matches status columns against known terms, and parses the values
 * that cleaning/record_filters.h tests. */
#pragma once

#include "cleaning/record_filters.h"
#include "data/records.h"
#include "io/records/occurrences/date.h"
#include "io/records/occurrences/record_columns.h"
#include "io/records/occurrences/record_flags.h"

constexpr size_t RK_MAX_TERM_RULES = 20;

/* The filters specialized for one table's columns. It has caches, so each thread needs its own copy. */
typedef struct {
    const rk_record_filters *filters; /* borrowed */
    rk_column_set columns;
    rk_date_order date_order;
    bool is_uncertainty_in_km;
    rk_flag_reader flag_reader;
    size_t rule_count,
        name_rule_count; /* the first name_rule_count rules test the taxon's rank or category */
    struct {
        const struct rk_term_rule *rule;
        rk_term_cache cache;
    } rules[RK_MAX_TERM_RULES];
} rk_row_filter;

/* `columns` includes inherited ones. Returns RK_ERROR_INPUT if a year or month filter has no column to test.
 */
rk_status rk_row_filter_init(rk_context *ctx, const rk_record_filters *filters, const rk_block_reader *reader,
                             rk_column_set columns, rk_row_filter *row_filter);

/* Returns whether the row's rank or category shows that it is not identified to one species. */
bool rk_row_filter_is_unidentified(rk_row_filter *row_filter, const rk_record_row *row);
/* Sets *reason to the first filter that the record at `point` fails, or to RK_NOT_DROPPED, and sets *flag.
 * Returns RK_ERROR_INPUT if a date filter needs a date that is invalid or ambiguous. */
rk_status rk_row_filter_apply(rk_context *ctx, rk_row_filter *row_filter, const rk_record_row *row,
                              rk_point point, rk_drop_reason *reason, rk_record_flag *flag);
