/* The compare command with --rules: evaluates threshold rules against expert maps. */
#pragma once

#include "options/settings.h"
#include "rangekit/rangekit.h"

/* Writes the tables and the report into `output_directory`, and appends a summary for the terminal to `text`.
 */
rk_status rk_compare_rules(rk_context *ctx, const rk_settings *settings, rk_files record_files,
                           const char *output_directory, rk_string_buffer *text);
