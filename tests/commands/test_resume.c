/* A job that is cancelled and resumed writes the same bytes as an uninterrupted one. */
#include "support/support.h"

#include "options/settings.h"
#include "rangekit/rangekit.h"

#define RECORDS "species,lon,lat\na,11.2,48.3\na,12.1,48.9\na,12.6,47.4\nb,13.5,49.5\nb,14.5,49.1\n"
static const char *const SINR_OPTIONS[] = {"model",  "sinr", "width",      "8", "blocks", "1",
                                           "epochs", "4",    "batch-size", "2", nullptr};

typedef rk_status command_function(rk_context *ctx, const rk_settings *settings, rk_files records,
                                   const char *output);

/* The job is cancelled when the progress of `stage` reaches `fraction`; never, if `stage` is nullptr. */
typedef struct {
    const char *stage;
    double fraction;
    bool is_reached;
} cancel_point;

static void record_progress(void *user, const char *stage, double fraction) {
    cancel_point *cancel = user;
    cancel->is_reached |= cancel->stage && strcmp(stage, cancel->stage) == 0 && fraction >= cancel->fraction;
}

static bool is_cancel_requested(void *user) {
    return ((const cancel_point *)user)->is_reached;
}

static void set_options(rk_settings *settings, const char *const *name_value_pairs) {
    for (; *name_value_pairs; name_value_pairs += 2)
        assert_ok(rk_settings_set(ctx, settings, name_value_pairs[0], name_value_pairs[1]));
}

/* Runs `command` on in.csv with `model_options` and the option `name`, saving a checkpoint at every
 * opportunity. */
static void run_job(command_function *command, const char *const *model_options, const char *name,
                    const char *value, const char *output, cancel_point cancel) {
    RK_AUTO_PTR(rk_settings) settings = nullptr;
    assert_ok(rk_settings_new(ctx, &settings));
    set_options(settings, model_options);
    set_options(settings, (const char *const[]){"checkpoint", "0", name, value, nullptr});
    rk_context_on_progress(ctx, record_progress, &cancel);
    rk_context_on_cancel(ctx, is_cancel_requested, &cancel);
    rk_status status = command(ctx, settings, (rk_files){(const char *[]){"in.csv"}, 1}, output);
    rk_context_on_progress(ctx, nullptr, nullptr);
    rk_context_on_cancel(ctx, nullptr, nullptr);
    require(status == (cancel.stage ? RK_CANCELLED : RK_OK), "status %d: %s", status, rk_context_error(ctx));
}

TEST(training_resumes_within_an_epoch_with_another_thread_count) {
    write_text("in.csv", RECORDS);
    run_job(rk_fit, SINR_OPTIONS, "threads", "1", "expected", (cancel_point){});
    /* There are twelve steps, three per epoch. */
    run_job(rk_fit, SINR_OPTIONS, "threads", "2", "resumed",
            (cancel_point){.stage = "Training", .fraction = 0.3});
    assert_false(file_exists("resumed"));
    run_job(rk_fit, SINR_OPTIONS, "threads", "1", "resumed",
            (cancel_point){.stage = "Training", .fraction = 0.7});
    assert_contains(get_notes(), "Resuming training after step 4.");
    run_job(rk_fit, SINR_OPTIONS, "threads", "3", "resumed", (cancel_point){});
    assert_contains(get_notes(), "Resuming training after step 9.");
    assert_true(are_files_equal("expected", "resumed"));
    assert_false(file_exists(".resumed.partial"));
}

TEST(an_ensemble_resumes_without_training_its_finished_networks_again) {
    write_text("in.csv", RECORDS);
    run_job(rk_fit, SINR_OPTIONS, "networks", "3", "expected", (cancel_point){});
    run_job(rk_fit, SINR_OPTIONS, "networks", "3", "resumed",
            (cancel_point){.stage = "Training network 2 of 3", .fraction = 0.3});
    run_job(rk_fit, SINR_OPTIONS, "networks", "3", "resumed", (cancel_point){});
    assert_contains(get_notes(), "Resuming training after step 12.");
    assert_contains(get_notes(), "Resuming training after step 4.");
    assert_true(are_files_equal("expected", "resumed"));
}

TEST(checkpoints_are_ignored_after_settings_or_records_change) {
    write_text("in.csv", RECORDS);
    run_job(rk_fit, SINR_OPTIONS, "seed", "2", "expected", (cancel_point){});
    run_job(rk_fit, SINR_OPTIONS, "seed", "1", "resumed",
            (cancel_point){.stage = "Training", .fraction = 0.5});
    write_text("in.csv", RECORDS "b,14.5,49.2\n");
    run_job(rk_fit, SINR_OPTIONS, "seed", "1", "resumed",
            (cancel_point){.stage = "Training", .fraction = 0.5});
    run_job(rk_fit, SINR_OPTIONS, "seed", "2", "resumed",
            (cancel_point){.stage = "Training", .fraction = 0.5});
    write_text("in.csv", RECORDS);
    run_job(rk_fit, SINR_OPTIONS, "seed", "2", "resumed", (cancel_point){});
    assert_null(strstr(get_notes(), "Resuming"));
    assert_true(are_files_equal("expected", "resumed"));
}

/* 150 species, of which the second fails because its predictor values are missing. */
static void write_swd_tables(void) {
    run_ok("awk 'BEGIN { print \"species,x,y,rain\"; for (s = 100; s < 250; s++) for (i = 0; i < 6; i++) "
           "print \"s\" s \",\" s \",\" i \",\" (s == 101 ? -9999 : s %% 17 + i / 8) }' >in.csv");
    run_ok("awk 'BEGIN { print \"species,x,y,rain\"; for (i = 0; i < 60; i++) print \"b,0,\" i \",\" i %% 21 "
           "}' >background.csv");
}

TEST(per_species_fits_resume_after_a_batch_but_not_with_other_settings) {
    const char *const forest_options[] = {"model",   "forest", "background", "background.csv",
                                          "threads", "1",      nullptr};
    const cancel_point second_batch = {.stage = "Fitting species 129-150 of 150"};
    write_swd_tables();
    run_job(rk_fit, forest_options, "trees", "3", "expected", (cancel_point){});
    run_job(rk_fit, forest_options, "trees", "2", "resumed", second_batch);
    run_job(rk_fit, forest_options, "trees", "3", "resumed", second_batch);
    assert_null(strstr(get_notes(), "Resuming"));
    run_job(rk_fit, forest_options, "trees", "3", "resumed", (cancel_point){});
    assert_contains(get_notes(), "Resuming with the saved forest fits of 128 species.");
    assert_true(are_files_equal("expected", "resumed"));
}

static void check_map_resumes(const char *const *model_options, const char *name, const char *value) {
    write_text("in.csv", RECORDS);
    run_job(rk_map, model_options, name, value, "expected", (cancel_point){});
    run_job(rk_map, model_options, name, value, "resumed", (cancel_point){.stage = "Writing ranges"});
    assert_string_equal(run_ok("ls resumed").out, "");
    run_job(rk_map, model_options, name, value, "resumed", (cancel_point){});
    assert_contains(get_notes(), "Resuming with the saved ranges of 2 species.");
    run_ok("diff -r expected resumed");
}

TEST(the_default_map_resumes_with_its_ranges) {
    check_map_resumes((const char *const[]){nullptr}, "suitability", "true");
}

TEST(a_sinr_map_resumes_with_its_training_and_its_ranges) {
    check_map_resumes(SINR_OPTIONS, "resolution", "3");
    assert_contains(get_notes(), "Resuming training after step 12.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(training_resumes_within_an_epoch_with_another_thread_count),
        SCRATCH_TEST(an_ensemble_resumes_without_training_its_finished_networks_again),
        SCRATCH_TEST(checkpoints_are_ignored_after_settings_or_records_change),
        SCRATCH_TEST(per_species_fits_resume_after_a_batch_but_not_with_other_settings),
        SCRATCH_TEST(the_default_map_resumes_with_its_ranges),
        SCRATCH_TEST(a_sinr_map_resumes_with_its_training_and_its_ranges),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
