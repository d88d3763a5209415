#include "io/records/occurrences/filter_options.h"

#include "io/records/occurrences/date.h"
#include "options/parsing.h"

#include <stdcountof.h>
#include <stdio.h>
#include <string.h>

/* Disables the default filter that `keyword`, a value of --keep, names. */
static rk_status disable_filter(rk_context *ctx, rk_field keyword, rk_record_filters *filters) {
    const char *keywords[RK_DROP_REASON_COUNT];
    rk_drop_reason reasons[RK_DROP_REASON_COUNT];
    size_t count = 0, index = 0;
    for (rk_drop_reason reason = 0; reason < RK_DROP_REASON_COUNT; reason++) {
        keywords[count] = rk_drop_reason_get_keyword(reason);
        reasons[count] = reason;
        count += keywords[count] != nullptr;
    }
    char name[64];
    snprintf(name, sizeof name, "%.*s", RK_FIELD_FORMAT_ARGS(rk_field_trim(keyword)));
    RK_TRY(rk_match_name(ctx, "value of --keep", name, keywords, count, &index));
    filters->is_disabled[reasons[index]] = true;
    return RK_OK;
}

rk_status rk_box_parse(rk_context *ctx, const char *option_name, const char *text, rk_box *box) {
    double edges[4] = {};
    const char *cursor = text;
    bool is_valid = true;
    for (size_t i = 0; i < countof(edges) && is_valid; i++) {
        size_t length = strcspn(cursor, ",");
        is_valid = rk_field_parse_number(rk_field_trim((rk_field){cursor, length}), '.', &edges[i]) &&
                   (cursor[length] == ',') == (i + 1 < countof(edges)) &&
                   fabs(edges[i]) <= (i % 2 ? 90 : 180);
        cursor += length + (cursor[length] == ',');
    }
    *box = (rk_box){.west = edges[0], .south = edges[1], .east = edges[2], .north = edges[3]};
    if (is_valid && box->south <= box->north)
        return RK_OK;
    return rk_fail(ctx, RK_ERROR_USAGE,
                   "--%s takes west,south,east,north in degrees, such as -10,35,30,60, not '%s'", option_name,
                   text);
}

rk_status rk_parse_record_filters(rk_context *ctx, const rk_record_options *options,
                                  rk_record_filters *filters) {
    *filters = (rk_record_filters){.drop_introduced = options->drop_introduced,
                                   .drop_obscured = options->drop_obscured,
                                   .max_uncertainty_m = options->max_uncertainty_m,
                                   .has_year_filter = options->years,
                                   .has_month_filter = options->months,
                                   .box = {.west = -180, .south = -90, .east = 180, .north = 90}};
    for (size_t i = 0; i < options->disabled_filters.count; i++) {
        const char *list = options->disabled_filters.items[i];
        for (size_t length = 0; *list; list += length + (list[length] == ',')) {
            length = strcspn(list, ",");
            RK_TRY(disable_filter(ctx, (rk_field){list, length}, filters));
        }
    }
    if (options->years)
        RK_TRY(rk_parse_year_list(ctx, options->years, filters->years));
    if (options->months)
        RK_TRY(rk_parse_month_list(ctx, options->months, filters->months));
    return options->bbox ? rk_box_parse(ctx, "bbox", options->bbox, &filters->box) : RK_OK;
}
