/* Calls the library function of a parsed command line, and prints its results. */
#pragma once

#include "rangekit/rangekit.h"

#define PROGRAM_PURPOSE "species distribution models (SDMs) and range maps from occurrence records"

typedef struct {
    rk_command_id command;
    rk_context *ctx;
    rk_settings *settings;
    rk_files operands;       /* their count is within the command's limits */
    const char *output_path; /* nullptr without -o */
} invocation;

rk_status run_command(const invocation *call);
