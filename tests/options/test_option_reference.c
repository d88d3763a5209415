/* Generates docs/options.md from the option registry and the command table, and tests that it is current.
 * To regenerate it:
 *
 *     build/tests/test_option_reference --print > docs/options.md
 */
#include "support/support.h"

#include "options/registry.h"
#include "rangekit/commands.h"

#include <stdio.h>

/* Prints each name whose bit is set in `bits`. `names` is null-terminated. */
static void print_restriction(FILE *stream, const char *selector, const char *const *names, unsigned bits) {
    if (!bits)
        return;
    fprintf(stream, ". Only for `--%s`", selector);
    for (size_t bit = 0, printed_count = 0; names[bit]; bit++)
        if (bits >> bit & 1)
            fprintf(stream, "%s `%s`", printed_count++ ? "," : "", names[bit]);
}

static void print_valid_values(FILE *stream, const rk_option *option) {
    if (option->choices) {
        fputc('`', stream);
        for (const char *c = option->choices; *c; c++)
            if (*c == '|')
                fputs("`, `", stream);
            else
                fputc(*c, stream);
        fputc('`', stream);
    } else if (option->type == RK_TYPE_BYTE_SIZE)
        fprintf(stream, "%.0fM or more", option->min / (1 << 20));
    else if (option->max > 0)
        fprintf(stream, "%.10g to %.10g", option->min, option->max);
}

static void print_commands(FILE *stream, rk_option_id id) {
    size_t accepting_count = 0;
    for (rk_command_id command = 0; command < RK_COMMAND_COUNT; command++)
        accepting_count += rk_command_accepts_setting(command, id);
    if (accepting_count == RK_COMMAND_COUNT) {
        fputs("all", stream);
        return;
    }
    for (rk_command_id command = 0; command < RK_COMMAND_COUNT; command++)
        if (rk_command_accepts_setting(command, id))
            fprintf(stream, "%s%s", rk_command_describe(command)->name, --accepting_count ? ", " : "");
}

static void print_option_row(FILE *stream, rk_option_id id) {
    const rk_option *option = &RK_OPTIONS[id];
    fprintf(stream, "| `--%s%s%s` | ", option->name, option->value_name ? " " : "",
            option->value_name ? option->value_name : "");
    for (const char *c = option->help; *c; c++)
        fprintf(stream, "%s%c", strchr("*|<>", *c) ? "\\" : "", *c);
    print_restriction(stream, "model", RK_MODELS_WITH_OPTIONS, option->models);
    print_restriction(stream, "rule", RK_RULES_WITH_OPTIONS, option->rules);
    fputs(" | ", stream);
    print_valid_values(stream, option);
    fputs(" | ", stream);
    if (option->value_name && option->default_value)
        fprintf(stream, "`%s`", option->default_value);
    fputs(" | ", stream);
    print_commands(stream, id);
    fputs(" |\n", stream);
}

static void print_reference(FILE *stream) {
    fputs(
        "<!-- Generated from src/options/options.def by tests/options/test_option_reference.c. -->\n"
        "# Options\n\n"
        "Every option of the [commands](commands.md). `rangekit COMMAND --help` lists those of one command.\n"
        "An option without a value is a flag, which is off by default. Every command also takes `--quiet` "
        "(`-q`)\n"
        "and `--help` (`-h`), and all but `info` take `--output PATH` (`-o`). For `simulate`, `--species` is "
        "the\n"
        "number of species.\n\n"
        "| Interface | Form |\n|---|---|\n"
        "| Command line | `--max-uncertainty 5000` |\n"
        "| [Python](python.md), [R](r.md) | `max_uncertainty=5000` |\n"
        "| [C](c-api.md) | `rk_settings_set(ctx, settings, \"max-uncertainty\", \"5000\")` |\n",
        stream);
    const char *previous_heading = "";
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++) {
        const char *heading = rk_get_option_group(RK_OPTIONS[id].group)->heading;
        if (strcmp(heading, previous_heading) != 0)
            fprintf(
                stream,
                "\n## %s\n\n| Option | Description | Values | Default | Commands |\n|---|---|---|---|---|\n",
                heading);
        print_option_row(stream, id);
        previous_heading = heading;
    }
}

TEST(the_option_reference_is_current) {
    FILE *file = fopen("options.md", "w");
    require(file, "cannot write options.md");
    print_reference(file);
    assert_int_equal(fclose(file), 0);
    require(
        are_files_equal("options.md", TESTS_DIRECTORY "/../docs/options.md"),
        "docs/options.md is out of date; run: build/tests/test_option_reference --print > docs/options.md");
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--print") == 0) {
        print_reference(stdout);
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {SCRATCH_TEST(the_option_reference_is_current)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
