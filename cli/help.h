/* The text of --help. */
#pragma once

#include "rangekit/commands.h"

#include <stdio.h>

/* Lists the commands. */
void help_print_program(FILE *stream);
/* Prints the usage and options of `command` to standard output. */
void help_print_command(rk_command_id command);
