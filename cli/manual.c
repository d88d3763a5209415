#include "manual.h"

#include "commands.h"
#include "option_help.h"

#include <stdio.h>
#include <string.h>

/* Prints `text` escaped for roff. The leading \& prevents a dot or an apostrophe from starting a request. */
static void print_escaped(const char *text) {
    printf("\\&");
    for (; *text; text++)
        if (*text == '-' || *text == '\\' || *text == '\'')
            fputs(*text == '-' ? "\\-" : *text == '\\' ? "\\e" : "\\(aq", stdout);
        else
            putchar(*text);
}

/* `prefix` and `suffix` are roff markup; only `text` is escaped. */
static void print_line(const char *prefix, const char *text, const char *suffix) {
    fputs(prefix, stdout);
    print_escaped(text);
    puts(suffix);
}

static void print_command(rk_command_id id) {
    const rk_command_description *command = rk_command_describe(id);
    printf(".SS %s\n\\fBrangekit %s\\fR ", command->name, command->name);
    print_line("", command->usage, "");
    print_line(".PP\n", command->summary, ".");
    print_line("", command->details, "");
    print_line(".PP\n.RS\n.EX\n", command->example, "\n.EE\n.RE");
    printf(".PP\nOptions:");
    option_help option;
    const char *separator = "\n\\-\\-";
    for (size_t cursor = 0; get_next_option(id, &cursor, &option); separator = ",\n\\-\\-") {
        fputs(separator, stdout);
        print_escaped(option.name);
    }
    puts(".");
}

static void print_options(void) {
    const char *heading = "";
    option_help option;
    for (size_t cursor = 0; get_next_option(ALL_COMMANDS, &cursor, &option);) {
        if (strcmp(heading, option.heading) != 0)
            print_line(".SS ", heading = option.heading, "");
        printf(".TP\n\\fB");
        if (option.short_name)
            printf("\\-%c, ", option.short_name);
        printf("\\-\\-");
        print_escaped(option.name);
        print_line(option.value_name ? " \\fI" : "", option.value_name ? option.value_name : "", "\\fR");
        print_line("", option.help, "");
    }
}

void manual_print(void) {
    printf(".TH RANGEKIT 1 \"\" \"rangekit %s\"\n.nr HY 0\n.nh\n.ad l\n", rk_version());
    puts(".SH NAME\nrangekit \\- " PROGRAM_PURPOSE "\n"
         ".SH SYNOPSIS\n\\fBrangekit\\fR \\fICOMMAND\\fR ...\n.br\n"
         "\\fBrangekit\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n"
         "\\fBrangekit\\fR \\fB\\-\\-version\\fR | \\fB\\-\\-man\\fR | \\fB\\-\\-completion\\fR "
         "bash|zsh|fish\n"
         ".SH DESCRIPTION\nResults go to files or standard output, and notes to standard error.\n"
         "Outputs are written atomically, and replace existing files only with \\-\\-force.\n"
         ".SH COMMANDS");
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++)
        print_command(id);
    puts(".SH OPTIONS");
    print_options();
    puts(".SH EXIT STATUS\n0 on success, 1 on invalid input or failure, 2 on a usage error.");
}
