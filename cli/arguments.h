/* Parses a command's arguments, runs it, and reports errors. */
#pragma once

#include "rangekit/commands.h"

constexpr int EXIT_USAGE = 2;

/* argv[0] is the command's name. Returns the exit status. */
int parse_and_run_command(rk_command_id command, int argc, const char **argv);

/* Writes a printf-formatted error message to standard error, as an event if events are enabled. Returns the
 * exit status for `status`, which is not RK_OK. */
[[gnu::format(printf, 2, 3)]] int report_error(rk_status status, const char *format, ...);
