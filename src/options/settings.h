/* Queries on an rk_settings, whose members registry.h defines. */
#pragma once

#include "options/parsing.h"

RK_DEFINE_CLEANUP(rk_settings, rk_settings_free);

/* Returns the name of the first option of `set` that the caller gave, or nullptr if there is none. */
const char *rk_settings_find_given(const rk_settings *settings, rk_option_set set);

/* rk_option_format for the value of option `id` in `settings`. */
rk_status rk_settings_format(rk_context *ctx, const rk_settings *settings, rk_option_id id,
                             rk_string_list *texts);
