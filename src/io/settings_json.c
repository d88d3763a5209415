#include "io/settings_json.h"

#include "io/json.h"

rk_status rk_settings_to_json(rk_context *ctx, const rk_settings *settings, rk_option_set set, json_t **out) {
    *out = json_object();
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++) {
        if (id != RK_OPT_SEED && !rk_option_set_contains(&set, id))
            continue;
        RK_AUTO(rk_string_list) texts = {};
        bool is_list = RK_OPTIONS[id].flags & RK_REPEATABLE;
        RK_TRY(rk_settings_format(ctx, settings, id, &texts));
        if (texts.count && json_object_set_new(*out, RK_OPTIONS[id].name,
                                               is_list ? rk_json_from_string_list(&texts)
                                                       : rk_json_from_string(texts.items[0])))
            return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for the settings");
    }
    return RK_OK;
}
