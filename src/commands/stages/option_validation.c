#include "commands/stages/option_validation.h"

#include "base/memory.h"
#include "models/kind.h"

#include <stdcountof.h>
#include <stdio.h>
#include <string.h>

/* Rejects a given option that applies to none of the `count` selected models or rules. `selector` is
 * RK_OPT_MODEL or RK_OPT_RULE. */
static rk_status reject_inapplicable_options(rk_context *ctx, const rk_settings *settings,
                                             rk_option_id selector, const char *const *selected,
                                             size_t count) {
    const char *const *names = selector == RK_OPT_MODEL ? RK_MODELS_WITH_OPTIONS : RK_RULES_WITH_OPTIONS;
    unsigned selected_bits = 0;
    for (size_t bit = 0; names[bit]; bit++)
        for (size_t i = 0; i < count; i++)
            selected_bits |= (unsigned)(strcmp(names[bit], selected[i]) == 0) << bit;
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++) {
        unsigned accepting_bits = selector == RK_OPT_MODEL ? RK_OPTIONS[id].models : RK_OPTIONS[id].rules;
        if (!settings->is_given[id] || !accepting_bits || (accepting_bits & selected_bits))
            continue;
        char accepting[128] = "";
        for (size_t bit = 0, length = 0; names[bit]; bit++)
            if (accepting_bits >> bit & 1)
                length += (size_t)snprintf(accepting + length, sizeof accepting - length, " %s", names[bit]);
        const char *selector_name = RK_OPTIONS[selector].name;
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for --%s%s, but --%s is %s", RK_OPTIONS[id].name,
                       selector_name, accepting, selector_name, selected[0]);
    }
    return RK_OK;
}

/* Sets out[i] to the kind called names[i], and rejects options that none of the `count` kinds accepts. */
static rk_status resolve_models(rk_context *ctx, const rk_settings *settings, const char *const *names,
                                size_t count, const rk_model_kind **out) {
    const char *kind_names[RK_MAX_COMPARED_MODELS] = {};
    const char *background_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_BACKGROUND));
    /* With --rules, any model accepts --groups, which then breaks the results down by group. */
    if (settings->rule_comparison.rules && background_option == RK_OPTIONS[RK_OPT_GROUPS].name)
        background_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_OPT_REGION_KM));
    bool has_layers = settings->layers.paths.count, accepts_layers = false, needs_background = false;
    for (size_t i = 0; i < count; i++) {
        RK_TRY(rk_model_kind_find(ctx, names[i], &out[i]));
        if (!has_layers && (settings->background.source || settings->background.absences_path))
            out[i] = rk_model_kind_resolve_for_tables(out[i]);
        RK_TRY(rk_model_kind_check_device(ctx, &settings->network, out[i]));
        kind_names[i] = rk_model_kind_get_name(out[i]);
        accepts_layers |= rk_model_kind_accepts_layers(out[i]);
        needs_background |= rk_model_kind_needs_background(out[i]);
    }
    if (has_layers && !accepts_layers)
        return rk_fail(ctx, RK_ERROR_USAGE, "--model %s uses no layers; omit --layers", kind_names[0]);
    if (background_option && !needs_background)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--%s is for per-species models such as ensemble and maxent, but --model is %s",
                       background_option, kind_names[0]);
    return reject_inapplicable_options(ctx, settings, RK_OPT_MODEL, kind_names, count);
}

rk_status rk_resolve_model_option(rk_context *ctx, const rk_settings *settings, const rk_model_kind **out) {
    return resolve_models(ctx, settings, (const char *[]){settings->model.name}, 1, out);
}

rk_status rk_resolve_compared_models(rk_context *ctx, const rk_settings *settings,
                                     const rk_string_list *names, const rk_model_kind **out) {
    if (names->count == 0 || names->count > RK_MAX_COMPARED_MODELS)
        return rk_fail(ctx, RK_ERROR_USAGE, "--models has %zu names; expected 1 to %d, such as maxent,hddt",
                       names->count, RK_MAX_COMPARED_MODELS);
    if (strcmp(settings->model.name, "auto") != 0)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--model does not apply to a comparison; list the models with --models");
    return resolve_models(ctx, settings, (const char *const *)names->items, names->count, out);
}

rk_status rk_validate_rule_options(rk_context *ctx, const rk_settings *settings, const rk_thresholds *sets,
                                   size_t count) {
    RK_AUTO_FREE const char **names = nullptr;
    if (settings->is_given[RK_OPT_ABSENCE_COUNT] && settings->is_given[RK_OPT_ABSENCE_RATIO])
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--absence-count and --absence-ratio are mutually exclusive; omit one");
    RK_TRY(RK_NEW(names, count));
    for (size_t i = 0; i < count; i++)
        names[i] = sets[i].rule->name;
    return reject_inapplicable_options(ctx, settings, RK_OPT_RULE, names, count);
}

rk_status rk_resolve_rule_option(rk_context *ctx, const rk_settings *settings, const rk_model_kind *kind,
                                 const rk_rule **out) {
    RK_TRY(rk_find_rule(ctx, &settings->rule, kind, out));
    return rk_validate_rule_options(ctx, settings, &(rk_thresholds){.rule = *out}, 1);
}

rk_status rk_reject_record_filters(rk_context *ctx, const rk_settings *settings, rk_option_set other_options,
                                   const char *input_description) {
    const char *given_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_FILTERS_RECORDS));
    if (!given_option)
        given_option = rk_settings_find_given(settings, other_options);
    return given_option ? rk_fail(ctx, RK_ERROR_USAGE, "--%s is for records, and does not apply to %s",
                                  given_option, input_description)
                        : RK_OK;
}

rk_status rk_validate_table_path(rk_context *ctx, const char *path) {
    static const char *const OTHER_EXTENSIONS[] = {".gpkg", ".geojson", ".json", ".shp", ".tif",
                                                   ".tiff", ".asc",     ".xlsx", ".tsv", ".gz",
                                                   ".zip",  ".parquet", ".png"};
    for (size_t i = 0; path && i < countof(OTHER_EXTENSIONS); i++)
        if (rk_has_extension(path, OTHER_EXTENSIONS[i]))
            return rk_fail(ctx, RK_ERROR_USAGE, "%s: this output is an uncompressed csv table; name it .csv",
                           path);
    return RK_OK;
}
