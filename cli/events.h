/* `rangekit --events COMMAND ...`: the machine-readable protocol on standard error that the Python and R
 * packages use. bindings/README.md specifies it. */
#pragma once

#include "rangekit/settings.h"

void events_enable(void);
bool events_are_enabled(void);

/* Sets the callbacks of `ctx` to send notes, progress and completion as events. */
void events_attach(rk_context *ctx);
void events_send_error(rk_status status, const char *message);
/* Sends the exact value of a number that the command prints rounded. Does nothing if `value` is NaN or events
 * are disabled. */
void events_send_value(const char *name, double value);

/* rk_settings_set with the protocol's syntax: the lines of `value` are list items, and a length may end in
 * " m". `meters_per_unit` is from the setting's rk_setting_hints. Modifies `value`. */
rk_status events_apply_setting(rk_context *ctx, rk_settings *settings, const rk_setting_description *setting,
                               double meters_per_unit, char *value);
