#include "report/html/run_metadata.h"

#include "io/json.h"
#include "io/settings_json.h"
#include "rangekit/rangekit.h"

#include <string.h>

/* Reduces a JSON string to its last path component. Other JSON values are unchanged. */
static void strip_directory(json_t *value) {
    const char *path = json_string_value(value);
    size_t end = json_string_length(value);
    while (end > 1 && path[end - 1] == '/')
        end--;
    size_t start = end - (end > 0);
    while (start > 0 && path[start - 1] != '/')
        start--;
    if (start > 0)
        json_string_setn(value, path + start, end - start);
}

/* Reports are shared, so they must reveal neither the user's directories nor the location of a site. */
static void redact_option_value(const rk_option *option, json_t *value) {
    if (option->flags & RK_REDACTED)
        json_string_set(value, "(withheld)");
    if (option->flags & RK_FREE_TEXT)
        return;
    strip_directory(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        strip_directory(json_array_get(value, i));
}

rk_status rk_report_finish(rk_context *ctx, rk_page *page, const char *view_name, const rk_settings *settings,
                           rk_option_set options, json_t *metadata) {
    RK_AUTO_PTR(json_t) owned_metadata = metadata;
    RK_AUTO_PTR(json_t) given_names = json_array();
    RK_AUTO_PTR(json_t) option_values = nullptr;
    RK_AUTO_FREE char *json = nullptr;
    RK_TRY(rk_settings_to_json(ctx, settings, options, &option_values));
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++) {
        json_t *value = json_object_get(option_values, RK_OPTIONS[id].name);
        if (value && settings->is_given[id])
            json_array_append_new(given_names, json_string(RK_OPTIONS[id].name));
        if (value)
            redact_option_value(&RK_OPTIONS[id], value);
    }
    RK_TRY(rk_json_dump(ctx,
                        json_pack("{s:s, s:s, s:O, s:O, s:O}", "version", rk_version(), "command", view_name,
                                  "given", given_names, "settings", option_values, "facts", owned_metadata),
                        JSON_COMPACT, &json));
    RK_TRY(rk_page_add_data(ctx, page, "run", json, strlen(json)));
    return rk_page_finish(ctx, page);
}

json_t *rk_cleaning_summary_to_report_json(const rk_cleaning_summary *summary) {
    json_t *reasons = json_array();
    for (rk_drop_reason reason = 0; reason < RK_DROP_REASON_COUNT; reason++)
        if (summary->drop_counts[reason])
            json_array_append_new(reasons,
                                  json_pack("{s:s, s:I, s:s?}", "reason", rk_drop_reason_get_label(reason),
                                            "rows", (json_int_t)summary->drop_counts[reason], "keep",
                                            rk_drop_reason_get_keyword(reason)));
    return json_pack("{s:I, s:I, s:I, s:I, s:o}", "read", (json_int_t)summary->rows_read, "used",
                     (json_int_t)summary->rows_used, "species", (json_int_t)summary->species_used, "lost",
                     (json_int_t)summary->lost_species.count, "dropped", reasons);
}
