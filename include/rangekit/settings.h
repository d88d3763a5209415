/* Settings by name. Names and values are those of the command-line options, without the leading dashes. */
#pragma once

#include "rangekit/context.h"

RK_BEGIN_API

/* Commands only read their settings, so several threads may share one rk_settings. */
typedef struct rk_settings rk_settings;

typedef struct {
    const char *name;
    const char *topic;         /* the group of related settings, such as "records" or "sinr" */
    const char *value_name;    /* a placeholder such as "FILE"; NULL for a flag, which is "true" or "false" */
    const char *default_value; /* NULL if there is none, or if `help` describes it */
    const char *choices;       /* all valid values as "a|b|c", or NULL */
    const char *help;
    bool is_repeatable; /* each value is appended to the earlier ones */
} rk_setting_description;

/* What a front end needs, besides the description, to list and complete a setting. */
typedef struct {
    const char *heading;    /* the title of its section in help */
    const char *keywords;   /* the values to suggest as "a|b|c", or NULL; unlike `choices`, not exhaustive */
    double meters_per_unit; /* for a length; otherwise 0 */
    bool is_path;           /* the value, unless it is a keyword, names a file or directory */
    bool is_single_use;     /* a file or list: a second value replaces the first, which is likely a mistake */
} rk_setting_hints;

/* Sets *out to new settings with default values, which the caller frees with rk_settings_free. On
 * RK_ERROR_MEMORY, *out is NULL. */
rk_status rk_settings_new(rk_context *ctx, rk_settings **out);
/* `settings` may be NULL. */
void rk_settings_free(rk_settings *settings);

/* Parses and copies `value`, which replaces the earlier value unless the setting is repeatable. Returns
 * RK_ERROR_USAGE for an unknown `name` or an invalid `value`, or RK_ERROR_MEMORY. Files are not opened until
 * a command needs them. */
rk_status rk_settings_set(rk_context *ctx, rk_settings *settings, const char *name, const char *value);

/* These two fill *out with static strings for the setting at `index`, counted from 0. They return false, and
 * leave *out unchanged, if `index` is past the last setting. */
bool rk_settings_describe(size_t index, rk_setting_description *out);
bool rk_settings_get_hints(size_t index, rk_setting_hints *out);

/* Returns the one of `count` candidates that `name` is most likely a misspelling of, or NULL if none is
 * close. */
const char *rk_nearest_name(const char *name, const char *const *candidates, size_t count);

RK_END_API
