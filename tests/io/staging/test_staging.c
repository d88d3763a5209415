/* Tests of atomic output, recovery from an interrupted commit, and checkpoint files. */
#include "support/support.h"

#include "io/staging/staging.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const NAMES[] = {"ranges.gpkg", "run.json"};

static rk_staging *stage_outputs(const char *content, bool force) {
    rk_staging *staging = nullptr;
    assert_ok(rk_staging_open_directory(ctx, "a/out/", NAMES, 2, force, &staging));
    write_text(rk_staging_get_path(staging, 0), content);
    write_text(rk_staging_get_path(staging, 1), content);
    return staging;
}

static void commit_outputs(const char *content, bool force) {
    rk_staging *staging = stage_outputs(content, force);
    assert_ok(rk_staging_commit(ctx, staging));
    rk_staging_free(staging);
}

TEST(nothing_is_left_without_a_commit) {
    rk_staging_free(stage_outputs("new", false));
    assert_false(file_exists("a"));
}

TEST(force_replaces_previous_outputs_but_no_other_files) {
    commit_outputs("old", false);
    write_text("a/out/mine.txt", "mine");
    rk_staging *staging = nullptr;
    assert_fails(rk_staging_open_directory(ctx, "a/out", NAMES, 2, false, &staging), RK_ERROR_SYSTEM,
                 "add --force");
    rk_staging_free(staging);
    rk_staging_free(stage_outputs("abandoned", true));
    assert_string_equal(read_file("a/out/ranges.gpkg", nullptr), "old");

    commit_outputs("new", true);
    assert_string_equal(run_ok("ls -A a/out; cat a/out/*").out,
                        "mine.txt\nranges.gpkg\nrun.json\nminenewnew");
}

TEST(a_concurrent_run_on_the_same_output_is_rejected) {
    rk_staging *first = stage_outputs("first", false), *second = nullptr;
    assert_fails(rk_staging_open_directory(ctx, "a/out", NAMES, 2, true, &second), RK_ERROR_SYSTEM,
                 "another run");
    rk_staging_free(second);
    assert_ok(rk_staging_commit(ctx, first));
    rk_staging_free(first);
    assert_string_equal(read_file("a/out/run.json", nullptr), "first");
}

TEST(the_next_run_completes_an_interrupted_commit) {
    commit_outputs("old", false);
    run_ok("cd a/out; printf new >ranges.gpkg; mkdir -p .run.json.partial/ready;"
           "printf new >.run.json.partial/ready/run.json");
    rk_staging_free(stage_outputs("abandoned", true));
    assert_string_equal(run_ok("ls -A a/out; cat a/out/*").out, "ranges.gpkg\nrun.json\nnewnew");
}

TEST(the_next_run_applies_pending_tombstones) {
    commit_outputs("old", false);
    write_text("a/out/ranges.gpkg-wal", "old");
    run_ok("cd a/out; mkdir -p .run.json.partial/ready; cd .run.json.partial/ready;"
           "printf new | tee run.json >ranges.gpkg; touch .remove.ranges.gpkg-wal");
    rk_staging_free(stage_outputs("abandoned", true));
    assert_string_equal(run_ok("ls -A a/out; cat a/out/*").out, "ranges.gpkg\nrun.json\nnewnew");
}

TEST(a_previous_output_that_is_not_rewritten_is_deleted) {
    commit_outputs("old", false);
    rk_staging *staging = stage_outputs("new", true);
    remove(rk_staging_get_path(staging, 0));
    assert_ok(rk_staging_commit(ctx, staging));
    rk_staging_free(staging);
    assert_string_equal(run_ok("ls -A a/out").out, "run.json\n");
}

static void *load_checkpoint(const char *fingerprint) {
    rk_staging *staging = stage_outputs("", false);
    rk_checkpoints *checkpoints = rk_staging_get_checkpoints(staging, fingerprint, 0);
    void *bytes = nullptr;
    size_t size = 0;
    assert_ok(checkpoints->load(ctx, checkpoints, "step", &bytes, &size));
    rk_staging_free(staging);
    return bytes;
}

TEST(a_checkpoint_loads_only_if_intact_and_from_the_same_job) {
    rk_staging *staging = stage_outputs("", false);
    rk_checkpoints *checkpoints = rk_staging_get_checkpoints(staging, "job", 0);
    assert_ok(checkpoints->save(ctx, checkpoints, "step", "state", 6));
    rk_staging_free(staging);

    char *saved = load_checkpoint("job");
    assert_string_equal(saved, "state");
    free(saved);
    assert_null(load_checkpoint("another job"));
    run_ok("printf S | dd of=a/out/.run.json.partial/progress/step conv=notrunc");
    assert_null(load_checkpoint("job"));
    commit_outputs("done", false);
    assert_false(file_exists("a/out/.run.json.partial"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(nothing_is_left_without_a_commit),
        SCRATCH_TEST(force_replaces_previous_outputs_but_no_other_files),
        SCRATCH_TEST(a_concurrent_run_on_the_same_output_is_rejected),
        SCRATCH_TEST(the_next_run_completes_an_interrupted_commit),
        SCRATCH_TEST(the_next_run_applies_pending_tombstones),
        SCRATCH_TEST(a_previous_output_that_is_not_rewritten_is_deleted),
        SCRATCH_TEST(a_checkpoint_loads_only_if_intact_and_from_the_same_job),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
