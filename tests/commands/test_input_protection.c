/* No call of the C API replaces one of its own inputs, even with the setting "force". */
#include "support/command_fixtures.h"

#include "commands/command_table.h"

#include <sys/stat.h>

#define INPUT_ERROR "is an input"
#define FILES(path) ((rk_files){(const char *[]){path}, 1})

/* Returns settings with "force" and, unless `name` is nullptr, one more setting. The caller frees them. */
static rk_settings *make_forced_settings(const char *name, const char *value) {
    rk_settings *settings = nullptr;
    assert_ok(rk_settings_new(ctx, &settings));
    assert_ok(rk_settings_set(ctx, settings, "force", "true"));
    if (name)
        assert_ok(rk_settings_set(ctx, settings, name, value));
    return settings;
}

static bool is_protected(const char *path) {
    struct stat file_status;
    assert_int_equal(stat(path, &file_status), 0);
    return rk_is_protected_input(ctx, &file_status);
}

TEST(an_input_option_is_protected_by_exactly_the_commands_that_accept_it) {
    write_text("input", "");
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++) {
        const rk_option *option = &RK_OPTIONS[id];
        bool is_list_file = option->flags & RK_ACCEPTS_LIST_FILE;
        if (option->type != RK_TYPE_INPUT_PATH && option->type != RK_TYPE_OUTPUT_PATH && !is_list_file)
            continue;
        rk_settings *settings = make_forced_settings(option->name, is_list_file ? "@input" : "input");
        for (rk_command_id command = 0; command < RK_COMMAND_COUNT; command++) {
            bool expected = option->type != RK_TYPE_OUTPUT_PATH && rk_command_accepts_setting(command, id);
            assert_ok(rk_command_begin(ctx, command, settings, nullptr, (rk_files){}));
            require(is_protected("input") == expected, "%s --%s", rk_command_describe(command)->name,
                    option->name);
        }
        rk_settings_free(settings);
    }
}

TEST(no_command_replaces_its_records) {
    write_three_species();
    run_ok("mkdir out && ln records.csv out/species.csv && "
           "cp records.csv original.csv");
    rk_settings *settings = make_forced_settings("model", "hull");
    rk_files records = FILES("records.csv");
    assert_ok(rk_fit(ctx, settings, records, "model"));
    assert_fails(rk_clean(ctx, settings, records, "records.csv"), RK_ERROR_USAGE, INPUT_ERROR);
    assert_fails(rk_assess(ctx, settings, records, "./records.csv"), RK_ERROR_USAGE, INPUT_ERROR);
    assert_fails(rk_fit(ctx, settings, records, "records.csv"), RK_ERROR_USAGE, INPUT_ERROR);
    assert_fails(rk_map(ctx, settings, records, "out"), RK_ERROR_USAGE, INPUT_ERROR);
    assert_fails(rk_threshold(ctx, settings, "model", records, "records.csv"), RK_ERROR_USAGE, INPUT_ERROR);
    assert_fails(rk_prior(ctx, settings, "model", "records.csv", "records.csv", &(rk_prior_accuracy){}),
                 RK_ERROR_USAGE, INPUT_ERROR);
    rk_settings_free(settings);
    assert_true(are_files_equal("records.csv", "original.csv"));
}

TEST(no_command_replaces_the_file_of_an_input_option) {
    write_three_species();
    run_ok("rangekit map records.csv --model hull --no-report -o out");
    const char *model = "out/model.safetensors", *thresholds = "out/species.csv";
    rk_settings *settings = make_forced_settings("thresholds", thresholds);
    assert_fails(rk_ranges(ctx, settings, model, thresholds), RK_ERROR_USAGE, INPUT_ERROR);
    assert_fails(rk_richness(ctx, settings, model, thresholds), RK_ERROR_USAGE, INPUT_ERROR);
    assert_ok(rk_settings_set(ctx, settings, "at", "22,2"));
    assert_fails(rk_checklist(ctx, settings, model, thresholds), RK_ERROR_USAGE, INPUT_ERROR);
    assert_ok(rk_settings_set(ctx, settings, "truth", "out/ranges.gpkg"));
    assert_fails(rk_evaluate(ctx, settings, model, thresholds, &(rk_evaluation){}), RK_ERROR_USAGE,
                 INPUT_ERROR);
    rk_settings_free(settings);

    settings = make_forced_settings("points", "records.csv");
    assert_fails(rk_predict(ctx, settings, model, "records.csv"), RK_ERROR_USAGE, INPUT_ERROR);
    rk_settings_free(settings);
}

/* Every command begins by protecting its operands, whether or not it then succeeds. */
TEST(the_remaining_commands_protect_their_operands) {
    write_text("input", "");
    rk_settings *settings = make_forced_settings(nullptr, nullptr);
    char *text = nullptr;
    assert_true(rk_plot(ctx, settings, "input", (rk_files){}, "out.png") != RK_OK && is_protected("input"));
    assert_true(rk_lambdas(ctx, settings, "input", "out") != RK_OK && is_protected("input"));
    assert_true(rk_compare(ctx, settings, FILES("input"), "out", &text) != RK_OK && is_protected("input"));
    assert_true(rk_explain(ctx, settings, FILES("input"), "out") != RK_OK && is_protected("input"));
    assert_true(rk_project(ctx, settings, FILES("input"), "out") != RK_OK && is_protected("input"));
    rk_settings_free(settings);
}

TEST(protection_ends_with_the_call_unless_the_context_spares_the_file) {
    write_three_species();
    rk_settings *settings = make_forced_settings(nullptr, nullptr);
    assert_ok(rk_clean(ctx, settings, FILES("records.csv"), "copy.csv"));
    assert_ok(rk_clean(ctx, settings, FILES("copy.csv"), "records.csv"));
    assert_ok(rk_context_spare_file(ctx, "copy.csv"));
    assert_fails(rk_clean(ctx, settings, FILES("records.csv"), "copy.csv"), RK_ERROR_USAGE, INPUT_ERROR);
    rk_settings_free(settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_input_option_is_protected_by_exactly_the_commands_that_accept_it),
        SCRATCH_TEST(no_command_replaces_its_records),
        SCRATCH_TEST(no_command_replaces_the_file_of_an_input_option),
        SCRATCH_TEST(the_remaining_commands_protect_their_operands),
        SCRATCH_TEST(protection_ends_with_the_call_unless_the_context_spares_the_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
