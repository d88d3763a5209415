#include "io/records/occurrences/row_filter.h"

#include "base/memory.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

/* Drops a row for `reason` if its field in `column` matches one of `terms`. */
typedef struct rk_term_rule {
    rk_record_column column;
    rk_drop_reason reason;
    const char *terms;
} term_rule;

#define ABSENT_TERMS                                                                                         \
    "absent|absence|not present|not detected|undetected|not found|not seen|ausente|ausencia|excluded"
#define EXTINCT_TERMS "extinct|extinct post-1500|locally extinct|extirpated"
#define NOT_EXTANT_TERMS EXTINCT_TERMS "|possibly extant|possibly extinct|presence uncertain|doubtful"
#define FALSE_TERMS "false|f|no|non|n|0|0.0"

static const term_rule TERM_RULES[] = {
    {RK_COLUMN_CATEGORY, RK_DROP_UNIDENTIFIED, "slash|spuh|hybrid"},
    {RK_COLUMN_RANK, RK_DROP_UNIDENTIFIED,
     "genus|family|order|class|phylum|kingdom|subgenus|section|complex|tribe|subfamily|superfamily|suborder"},
    {RK_COLUMN_PRESENCE, RK_DROP_ABSENT, ABSENT_TERMS "|a|none|" FALSE_TERMS},
    {RK_COLUMN_STATUS, RK_DROP_ABSENT, ABSENT_TERMS},
    {RK_COLUMN_TRUNCATED_OCCURRENCE_1, RK_DROP_ABSENT, ABSENT_TERMS},
    {RK_COLUMN_TRUNCATED_OCCURRENCE_2, RK_DROP_ABSENT, ABSENT_TERMS},
    {RK_COLUMN_PRESENCE, RK_DROP_NOT_EXTANT, NOT_EXTANT_TERMS},
    {RK_COLUMN_RED_LIST_PRESENCE, RK_DROP_NOT_EXTANT, NOT_EXTANT_TERMS},
    {RK_COLUMN_STATUS, RK_DROP_NOT_EXTANT, EXTINCT_TERMS},
    {RK_COLUMN_BASIS, RK_DROP_FOSSIL, "FossilSpecimen|fossil"},
    {RK_COLUMN_BASIS, RK_DROP_CAPTIVE, "LivingSpecimen"},
    {RK_COLUMN_CAPTIVE, RK_DROP_CAPTIVE, RK_TRUE_TERMS "|captive|cultivated"},
    {RK_COLUMN_ESTABLISHMENT, RK_DROP_CAPTIVE, "managed|captive|cultivated"},
    {RK_COLUMN_DEGREE_OF_ESTABLISHMENT, RK_DROP_CAPTIVE, "managed|captive|cultivated|d002|d003"},
    {RK_COLUMN_EXOTIC, RK_DROP_ESCAPEE, "X|escapee"},
    {RK_COLUMN_QUALITY_GRADE, RK_DROP_UNVERIFIED, "needs_id|casual"},
    {RK_COLUMN_APPROVED, RK_DROP_UNVERIFIED, FALSE_TERMS},
};
static_assert(countof(TERM_RULES) <= RK_MAX_TERM_RULES, "RK_MAX_TERM_RULES is too small");

/* Sets *order if the first rows imply exactly one, as the date 31/01/2024 does. */
static rk_status detect_date_order(rk_context *ctx, const rk_block_reader *reader, rk_date_order *order) {
    RK_AUTO(rk_row_block) block = {};
    bool is_seen[RK_MONTH_FIRST + 1] = {};
    RK_TRY(rk_block_reader_peek_block(ctx, reader, &block));
    for (bool has_row = true;;) {
        RK_TRY(rk_block_reader_parse_row(ctx, reader, &block, &has_row));
        if (!has_row)
            break;
        rk_date first, last;
        if (rk_date_parse(rk_block_reader_get_field(reader, &block, RK_COLUMN_DATE), RK_DATE_ORDER_UNKNOWN,
                          &first, &last))
            is_seen[first.order] = true;
    }
    if (is_seen[RK_DAY_FIRST] != is_seen[RK_MONTH_FIRST])
        *order = is_seen[RK_DAY_FIRST] ? RK_DAY_FIRST : RK_MONTH_FIRST;
    return RK_OK;
}

rk_status rk_row_filter_init(rk_context *ctx, const rk_record_filters *filters, const rk_block_reader *reader,
                             rk_column_set columns, rk_row_filter *row_filter) {
    *row_filter = (rk_row_filter){
        .filters = filters, .columns = columns, .flag_reader = rk_make_flag_reader(reader, columns)};
    if (reader->columns[RK_COLUMN_UNCERTAINTY] != RK_NO_COLUMN)
        row_filter->is_uncertainty_in_km =
            strcasestr(reader->header.names.items[reader->columns[RK_COLUMN_UNCERTAINTY]], "km");
    for (const term_rule *rule = TERM_RULES; rule < TERM_RULES + countof(TERM_RULES); rule++) {
        if (!rk_column_set_contains(columns, rule->column) || filters->is_disabled[rule->reason])
            continue;
        row_filter->rules[row_filter->rule_count++].rule = rule;
        row_filter->name_rule_count += rule->reason == RK_DROP_UNIDENTIFIED;
    }
    bool lacks_years = filters->has_year_filter && !rk_column_set_contains(columns, RK_COLUMN_YEAR);
    bool lacks_months = filters->has_month_filter && !rk_column_set_contains(columns, RK_COLUMN_MONTH);
    if ((lacks_years || lacks_months) && !rk_column_set_contains(columns, RK_COLUMN_DATE))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: --%ss needs a column called %s, date or eventDate; add one",
                       reader->stream->name, reader->header.line, lacks_years ? "year" : "month",
                       lacks_years ? "year" : "month");
    return filters->has_month_filter ? detect_date_order(ctx, reader, &row_filter->date_order) : RK_OK;
}

/* Returns the drop reason of the first matching rule with an index in [first, end), or RK_NOT_DROPPED. */
static rk_drop_reason apply_rules(rk_row_filter *row_filter, const rk_record_row *row, size_t first,
                                  size_t end) {
    for (size_t i = first; i < end; i++) {
        rk_field value = rk_record_row_get_field(row, row_filter->rules[i].rule->column);
        if (rk_term_cache_match(&row_filter->rules[i].cache, value, row_filter->rules[i].rule->terms))
            return row_filter->rules[i].rule->reason;
    }
    return RK_NOT_DROPPED;
}

bool rk_row_filter_is_unidentified(rk_row_filter *row_filter, const rk_record_row *row) {
    return apply_rules(row_filter, row, 0, row_filter->name_rule_count) != RK_NOT_DROPPED;
}

/* Returns whether the individual count is zero and the presence column is empty, which implies an absence. */
static bool has_zero_count(const rk_record_row *row) {
    rk_field count = rk_record_row_get_field(row, RK_COLUMN_INDIVIDUAL_COUNT);
    double number = 1;
    return count.length && *count.chars == '0' && rk_field_parse_number(count, '\0', &number) &&
           number == 0 && rk_field_is_missing(rk_record_row_get_field(row, RK_COLUMN_PRESENCE));
}

/* Parses the distance in `column`, which may have a unit suffix. Returns metres, or 0 if it is missing or
 * invalid. */
static double parse_distance(const rk_row_filter *row_filter, const rk_record_row *row,
                             rk_record_column column) {
    rk_field text = rk_record_row_get_field(row, column);
    if (!text.length)
        return 0;
    size_t unit_length = 0;
    while (unit_length < text.length && rk_is_letter(text.chars[text.length - 1 - unit_length]))
        unit_length++;
    text.length -= unit_length;
    bool is_km = unit_length ? rk_field_match((rk_field){text.chars + text.length, unit_length}, "km") > 0
                             : row_filter->is_uncertainty_in_km;
    /* The decimal separator of the coordinates determines whether 250.000 means 250 or 250000. */
    rk_field x = rk_record_row_get_field(row, RK_COLUMN_X), y = rk_record_row_get_field(row, RK_COLUMN_Y);
    bool has_decimal_comma = memchr(x.chars, ',', x.length) || memchr(y.chars, ',', y.length);
    double number = 0;
    if (!rk_field_parse_number(unit_length ? rk_field_trim(text) : text, has_decimal_comma ? ',' : '.',
                               &number))
        return 0;
    return is_km ? 1000 * number : number;
}

/* Returns the coordinate uncertainty in metres, or 0 if it is unknown. A truncated Shapefile column may
 * instead be coordinatePrecision, whose values are at most 1. */
static double parse_uncertainty(const rk_row_filter *row_filter, const rk_record_row *row) {
    if (rk_column_set_contains(row_filter->columns, RK_COLUMN_UNCERTAINTY))
        return parse_distance(row_filter, row, RK_COLUMN_UNCERTAINTY);
    double metres = fmax(parse_distance(row_filter, row, RK_COLUMN_TRUNCATED_COORDINATE),
                         parse_distance(row_filter, row, RK_COLUMN_TRUNCATED_COORDINATE_1));
    return metres > 1 ? metres : 0;
}

/* Applies the filters on occurrence status and data quality, and sets *flag. */
static rk_drop_reason apply_quality_filters(rk_row_filter *row_filter, const rk_record_row *row,
                                            rk_point point, rk_record_flag *flag) {
    const rk_record_filters *filters = row_filter->filters;
    *flag = RK_RECORD_UNFLAGGED;
    if (rk_column_set_contains(row_filter->columns, RK_COLUMN_INDIVIDUAL_COUNT) &&
        !filters->is_disabled[RK_DROP_ABSENT] && has_zero_count(row))
        return RK_DROP_ABSENT;
    rk_drop_reason reason = apply_rules(row_filter, row, row_filter->name_rule_count, row_filter->rule_count);
    if (reason != RK_NOT_DROPPED || !row_filter->flag_reader.has_flag_columns)
        return reason;
    if (!filters->is_disabled[RK_DROP_NOT_EXTANT] && rk_row_is_not_extant(&row_filter->flag_reader, row))
        return RK_DROP_NOT_EXTANT;
    double uncertainty_m = parse_uncertainty(row_filter, row);
    bool is_obscured = rk_row_is_obscured(&row_filter->flag_reader, row, point, uncertainty_m);
    bool is_introduced = rk_row_is_introduced(&row_filter->flag_reader, row);
    *flag = is_introduced ? RK_RECORD_INTRODUCED : is_obscured ? RK_RECORD_OBSCURED : RK_RECORD_UNFLAGGED;
    return rk_filter_by_flags(filters, is_introduced, is_obscured, uncertainty_m);
}

/* Applies the year and month filters. The year and month columns take precedence over the date column. */
static rk_status apply_date_filters(rk_context *ctx, const rk_row_filter *row_filter,
                                    const rk_record_row *row, rk_drop_reason *reason) {
    const rk_record_filters *filters = row_filter->filters;
    int year = rk_parse_year(rk_record_row_get_field(row, RK_COLUMN_YEAR));
    int month = rk_parse_month(rk_record_row_get_field(row, RK_COLUMN_MONTH));
    bool needs_year = filters->has_year_filter && !year, needs_month = filters->has_month_filter && !month;
    rk_date first = {.year = year, .month = month}, last = first;
    if (needs_year || needs_month) {
        rk_field text = rk_record_row_get_field(row, RK_COLUMN_DATE);
        if (!rk_date_parse(text, row_filter->date_order, &first, &last) ||
            (needs_year && first.has_two_digit_year) ||
            (needs_month && filters->months[first.month] != filters->months[first.alternative_month]))
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s:%zu: the date '%.*s' is invalid or ambiguous; use a format such as "
                           "2024-01-31, or add year and month columns",
                           row->reader->stream->name, row->block->line, RK_FIELD_FORMAT_ARGS(text));
        if (year)
            first.year = last.year = year;
        if (month)
            first.month = last.month = month;
    }
    *reason = rk_filter_by_date(filters, (rk_year_month){first.year, first.month},
                                (rk_year_month){last.year, last.month});
    return RK_OK;
}

rk_status rk_row_filter_apply(rk_context *ctx, rk_row_filter *row_filter, const rk_record_row *row,
                              rk_point point, rk_drop_reason *reason, rk_record_flag *flag) {
    const rk_record_filters *filters = row_filter->filters;
    *reason = apply_quality_filters(row_filter, row, point, flag);
    if (*reason == RK_NOT_DROPPED && (filters->has_year_filter || filters->has_month_filter))
        RK_TRY(apply_date_filters(ctx, row_filter, row, reason));
    if (*reason == RK_NOT_DROPPED)
        *reason = rk_filter_by_area(filters, point);
    return RK_OK;
}
