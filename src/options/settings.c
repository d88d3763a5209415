#include "options/settings.h"

#include "base/memory.h"

static void *get_group_values(rk_settings *settings, rk_option_group_id group) {
    return (char *)settings + rk_get_option_group(group)->offset;
}

rk_status rk_settings_new(rk_context *ctx, rk_settings **out) {
    RK_AUTO_PTR(rk_settings) settings = nullptr;
    *out = nullptr;
    rk_clear_error(ctx);
    RK_TRY(RK_NEW(settings, 1));
    for (rk_option_group_id group = RK_GROUPS_START + 1; group < RK_GROUPS_END; group++)
        RK_TRY(rk_option_group_init(ctx, group, get_group_values(settings, group)));
    *out = RK_MOVE(settings);
    return RK_OK;
}

void rk_settings_free(rk_settings *settings) {
    for (rk_option_group_id group = RK_GROUPS_START + 1; settings && group < RK_GROUPS_END; group++)
        rk_option_group_free(group, get_group_values(settings, group));
    free(settings);
}

rk_status rk_settings_set(rk_context *ctx, rk_settings *settings, const char *name, const char *value) {
    const char *names[RK_OPTION_COUNT];
    size_t id = 0;
    rk_clear_error(ctx);
    for (size_t i = 0; i < RK_OPTION_COUNT; i++)
        names[i] = RK_OPTIONS[i].name;
    RK_TRY(rk_match_name(ctx, "setting", name, names, RK_OPTION_COUNT, &id));
    RK_TRY(rk_option_parse(ctx, &RK_OPTIONS[id], value, get_group_values(settings, RK_OPTIONS[id].group)));
    settings->is_given[id] = true;
    return RK_OK;
}

const char *rk_settings_find_given(const rk_settings *settings, rk_option_set set) {
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++)
        if (settings->is_given[id] && rk_option_set_contains(&set, id))
            return RK_OPTIONS[id].name;
    return nullptr;
}

rk_status rk_settings_format(rk_context *ctx, const rk_settings *settings, rk_option_id id,
                             rk_string_list *texts) {
    const rk_option *option = &RK_OPTIONS[id];
    return rk_option_format(ctx, option, (const char *)settings + rk_get_option_group(option->group)->offset,
                            texts);
}

bool rk_settings_describe(size_t index, rk_setting_description *out) {
    if (index >= RK_OPTION_COUNT)
        return false;
    const rk_option *option = &RK_OPTIONS[index];
    *out = (rk_setting_description){
        .name = option->name,
        .topic = rk_get_option_group(option->group)->topic,
        .value_name = option->value_name,
        .default_value = option->default_value,
        .choices = option->choices,
        .help = option->help,
        .is_repeatable = option->flags & RK_REPEATABLE,
    };
    return true;
}

bool rk_settings_get_hints(size_t index, rk_setting_hints *out) {
    static const double METERS_PER_UNIT[RK_UNIT_COUNT] = {
        [RK_UNIT_MILLIMETERS] = 0.001, [RK_UNIT_METERS] = 1, [RK_UNIT_KILOMETERS] = 1000};
    if (index >= RK_OPTION_COUNT)
        return false;
    const rk_option *option = &RK_OPTIONS[index];
    *out = (rk_setting_hints){
        .heading = rk_get_option_group(option->group)->heading,
        .keywords = option->choices ? option->choices : option->keywords,
        .meters_per_unit = METERS_PER_UNIT[option->unit],
        .is_path = option->type == RK_TYPE_INPUT_PATH || option->type == RK_TYPE_OUTPUT_PATH,
        .is_single_use = option->flags & RK_SINGLE_USE,
    };
    return true;
}
