/* Notes that list species or predictors by name. */
#pragma once

#include "base/strings.h"

/* Emits the note "HEADING (COUNT): NAMES.", with at most ten of the names. Does nothing if `names` is empty.
 */
rk_status rk_note_names(rk_context *ctx, const char *heading, const rk_string_list *names);
