/* Parses the year and month of dates in common formats, and the lists of --years and --months. */
#pragma once

#include "base/context.h"
#include "cleaning/record_filters.h"
#include "io/table/field.h"

/* The field order of a date such as 01/02/2024. */
typedef enum { RK_DATE_ORDER_UNKNOWN, RK_DAY_FIRST, RK_MONTH_FIRST } rk_date_order;

typedef struct {
    int year, month;         /* 0 if absent */
    int alternative_month;   /* the month in the other field order, if that is ambiguous; otherwise `month` */
    bool has_two_digit_year; /* if so, `year` is 0 */
    rk_date_order order;     /* the order that this date implies, as 31/01/2024 does */
} rk_date;

/* Parses a date, or an interval such as 2019-05-30/2019-06-02, into its `first` and `last` dates. `order`
 * applies to ambiguous dates. Returns false if `text` has digits but is neither. */
bool rk_date_parse(rk_field text, rk_date_order order, rk_date *first, rk_date *last);

/* Returns a four-digit year, or 0 for any other text. */
int rk_parse_year(rk_field text);
/* Returns the month for its number or English name, or 0 for any other text. */
int rk_parse_month(rk_field text);

/* Each sets is_selected[i] for the years or months in a `list` such as 1990-2000,2005,2010- or nov-feb.
 * Returns RK_ERROR_USAGE if the list is invalid. */
rk_status rk_parse_year_list(rk_context *ctx, const char *list, bool is_selected[RK_YEAR_LIMIT]);
rk_status rk_parse_month_list(rk_context *ctx, const char *list, bool is_selected[RK_MONTH_LIMIT]);
