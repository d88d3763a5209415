/* An iterator over the documented options of a command, shared by --help, the man page and completion. */
#pragma once

#include "rangekit/commands.h"

/* In place of a command: the options of all commands. */
constexpr rk_command_id ALL_COMMANDS = RK_COMMAND_COUNT;

typedef struct {
    const char *name;
    char short_name;        /* or '\0' */
    const char *value_name; /* nullptr for a flag */
    const char *heading;
    char help[1024];    /* including the choices and the default */
    char keywords[512]; /* the values to suggest, separated by spaces; or "" */
    bool is_path, is_repeatable;
} option_help;

/* Fills *out with the next option of `command`, or returns false after the last. *cursor starts at 0. */
bool get_next_option(rk_command_id command, size_t *cursor, option_help *out);
