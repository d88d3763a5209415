/* The man page and the shell completion scripts. */
#include "support/support.h"

#include <stdio.h>

/* Returns the completions that bash suggests for the last of the space-separated `words`. */
static const char *get_bash_completions(const char *words) {
    return run_ok("bash -c '. ./script; COMP_WORDS=(rangekit %s); "
                  "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _rangekit; echo \"${COMPREPLY[*]}\"'",
                  words)
        .out;
}

TEST(bash_completes_commands_options_and_their_values) {
    run_ok("rangekit --completion bash > script");
    assert_string_equal(get_bash_completions("thre"), "threshold\n");
    assert_string_equal(get_bash_completions("clean --drop-o"), "--drop-obscured\n");
    assert_string_equal(get_bash_completions("clean --epo"), "\n");
    assert_string_equal(get_bash_completions("map --model forest-"), "forest-smote forest-balanced\n");
    assert_string_equal(get_bash_completions("map --rule lp"), "lpt lpt-r\n");
    assert_string_equal(get_bash_completions("map --absence-cells r"), "recorded\n");
    assert_string_equal(get_bash_completions("map --background t"), "target-group\n");
    assert_string_equal(get_bash_completions("map records"), "\n");
}

TEST(the_man_page_and_completion_scripts_list_every_option_of_help) {
    const char *manual = run_ok("rangekit --man | sed 's/\\\\&//g; s/\\\\-/-/g'").out;
    const char *zsh = run_ok("rangekit --completion zsh").out;
    const char *fish = run_ok("rangekit --completion fish").out;
    size_t option_count = 0;
    for (const char *option = run_ok("rangekit map --help").out; (option = strstr(option + 1, "\n  --"));
         option_count++) {
        char expected[128];
        int length = (int)strcspn(option + 5, " \n");
        snprintf(expected, sizeof expected, "\\fB--%.*s", length, option + 5);
        assert_contains(manual, expected);
        assert_contains(zsh, expected + 3);
        snprintf(expected, sizeof expected, "from map' -l %.*s ", length, option + 5);
        assert_contains(fish, expected);
    }
    assert_true(option_count > 50);
    assert_contains(manual, ".EX\nrangekit assess ");
}

/* The options are validated before --help takes effect. */
TEST(each_example_is_a_valid_command_line) {
    const char *examples =
        run_ok("rangekit --man | sed -n '/^.EX/{n; s/\\\\&//; s/\\\\-/-/g; s/\\\\(aq/\"/g; p}'").out;
    assert_contains(examples, "rangekit map ");
    for (const char *line = examples; *line; line += strcspn(line, "\n") + 1) {
        run_result result = run("%.*s --help", (int)strcspn(line, "\n"), line);
        require(result.status == 0, "%s", result.err);
    }
}

TEST(an_unknown_shell_is_a_usage_error) {
    assert_exit(run("rangekit --completion tcsh"), 2, "bash, zsh or fish");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(bash_completes_commands_options_and_their_values),
        SCRATCH_TEST(the_man_page_and_completion_scripts_list_every_option_of_help),
        SCRATCH_TEST(each_example_is_a_valid_command_line),
        SCRATCH_TEST(an_unknown_shell_is_a_usage_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
