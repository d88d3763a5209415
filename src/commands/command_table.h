/* The command table: each command's description, and the options that it accepts and records. */
#pragma once

#include "options/settings.h"
#include "rangekit/commands.h"
#include "rangekit/rangekit.h"

/* The first step of every command. Clears the last error, applies --threads and --memory, and protects the
 * command's inputs from being replaced by its outputs: `path` (which may be nullptr), `files`, and the file
 * of every input option that the command accepts. Fails only with RK_ERROR_MEMORY. */
rk_status rk_command_begin(rk_context *ctx, rk_command_id command, const rk_settings *settings,
                           const char *path, rk_files files);

/* Returns the options that `command` records in its fingerprint, run.json and report. The set is empty for a
 * command that has none of these. */
rk_option_set rk_command_get_recorded_options(rk_command_id command);
