#include "io/records/occurrences/date.h"

#include "base/memory.h"
#include "io/table/decimal.h"

#include <string.h>

/* Returns the value of `text` if it is an integer from 1 to `limit` - 1, and otherwise 0. */
static int parse_positive_integer(rk_field text, int limit) {
    double number = 0;
    return rk_decimal_parse(text.chars, text.length, &number) && number >= 1 && number < limit &&
                   number == (int)number
               ? (int)number
               : 0;
}

static int parse_month_name(rk_field name) {
    size_t position =
        rk_field_match(name, "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|"
                             "march|april|may|june|july|august|september|october|november|december");
    return position ? (int)(position - 1) % 12 + 1 : rk_field_match(name, "sept") ? 9 : 0;
}

int rk_parse_month(rk_field text) {
    return text.length && rk_is_letter(*text.chars) ? parse_month_name(text)
                                                    : parse_positive_integer(text, RK_MONTH_LIMIT);
}

typedef struct {
    int values[3], month; /* `month` is set only from a month name */
    size_t digit_counts[3], count;
} date_components;

/* Extracts the first three components, each a number or a month name. Stops at a time of day. */
static date_components split_date(rk_field text) {
    date_components components = {};
    for (size_t offset = 0, length = 0; offset < text.length && components.count + (components.month > 0) < 3;
         offset += length) {
        bool (*is_token_char)(char) = rk_is_digit(text.chars[offset]) ? rk_is_digit : rk_is_letter;
        for (length = 0; offset + length < text.length && is_token_char(text.chars[offset + length]);)
            length++;
        rk_field token = {text.chars + offset, length};
        length = RK_MAX(length, 1);
        if (is_token_char == rk_is_letter) {
            components.month = components.month ? components.month : parse_month_name(token);
        } else if (offset + length < text.length && text.chars[offset + length] == ':') {
            break;
        } else {
            components.digit_counts[components.count] = length;
            components.values[components.count++] = parse_positive_integer(token, 100000000);
        }
    }
    return components;
}

/* Sets the month of a date whose day and month are `a` and `b` in either order. A value above 12 determines
 * the order; otherwise `order` does, if it is known. */
static void resolve_day_and_month(int a, int b, rk_date_order order, rk_date *date) {
    date->order = a > 12 ? RK_DAY_FIRST : b > 12 ? RK_MONTH_FIRST : RK_DATE_ORDER_UNKNOWN;
    order = date->order ? date->order : order;
    date->month = order == RK_MONTH_FIRST ? a : b;
    date->alternative_month = order == RK_DAY_FIRST ? b : a;
}

static bool parse_single_date(rk_field text, rk_date_order order, rk_date *date) {
    date_components components = split_date(text);
    *date = (rk_date){.month = components.month, .alternative_month = components.month};
    if (!components.count)
        return true;
    size_t last = components.count - 1;
    if (components.digit_counts[0] == 8) {
        date->year = components.values[0] / 10000;
        date->month = date->alternative_month = components.values[0] / 100 % 100;
    } else if (components.digit_counts[0] == 4) {
        date->year = components.values[0];
        if (!components.month && components.digit_counts[1] <= 2)
            date->month = date->alternative_month = components.values[1];
    } else if (components.digit_counts[last] == 4 ||
               (components.digit_counts[last] == 2 && (components.month || last == 2))) {
        date->has_two_digit_year = components.digit_counts[last] == 2;
        date->year = date->has_two_digit_year ? 0 : components.values[last];
        if (!components.month)
            resolve_day_and_month(components.values[0], components.values[last - 1], order, date);
        /* A date with dots as separators has the day first. */
        if (!components.month && !date->order && memchr(text.chars, '.', RK_MIN(text.length, 3)))
            date->alternative_month = date->month = components.values[last - 1];
    } else {
        return false;
    }
    return date->year < RK_YEAR_LIMIT && RK_MAX(date->month, date->alternative_month) < RK_MONTH_LIMIT;
}

bool rk_date_parse(rk_field text, rk_date_order order, rk_date *first, rk_date *last) {
    const char *slash = memchr(text.chars, '/', text.length);
    size_t length = slash ? (size_t)(slash - text.chars) : 0;
    rk_field end_text = {text.chars + length + (slash != nullptr), text.length - length - (slash != nullptr)};
    date_components end = split_date(end_text);
    bool is_interval =
        slash && split_date(text).digit_counts[0] == 4 && (length > 4 || end.digit_counts[0] == 4);
    if (!parse_single_date(is_interval ? (rk_field){text.chars, length} : text, order, first))
        return false;
    *last = *first;
    if (is_interval && end.digit_counts[0] == 4)
        return parse_single_date(end_text, order, last);
    /* The end of an interval may omit the year, as in 2019-05-30/06-02 and 2019-05/07. */
    if (is_interval && end.count + 1 == split_date((rk_field){text.chars, length}).count)
        last->month = last->alternative_month = end.values[0];
    return last->month < RK_MONTH_LIMIT;
}

int rk_parse_year(rk_field text) {
    int year = parse_positive_integer(text, RK_YEAR_LIMIT);
    return year >= 1000 ? year : 0;
}

/* Parses comma-separated values and ranges. A month range may wrap past December, and a year range may be
 * open at either end. */
static bool parse_range_list(const char *list, int (*parse_value)(rk_field), int limit, bool *is_selected) {
    bool is_years = limit == RK_YEAR_LIMIT;
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        size_t dash = RK_MIN(strcspn(list, "-:"), length), after_dash = dash < length ? dash + 1 : 0;
        rk_field from = rk_field_trim((rk_field){list, dash});
        rk_field to = rk_field_trim((rk_field){list + after_dash, length - after_dash});
        int first = is_years && !from.length && to.length ? 1 : parse_value(from);
        int last = is_years && !to.length && from.length ? limit - 1 : parse_value(to);
        if (!first || !last || (is_years && first > last))
            return false;
        for (is_selected[last] = true; first != last; first = first % (limit - 1) + 1)
            is_selected[first] = true;
    }
    return true;
}

rk_status rk_parse_year_list(rk_context *ctx, const char *list, bool is_selected[RK_YEAR_LIMIT]) {
    return parse_range_list(list, rk_parse_year, RK_YEAR_LIMIT, is_selected)
               ? RK_OK
               : rk_fail(ctx, RK_ERROR_USAGE, "--years takes years such as 2000-2020 or 1990-, not '%s'",
                         list);
}

rk_status rk_parse_month_list(rk_context *ctx, const char *list, bool is_selected[RK_MONTH_LIMIT]) {
    return parse_range_list(list, rk_parse_month, RK_MONTH_LIMIT, is_selected)
               ? RK_OK
               : rk_fail(ctx, RK_ERROR_USAGE, "--months takes months such as 5-7 or nov-feb, not '%s'", list);
}
