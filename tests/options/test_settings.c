/* The option registry, and the parsing of option values. */
#include "support/support.h"

#include "models/kind.h"
#include "options/settings.h"
#include "rangekit/commands.h"
#include "thresholds/rules.h"

#include <stdio.h>

TEST(values_are_parsed_by_type_and_checked_against_their_limits) {
    rk_settings *settings = nullptr;
    assert_ok(rk_settings_new(ctx, &settings));
    assert_null(rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_RUN, RK_GROUP_SINR)));
    assert_ok(rk_settings_set(ctx, settings, "memory", "1.5 GiB"));
    assert_ok(rk_settings_set(ctx, settings, "loss", "SLDS"));
    assert_ok(rk_settings_set(ctx, settings, "epochs", "1e2"));
    assert_int_equal(settings->run.memory_bytes, 1610612736);
    assert_int_equal(settings->network.loss, 2);
    assert_int_equal(settings->network.epoch_count, 100);
    assert_string_equal(rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_RUN)), "memory");
    assert_fails(rk_settings_set(ctx, settings, "epochs", "1.5"), RK_ERROR_USAGE, "an integer from 1 to");
    assert_fails(rk_settings_set(ctx, settings, "dropout", "1"), RK_ERROR_USAGE, "from 0 to 0.99");
    assert_fails(rk_settings_set(ctx, settings, "memory", "2"), RK_ERROR_USAGE, "at least 64M");
    assert_fails(rk_settings_set(ctx, settings, "mask", ""), RK_ERROR_USAGE, "empty value");
    assert_fails(rk_settings_set(ctx, settings, "sed", "1"), RK_ERROR_USAGE, "did you mean 'seed'");
    rk_settings_free(settings);
}

TEST(a_set_contains_its_options_its_groups_and_the_options_with_its_flags) {
    rk_option_set set = RK_OPTION_SET(RK_OPT_RULE, RK_GROUP_FOLDS, RK_REDACTED, RK_PER_SPECIES_ONLY);
    assert_true(rk_option_set_contains(&set, RK_OPT_RULE));
    assert_true(rk_option_set_contains(&set, RK_OPT_BLOCK_SIZE));
    assert_true(rk_option_set_contains(&set, RK_OPT_BBOX));
    assert_true(rk_option_set_contains(&set, RK_OPT_RIDGE));
    assert_false(rk_option_set_contains(&set, RK_OPT_PERCENTILE));
    assert_false(rk_option_set_contains(&set, RK_OPT_YEARS));
    assert_false(rk_option_set_contains(&(rk_option_set){}, RK_OPT_POINTS));
}

TEST(each_option_has_a_unique_name_and_member_and_a_command_that_accepts_it) {
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++) {
        const rk_option *option = &RK_OPTIONS[id];
        for (const rk_option *earlier = RK_OPTIONS; earlier < option; earlier++)
            require(strcmp(earlier->name, option->name) != 0 && earlier->offset != option->offset,
                    "--%s duplicates --%s", option->name, earlier->name);
        bool is_accepted = false;
        for (rk_command_id command = 0; command < RK_COMMAND_COUNT; command++)
            is_accepted |= rk_command_accepts_setting(command, id);
        require(is_accepted, "no command accepts --%s", option->name);
    }
    assert_false(rk_settings_describe(RK_OPTION_COUNT, &(rk_setting_description){}));
    assert_false(rk_settings_get_hints(RK_OPTION_COUNT, &(rk_setting_hints){}));
    assert_false(rk_command_accepts_setting(RK_COMMAND_MAP, RK_OPTION_COUNT));
}

/* `selector` is RK_OPT_MODEL or RK_OPT_RULE. */
static void assert_name_exists(rk_option_id selector, const char *name) {
    const rk_model_kind *kind = nullptr;
    const rk_rule *rule = nullptr;
    assert_ok(rk_model_kind_find(ctx, selector == RK_OPT_MODEL ? name : "auto", &kind));
    if (selector == RK_OPT_RULE)
        assert_ok(rk_find_rule(ctx, &(rk_rule_options){.name = (char *)name}, kind, &rule));
}

/* `names` is null-terminated. */
static void assert_keywords_and_names_exist(rk_option_id selector, const char *const *names) {
    char keywords[512], *position = nullptr;
    snprintf(keywords, sizeof keywords, "%s", RK_OPTIONS[selector].keywords);
    for (char *name = strtok_r(keywords, "|", &position); name; name = strtok_r(nullptr, "|", &position)) {
        assert_name_exists(selector, name);
        assert_contains(RK_OPTIONS[selector].help, name);
    }
    for (; *names; names++)
        assert_name_exists(selector, *names);
}

TEST(the_models_and_rules_named_in_the_registry_exist) {
    assert_keywords_and_names_exist(RK_OPT_MODEL, RK_MODELS_WITH_OPTIONS);
    assert_keywords_and_names_exist(RK_OPT_RULE, RK_RULES_WITH_OPTIONS);
}

TEST(an_empty_title_is_accepted) {
    rk_settings *settings = nullptr;
    assert_ok(rk_settings_new(ctx, &settings));
    assert_ok(rk_settings_set(ctx, settings, "title", ""));
    assert_string_equal(settings->figure.title, "");
    rk_settings_free(settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(values_are_parsed_by_type_and_checked_against_their_limits),
        SCRATCH_TEST(a_set_contains_its_options_its_groups_and_the_options_with_its_flags),
        SCRATCH_TEST(each_option_has_a_unique_name_and_member_and_a_command_that_accepts_it),
        SCRATCH_TEST(the_models_and_rules_named_in_the_registry_exist),
        SCRATCH_TEST(an_empty_title_is_accepted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
