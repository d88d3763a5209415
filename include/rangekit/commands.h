/* Descriptions of the commands, for front ends that generate help, completions or bindings. Each command is
 * the function of the same name in rangekit.h. */
#pragma once

#include "rangekit/context.h"

RK_BEGIN_API

/* In the order that help lists them. */
typedef enum {
    RK_COMMAND_MAP,
    RK_COMMAND_CLEAN,
    RK_COMMAND_FIT,
    RK_COMMAND_PREDICT,
    RK_COMMAND_THRESHOLD,
    RK_COMMAND_RANGES,
    RK_COMMAND_RICHNESS,
    RK_COMMAND_PLOT,
    RK_COMMAND_ASSESS,
    RK_COMMAND_EVALUATE,
    RK_COMMAND_LAMBDAS,
    RK_COMMAND_COMPARE,
    RK_COMMAND_EXPLAIN,
    RK_COMMAND_PROJECT,
    RK_COMMAND_PRIOR,
    RK_COMMAND_CHECKLIST,
    RK_COMMAND_SIMULATE,
    RK_COMMAND_INFO,
    RK_COMMAND_COUNT
} rk_command_id;

/* Whether a command takes an output path. */
typedef enum { RK_OUTPUT_PATH_NONE, RK_OUTPUT_PATH_OPTIONAL, RK_OUTPUT_PATH_REQUIRED } rk_output_path_use;

typedef struct {
    const char *name;
    const char *usage;   /* the operands and main options, such as "RECORDS... -o DIR" */
    const char *summary; /* one line, without a final period */
    const char *details; /* one paragraph */
    const char *example; /* a complete command line */
    size_t min_operand_count, max_operand_count; /* input paths; the maximum is SIZE_MAX if unlimited */
    rk_output_path_use output_path;
    bool is_distributed; /* whether the ranks of an rk_team share its work */
} rk_command_description;

/* Returns the static description of `command`, which must be less than RK_COMMAND_COUNT. */
const rk_command_description *rk_command_describe(rk_command_id command);

/* Returns whether `command` reads the setting at `setting_index` of rk_settings_describe; false if the index
 * is past the last setting. A command ignores every other setting. */
bool rk_command_accepts_setting(rk_command_id command, size_t setting_index);

RK_END_API
