#include "help.h"

#include "commands.h"
#include "option_help.h"

#include <string.h>

constexpr int HELP_COLUMN = 30;
constexpr int MAX_LINE_LENGTH = 100;

void help_print_program(FILE *stream) {
    fprintf(stream, "rangekit %s: " PROGRAM_PURPOSE ".\n\nUsage: rangekit COMMAND ...\n\n", rk_version());
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++)
        fprintf(stream, "  %-10s %s\n", rk_command_describe(id)->name, rk_command_describe(id)->summary);
    fprintf(stream,
            "\nExample:\n  %s\n\nrangekit COMMAND --help lists a command's options. rangekit --man prints "
            "the man page,\nand rangekit --completion bash|zsh|fish a completion script for that shell.\n",
            rk_command_describe(RK_COMMAND_MAP)->example);
}

/* Prints `text` with word wrapping, from `column` of the current line. Further lines start at `indent`. */
static void print_wrapped(const char *text, int column, int indent) {
    for (size_t length = 0; *text; text += length + strspn(text + length, " ")) {
        length = strcspn(text, " ");
        if (column + (int)length >= MAX_LINE_LENGTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", (int)length, text);
    }
    putchar('\n');
}

static void print_option(const option_help *option) {
    char synopsis[128], short_form[8] = "";
    if (option->short_name)
        snprintf(short_form, sizeof short_form, "-%c, ", option->short_name);
    snprintf(synopsis, sizeof synopsis, "%s--%s %s", short_form, option->name,
             option->value_name ? option->value_name : "");
    print_wrapped(option->help, printf("  %-*s", HELP_COLUMN - 2, synopsis), HELP_COLUMN);
}

void help_print_command(rk_command_id command) {
    const rk_command_description *description = rk_command_describe(command);
    printf("Usage: rangekit %s %s\n\n%s.\n\n", description->name, description->usage, description->summary);
    print_wrapped(description->details, 0, 0);
    printf("\nExample:\n  %s\n", description->example);
    const char *heading = "";
    option_help option;
    for (size_t cursor = 0; get_next_option(command, &cursor, &option); heading = option.heading) {
        if (strcmp(heading, option.heading) != 0)
            printf("\n%s:\n", option.heading);
        print_option(&option);
    }
}
