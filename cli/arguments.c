#include "arguments.h"

#include "events.h"
#include "help.h"
#include "launch.h"
#include "terminal.h"

#include <popt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* The codes that popt returns. The code of a setting is FIRST_SETTING_CODE plus its index. */
enum option_code { OUTPUT_CODE = 1, QUIET_CODE, HELP_CODE, FIRST_SETTING_CODE };
constexpr size_t MAX_OPTIONS = 256;

typedef struct {
    struct poptOption rows[MAX_OPTIONS]; /* terminated by a zeroed row */
    const char *names[MAX_OPTIONS];
    size_t count;
} option_table;

typedef struct {
    invocation call;
    char *output_argument; /* owned */
    bool is_quiet, is_help_requested;
    bool is_given[MAX_OPTIONS]; /* by setting index */
} command_line;

int report_error(rk_status status, const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    terminal_clear_progress();
    if (events_are_enabled())
        events_send_error(status, message);
    else
        fprintf(stderr, "rangekit: %s\n", message);
    return status == RK_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

/* Reports the result of a library call, and returns the exit status. */
static int report_status(const rk_context *ctx, rk_status status) {
    terminal_clear_progress();
    return status == RK_OK ? EXIT_SUCCESS : report_error(status, "%s", rk_context_error(ctx));
}

static void add_option(option_table *table, const char *name, char short_name, bool takes_value, int code) {
    table->names[table->count] = name;
    table->rows[table->count++] =
        (struct poptOption){.longName = name,
                            .shortName = short_name,
                            .argInfo = takes_value ? POPT_ARG_STRING : POPT_ARG_NONE,
                            .val = code};
}

static void build_option_table(rk_command_id command, option_table *table) {
    if (rk_command_describe(command)->output_path != RK_OUTPUT_PATH_NONE)
        add_option(table, "output", 'o', true, OUTPUT_CODE);
    add_option(table, "quiet", 'q', false, QUIET_CODE);
    add_option(table, "help", 'h', false, HELP_CODE);
    rk_setting_description setting;
    for (size_t i = 0; i + FIRST_SETTING_CODE < MAX_OPTIONS && rk_settings_describe(i, &setting); i++)
        if (rk_command_accepts_setting(command, i))
            add_option(table, setting.name, '\0', setting.value_name || events_are_enabled(),
                       FIRST_SETTING_CODE + (int)i);
}

static int report_invalid_option(rk_command_id command, const option_table *table, const char *argument,
                                 int popt_error) {
    if (popt_error != POPT_ERROR_BADOPT)
        return report_error(RK_ERROR_USAGE, "%s: %s", argument, poptStrerror(popt_error));
    char name[128];
    const char *name_start = argument + strspn(argument, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(name_start, "="), name_start);
    const char *nearest = rk_nearest_name(name, table->names, table->count);
    const char *command_name = rk_command_describe(command)->name;
    if (nearest)
        return report_error(RK_ERROR_USAGE, "%s has no option %s; did you mean --%s?", command_name, argument,
                            nearest);
    return report_error(RK_ERROR_USAGE, "%s has no option %s; see rangekit %s --help", command_name, argument,
                        command_name);
}

/* Sets the setting at `index`. `value` is nullptr for a flag, and may be modified. Returns an exit status. */
static int apply_setting(command_line *line, size_t index, char *value) {
    const invocation *call = &line->call;
    rk_setting_description setting;
    rk_setting_hints hints;
    rk_settings_describe(index, &setting);
    rk_settings_get_hints(index, &hints);
    if (line->is_given[index] && hints.is_single_use)
        return report_error(RK_ERROR_USAGE, "--%s is given twice; give it once, as --%s %s", setting.name,
                            setting.name, setting.value_name);
    line->is_given[index] = true;
    if (value && events_are_enabled())
        return report_status(call->ctx, events_apply_setting(call->ctx, call->settings, &setting,
                                                             hints.meters_per_unit, value));
    return report_status(call->ctx,
                         rk_settings_set(call->ctx, call->settings, setting.name, value ? value : "true"));
}

/* Returns an exit status. */
static int parse_options(poptContext parser, const option_table *table, command_line *line) {
    int exit_status = EXIT_SUCCESS, code = 0;
    while (exit_status == EXIT_SUCCESS && (code = poptGetNextOpt(parser)) > 0) {
        char *value = poptGetOptArg(parser);
        line->is_quiet |= code == QUIET_CODE;
        line->is_help_requested |= code == HELP_CODE;
        if (code >= FIRST_SETTING_CODE)
            exit_status = apply_setting(line, (size_t)(code - FIRST_SETTING_CODE), value);
        free(code == OUTPUT_CODE ? line->output_argument : value);
        if (code == OUTPUT_CODE)
            line->output_argument = value;
    }
    return code < -1 ? report_invalid_option(line->call.command, table, poptBadOption(parser, 0), code)
                     : exit_status;
}

/* Validates the operands and -o, runs the command, and returns the exit status. */
static int execute_command_line(poptContext parser, command_line *line) {
    invocation *call = &line->call;
    const rk_command_description *command = rk_command_describe(call->command);
    if (line->is_help_requested) {
        help_print_command(call->command);
        return EXIT_SUCCESS;
    }
    call->operands.paths = poptGetArgs(parser);
    while (call->operands.paths && call->operands.paths[call->operands.count])
        call->operands.count++;
    if (line->output_argument && strcmp(line->output_argument, "-") != 0)
        call->output_path = line->output_argument;

    const char *problem = nullptr;
    if (call->operands.count < command->min_operand_count)
        problem = "an input file is missing";
    else if (call->operands.count > command->max_operand_count)
        problem = "there are too many input files";
    else if (!call->output_path && command->output_path == RK_OUTPUT_PATH_REQUIRED)
        problem = "the output path is missing; give it with -o";
    if (problem)
        return report_error(RK_ERROR_USAGE, "%s.\nUsage: rangekit %s %s", problem, command->name,
                            command->usage);
    terminal_attach(call->ctx, line->is_quiet);
    if (events_are_enabled())
        events_attach(call->ctx);
    return report_status(call->ctx, launch_run(call));
}

int parse_and_run_command(rk_command_id command, int argc, const char **argv) {
    option_table table = {};
    build_option_table(command, &table);
    command_line line = {.call = {.command = command, .ctx = rk_context_new()}};
    poptContext parser = poptGetContext(nullptr, argc, argv, table.rows, 0);
    int exit_status = line.call.ctx && parser && rk_settings_new(line.call.ctx, &line.call.settings) == RK_OK
                          ? parse_options(parser, &table, &line)
                          : report_error(RK_ERROR_MEMORY, "out of memory");
    if (exit_status == EXIT_SUCCESS)
        exit_status = execute_command_line(parser, &line);
    free(line.output_argument);
    poptFreeContext(parser);
    rk_settings_free(line.call.settings);
    rk_context_free(line.call.ctx);
    return exit_status;
}
