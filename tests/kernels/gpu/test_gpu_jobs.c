/* Tests --device cuda in complete commands. Library calls use the mock GPU; the program has no GPU. */
#include "support/command_fixtures.h"

#include "mock_gpu.h"
#include "rangekit/rangekit.h"

static const rk_files RECORDS = {(const char *[]){"records.csv"}, 1};
static rk_settings *settings;

#define SETTINGS(...) make_settings((const char *const[]){__VA_ARGS__, nullptr})
#define SMALL_SINR "model", "sinr", "width", "12", "blocks", "1", "epochs", "2", "batch-size", "32"
#define ON_GPU "device", "cuda"

static const rk_settings *make_settings(const char *const *pairs) {
    rk_settings_free(settings);
    assert_ok(rk_settings_new(ctx, &settings));
    for (; *pairs; pairs += 2)
        assert_ok(rk_settings_set(ctx, settings, pairs[0], pairs[1]));
    return settings;
}

static void set_up_job(void) {
    mock_gpu = (mock_gpu_state){};
    write_three_species();
}

TEST(each_loss_gives_the_cpus_model_to_within_rounding) {
    set_up_job();
    for (const char *const *loss = (const char *const[]){"full", "ssdl", "slds", nullptr}; *loss; loss++) {
        assert_ok(rk_fit(ctx, SETTINGS(SMALL_SINR, "loss", *loss, "force", "true"), RECORDS, "cpu"));
        size_t launches = mock_gpu.launches;
        assert_ok(rk_fit(ctx, SETTINGS(SMALL_SINR, "loss", *loss, "force", "true", ON_GPU), RECORDS, "gpu"));
        assert_true(mock_gpu.launches > launches + 100);
        rk_model cpu = load_model("cpu"), gpu = load_model("gpu");
        for (int east = -170; east < 180; east += 20)
            assert_near(score_point(&gpu, "Beta b", (rk_point){east, 2}),
                        score_point(&cpu, "Beta b", (rk_point){east, 2}), 1e-5);
        rk_model_free(&cpu);
        rk_model_free(&gpu);
    }
    assert_int_equal(mock_gpu.live_allocations, 0);
}

static bool is_launch_limit_reached(void *user) {
    return mock_gpu.launches > *(const size_t *)user;
}

TEST(training_resumes_to_the_same_bytes_after_an_interruption_or_a_lost_gpu) {
    set_up_job();
    assert_ok(rk_fit(ctx, SETTINGS(SMALL_SINR, ON_GPU, "threads", "1"), RECORDS, "expected"));
    size_t third = mock_gpu.launches / 3;
    mock_gpu = (mock_gpu_state){};
    rk_context_on_cancel(ctx, is_launch_limit_reached, &third);
    assert_fails(rk_fit(ctx, SETTINGS(SMALL_SINR, ON_GPU, "checkpoint", "0"), RECORDS, "resumed"),
                 RK_CANCELLED, "interrupted");
    rk_context_on_cancel(ctx, nullptr, nullptr);
    mock_gpu = (mock_gpu_state){.failing_launch = third};
    assert_fails(rk_fit(ctx, settings, RECORDS, "resumed"), RK_ERROR_SYSTEM, "the GPU failed");
    assert_false(file_exists("resumed"));
    mock_gpu = (mock_gpu_state){};
    assert_ok(rk_fit(ctx, SETTINGS(SMALL_SINR, ON_GPU, "threads", "3"), RECORDS, "resumed"));
    assert_contains(get_notes(), "Resuming training");
    assert_true(are_files_equal("expected", "resumed"));
}

TEST(scores_thresholds_and_ranges_are_bit_identical_to_the_cpus) {
    set_up_job();
    write_box("region.geojson", (rk_box){15, -15, 30, 5});
    assert_ok(rk_fit(ctx, SETTINGS(SMALL_SINR, "networks", "2"), RECORDS, "model"));
#define GRID_OPTIONS "resolution", "4", "threads", "3"
    assert_ok(rk_threshold(ctx, SETTINGS(GRID_OPTIONS, "rule", "max-sss", "sample-cells", "2000"), "model",
                           RECORDS, "cpu.csv"));
    assert_ok(rk_ranges(ctx, SETTINGS(GRID_OPTIONS, "region", "region.geojson", "thresholds", "cpu.csv"),
                        "model", "cpu.gpkg"));
    assert_ok(rk_predict(ctx, SETTINGS("points", "records.csv"), "model", "cpu-scores.csv"));
    assert_int_equal(mock_gpu.launches, 0);
    assert_ok(rk_threshold(ctx, SETTINGS(GRID_OPTIONS, "rule", "max-sss", "sample-cells", "2000", ON_GPU),
                           "model", RECORDS, "gpu.csv"));
    assert_ok(rk_ranges(ctx,
                        SETTINGS(GRID_OPTIONS, "region", "region.geojson", "thresholds", "cpu.csv", ON_GPU),
                        "model", "gpu.gpkg"));
    assert_ok(rk_predict(ctx, SETTINGS("points", "records.csv", ON_GPU), "model", "gpu-scores.csv"));
    assert_true(are_files_equal("cpu.csv", "gpu.csv"));
    assert_true(are_files_equal("cpu.gpkg", "gpu.gpkg"));
    assert_true(are_files_equal("cpu-scores.csv", "gpu-scores.csv"));

    mock_gpu = (mock_gpu_state){};
    assert_ok(rk_threshold(ctx, SETTINGS(GRID_OPTIONS, "rule", "max-sss", "sample-cells", "2000", ON_GPU),
                           "model", RECORDS, "again.csv"));
    mock_gpu = (mock_gpu_state){.failing_launch = mock_gpu.launches};
    assert_fails(rk_threshold(ctx, settings, "model", RECORDS, "lost.csv"), RK_ERROR_SYSTEM,
                 "the GPU failed");
    assert_false(file_exists("lost.csv"));
    assert_int_equal(mock_gpu.live_allocations, 0);
}

TEST(a_job_that_cannot_run_on_a_gpu_is_rejected_before_its_records_are_read) {
    mock_gpu = (mock_gpu_state){.is_absent = true};
    assert_fails(rk_map(ctx, SETTINGS(SMALL_SINR, ON_GPU), RECORDS, "out"), RK_ERROR_SYSTEM,
                 "no usable NVIDIA GPU");
    assert_fails(rk_map(ctx, SETTINGS(ON_GPU), RECORDS, "out"), RK_ERROR_USAGE,
                 "--device cuda is for --model sinr, and the model here is auto");
    assert_exit(run("rangekit map records.csv --model sinr --device cuda -o out"), 2, "built without CUDA");
    set_up_job();
    assert_ok(rk_fit(ctx, SETTINGS("model", "hull", "device", "cpu"), RECORDS, "model"));
    assert_fails(rk_predict(ctx, SETTINGS("points", "records.csv", ON_GPU), "model", "scores.csv"),
                 RK_ERROR_USAGE, "the model here is hull");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_loss_gives_the_cpus_model_to_within_rounding),
        SCRATCH_TEST(training_resumes_to_the_same_bytes_after_an_interruption_or_a_lost_gpu),
        SCRATCH_TEST(scores_thresholds_and_ranges_are_bit_identical_to_the_cpus),
        SCRATCH_TEST(a_job_that_cannot_run_on_a_gpu_is_rejected_before_its_records_are_read),
    };
    int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    rk_settings_free(settings);
    return failed;
}
