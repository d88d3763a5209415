/* Settings as JSON, for run.json, reports, model metadata and fingerprints. */
#pragma once

#include "options/settings.h"

#include <jansson.h>

/* Makes an object from option name to value, of the seed and the options of `set` that have a value. Values
 * are strings, or arrays of strings for repeatable options. The caller releases *out, whatever the status. */
rk_status rk_settings_to_json(rk_context *ctx, const rk_settings *settings, rk_option_set set, json_t **out);
