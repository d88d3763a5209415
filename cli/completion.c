#include "completion.h"

#include "option_help.h"

#include <stdio.h>
#include <string.h>

#define PROGRAM_OPTIONS "--help --version --man --completion"
#define SHELLS "bash zsh fish"

/* Prints `text` for use inside single quotes, with a backslash before each character in `escaped_chars`. */
static void print_quoted(const char *text, const char *escaped_chars) {
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(escaped_chars, *text) ? "\\" : "", *text);
}

static void print_bash_command(rk_command_id id) {
    option_help option;
    printf("    %s)\n        options='--help", rk_command_describe(id)->name);
    for (size_t cursor = 0; get_next_option(id, &cursor, &option);)
        printf(" --%s", option.name);
    puts("'\n        ;;");
}

/* If the function suggests nothing, `complete -o default` falls back to file names. */
static void print_bash_script(void) {
    option_help option;
    printf("_rangekit() {\n    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} "
           "options= words=\n"
           "    case ${COMP_WORDS[1]} in\n");
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++)
        print_bash_command(id);
    printf("    esac\n    [[ $word == -* ]] && words=$options\n    case $previous in\n"
           "    --completion) words='" SHELLS "' ;;\n");
    for (size_t cursor = 0; get_next_option(ALL_COMMANDS, &cursor, &option);)
        if (*option.keywords)
            printf("    --%s) words='%s' ;;\n", option.name, option.keywords);
    printf("    esac\n    ((COMP_CWORD == 1)) && words='" PROGRAM_OPTIONS);
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++)
        printf(" %s", rk_command_describe(id)->name);
    puts("'\n    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete -o default -F _rangekit "
         "rangekit");
}

static void print_zsh_option(const option_help *option, bool is_short_form) {
    printf("        '%s", option->is_repeatable ? "*" : "");
    if (is_short_form)
        printf("-%c[", option->short_name);
    else
        printf("--%s%s[", option->name, option->value_name ? "=" : "");
    print_quoted(option->help, "[]:\\");
    putchar(']');
    if (option->value_name && *option->keywords && !option->is_path)
        printf(":value:(%s)", option->keywords);
    else if (option->value_name && *option->keywords)
        printf(":value:{compadd %s; _files}", option->keywords);
    else if (option->value_name)
        printf(":value:%s", option->is_path ? "_files" : " ");
    puts("' \\");
}

static void print_zsh_script(void) {
    option_help option;
    puts("#compdef rangekit\nif ((CURRENT == 2)); then\n    local -a subcommands=(");
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++) {
        printf("        '%s:", rk_command_describe(id)->name);
        print_quoted(rk_command_describe(id)->summary, "");
        puts("'");
    }
    puts("    )\n    if [[ $PREFIX == -* ]]; then compadd -- " PROGRAM_OPTIONS
         "; else _describe command subcommands; fi\n"
         "    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n--completion) compadd " SHELLS
         " ;;");
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++) {
        printf("%s)\n    _arguments \\\n", rk_command_describe(id)->name);
        for (size_t cursor = 0; get_next_option(id, &cursor, &option);) {
            print_zsh_option(&option, false);
            if (option.short_name)
                print_zsh_option(&option, true);
        }
        puts("        '--help[Describe the command]' '*:file:_files'\n    ;;");
    }
    puts("esac");
}

static void print_fish_option(rk_command_id id, const option_help *option) {
    printf("complete -c rangekit -n '__fish_seen_subcommand_from %s' -l %s", rk_command_describe(id)->name,
           option->name);
    if (option->short_name)
        printf(" -s %c", option->short_name);
    if (option->value_name)
        printf(option->is_path ? " -r" : " -x");
    if (*option->keywords)
        printf(" -a '%s'", option->keywords);
    printf(" -d '");
    print_quoted(option->help, "\\");
    puts("'");
}

static void print_fish_script(void) {
    option_help option;
    puts("complete -c rangekit -l help\ncomplete -c rangekit -n __fish_use_subcommand -l version -l man\n"
         "complete -c rangekit -n __fish_use_subcommand -l completion -x -a '" SHELLS "'");
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++) {
        printf("complete -c rangekit -n __fish_use_subcommand -f -a %s -d '", rk_command_describe(id)->name);
        print_quoted(rk_command_describe(id)->summary, "\\");
        puts("'");
        for (size_t cursor = 0; get_next_option(id, &cursor, &option);)
            print_fish_option(id, &option);
    }
}

bool completion_print(const char *shell) {
    void (*print_script)(void) = strcmp(shell, "bash") == 0   ? print_bash_script
                                 : strcmp(shell, "zsh") == 0  ? print_zsh_script
                                 : strcmp(shell, "fish") == 0 ? print_fish_script
                                                              : nullptr;
    if (print_script)
        print_script();
    return print_script;
}
