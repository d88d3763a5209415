#include "arguments.h"
#include "completion.h"
#include "events.h"
#include "help.h"
#include "launch.h"
#include "manual.h"
#include "terminal.h"

#include <errno.h>
#include <stdcountof.h>
#include <stdlib.h>
#include <string.h>

static int report_unknown_command(const char *name) {
    const char *names[] = {[RK_COMMAND_COUNT] = "--help", "--version", "--man", "--completion"};
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++)
        names[id] = rk_command_describe(id)->name;
    const char *nearest = rk_nearest_name(name, names, countof(names));
    if (nearest)
        return report_error(RK_ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", name, nearest);
    return report_error(RK_ERROR_USAGE, "unknown command '%s'; see rangekit --help", name);
}

/* Runs the command or program option in argv[1], and returns the exit status. */
static int dispatch_arguments(int argc, const char **argv) {
    if (argc < 2) {
        help_print_program(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("rangekit %s\n", rk_version());
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--man") == 0) {
        manual_print();
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--completion") == 0)
        return argc == 3 && completion_print(argv[2])
                   ? EXIT_SUCCESS
                   : report_error(RK_ERROR_USAGE, "--completion takes bash, zsh or fish");
    bool is_help =
        strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
    if (is_help && argc == 2) {
        help_print_program(stdout);
        return EXIT_SUCCESS;
    }
    const char *name = argv[is_help ? 2 : 1];
    rk_command_id command = 0;
    while (command < RK_COMMAND_COUNT && strcmp(name, rk_command_describe(command)->name) != 0)
        command++;
    if (command == RK_COMMAND_COUNT)
        return report_unknown_command(name);
    if (!is_help)
        return parse_and_run_command(command, argc - 1, argv + 1);
    help_print_command(command);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    launch_start();
    bool has_events_option = argc > 1 && strcmp(argv[1], "--events") == 0;
    if (has_events_option)
        events_enable();
    int exit_status = dispatch_arguments(argc - has_events_option, (const char **)argv + has_events_option);
    if (exit_status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout)))
        exit_status = report_error(RK_ERROR_SYSTEM, "cannot write to standard output: %s", strerror(errno));
    exit_status = launch_finish(exit_status);
    if (exit_status != EXIT_SUCCESS)
        terminal_raise_caught_signal();
    return exit_status;
}
