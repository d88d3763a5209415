#include "options/registry.h"

static_assert((size_t)RK_GROUPS_END <= (size_t)RK_REPEATABLE,
              "identifiers must be less than the lowest flag");

const rk_option RK_OPTIONS[RK_OPTION_COUNT] = {
#define RK_OPTION(id, name, group, type, member, ...)                                                        \
    [id] = {name, group, type, offsetof(rk_settings, member), __VA_ARGS__},
#include "options/options.def"
#undef RK_OPTION
};

static const rk_option_group GROUPS[] = {
#define RK_OPTION_GROUP(id, topic, heading, member, flags)                                                   \
    {topic, heading, offsetof(rk_settings, member), flags},
#include "options/groups.def"
#undef RK_OPTION_GROUP
};

const char *const RK_MODELS_WITH_OPTIONS[] = {"sinr",     "hull", "buffer", "maxent",       "hddt",
                                              "c45",      "cart", "forest", "forest-smote", "forest-balanced",
                                              "logistic", nullptr};
const char *const RK_RULES_WITH_OPTIONS[] = {"fixed",   "lpt-r",    "mean",      "random",
                                             "max-sss", "equal-ss", "subsample", nullptr};

const rk_option_group *rk_get_option_group(rk_option_group_id id) {
    return &GROUPS[id - RK_GROUPS_START - 1];
}

bool rk_option_set_contains(const rk_option_set *set, rk_option_id id) {
    const rk_option *option = &RK_OPTIONS[id];
    unsigned flags = option->flags | rk_get_option_group(option->group)->flags;
    for (size_t i = 0; i < set->count; i++)
        if (set->members[i] == id || set->members[i] == option->group || (set->members[i] & flags))
            return true;
    return false;
}
