/* A distributed command writes the same outputs as a single process, and all of its ranks fail together. */
#include "support/command_fixtures.h"
#include "support/thread_team.h"

#include "rangekit/rangekit.h"

#include <stdcountof.h>

typedef rk_status command_function(rk_context *context, const rk_settings *settings, rk_files records,
                                   const char *output);

typedef struct {
    command_function *call;
    const char *const *options; /* names and values in turn */
    const char *output;
    const char *inputs[3];    /* by rank, where it is not records.csv */
    const char *cancel_stage; /* rank 1 is cancelled halfway through this */
    bool is_cancelled;
} distributed_command;

#define OPTIONS(...) ((const char *const[]){"threads", "1", __VA_ARGS__, nullptr})
#define NETWORK "model", "sinr", "width", "12", "blocks", "1", "epochs", "3", "batch-size", "700"

static void watch_progress(void *user, const char *stage, double fraction) {
    distributed_command *job = user;
    job->is_cancelled |= strncmp(stage, job->cancel_stage, strlen(job->cancel_stage)) == 0 && fraction >= 0.5;
}

static bool is_cancelled(void *user) {
    return ((const distributed_command *)user)->is_cancelled;
}

static rk_status run_rank(rk_context *context, size_t rank, void *user) {
    distributed_command *job = user;
    rk_settings *settings = nullptr;
    rk_status status = rk_settings_new(context, &settings);
    for (const char *const *pair = job->options; *pair && status == RK_OK; pair += 2)
        status = rk_settings_set(context, settings, pair[0], pair[1]);
    if (rank == 1 && job->cancel_stage) {
        rk_context_on_progress(context, watch_progress, job);
        rk_context_on_cancel(context, is_cancelled, job);
    }
    const char *input = job->inputs[rank] ? job->inputs[rank] : "records.csv";
    if (status == RK_OK)
        status = job->call(context, settings, (rk_files){&input, 1}, job->output);
    rk_settings_free(settings);
    return status;
}

static rk_status run_ranks(size_t rank_count, distributed_command job) {
    return run_on_team(rank_count, run_rank, &job);
}

static void check_same_bytes(size_t rank_count, command_function *call, const char *const *options) {
    assert_ok(run_ranks(1, (distributed_command){.call = call, .options = options, .output = "single"}));
    assert_ok(run_ranks(rank_count,
                        (distributed_command){.call = call, .options = options, .output = "distributed"}));
    run_ok("diff -r single distributed >&2 && rm -r single distributed");
}

static double compute_temperature(int band, int column, int row) {
    return sin(0.3 * column + band) + cos(0.2 * row);
}

/* Seven species, of which the last is off the layers. */
static void write_inputs(size_t records_each) {
    write_raster("climate.tif",
                 (test_raster){40, 40, 2, 15, 10, 0.5, 0.5, .compute_value = compute_temperature});
    for (int s = 0; s < 7; s++) {
        double west = s < 6 ? 18 + s : -60;
        add_random_records("records.csv", (char[]){(char)('a' + s), 0}, (rk_box){west, -3, west + 3, s - 2},
                           records_each);
    }
    run_ok("echo 'a,NA,3' >> records.csv");
}

TEST(the_default_map_is_the_same_on_three_ranks) {
    write_inputs(30);
    check_same_bytes(3, rk_map, OPTIONS("layers", "climate.tif", "suitability", "true"));
}

TEST(classic_models_are_the_same_with_their_failures) {
    write_inputs(30);
    check_same_bytes(2, rk_map, OPTIONS("layers", "climate.tif", "model", "logistic", "resolution", "4"));
    assert_contains(get_notes(), "g: failed: no record has a value of every predictor");
    check_same_bytes(2, rk_fit, OPTIONS("layers", "climate.tif", "model", "ensemble", "species", "a,b,g"));
}

TEST(there_may_be_more_ranks_than_species) {
    write_inputs(30);
    check_same_bytes(3, rk_map, OPTIONS("model", "hull", "species", "b", "holdout", "true"));
}

static rk_status run_threshold(rk_context *context, const rk_settings *settings, rk_files records,
                               const char *output) {
    return rk_threshold(context, settings, "model", records, output);
}

static rk_status run_ranges(rk_context *context, const rk_settings *settings, rk_files, const char *output) {
    return rk_ranges(context, settings, "model", output);
}

TEST(threshold_and_ranges_match_a_single_process) {
    write_inputs(30);
    run_ok(
        "rangekit fit records.csv --model buffer -o model && rangekit threshold model records.csv --rule "
        "target -o "
        "thresholds.csv && "
        "rangekit ranges model --thresholds thresholds.csv -o cells.csv && rangekit map records.csv --model "
        "hull --no-report -o truth && "
        "rangekit threshold model records.csv --rule oracle --truth truth/ranges.gpkg -o best.csv");
    assert_ok(run_ranks(3, (distributed_command){.call = run_threshold,
                                                 .options = OPTIONS("rule", "target"),
                                                 .output = "a.csv"}));
    assert_ok(run_ranks(3, (distributed_command){.call = run_ranges,
                                                 .options = OPTIONS("thresholds", "thresholds.csv"),
                                                 .output = "b.csv"}));
    assert_ok(
        run_ranks(2, (distributed_command){.call = run_threshold,
                                           .options = OPTIONS("rule", "oracle", "truth", "truth/ranges.gpkg"),
                                           .output = "c.csv"}));
    run_ok("cmp a.csv thresholds.csv && cmp b.csv cells.csv && cmp c.csv best.csv");
}

/* Ranks add the same terms in another order. */
static void assert_same_network(const char *a, const char *b) {
    rk_model first = load_model(a), second = load_model(b);
    assert_int_equal(first.tensors.count, second.tensors.count);
    for (size_t t = 0; t < first.tensors.count; t++) {
        const rk_tensor *one = &first.tensors.items[t], *other = &second.tensors.items[t];
        for (size_t i = 0; one->type == RK_FLOAT32 && i < one->row_count * one->column_count; i++)
            assert_near(((const float *)one->values)[i], ((const float *)other->values)[i], 2e-6);
    }
    rk_model_free(&first);
    rk_model_free(&second);
}

TEST(a_network_differs_only_by_rounding_under_each_loss) {
    write_inputs(200);
    const char *const losses[] = {"full", "ssdl", "slds"};
    for (size_t i = 0; i < countof(losses); i++) {
        const char *const *options = OPTIONS(NETWORK, "loss", losses[i], "force", "true");
        assert_ok(
            run_ranks(1, (distributed_command){.call = rk_fit, .options = options, .output = "single"}));
        assert_ok(
            run_ranks(3, (distributed_command){.call = rk_fit, .options = options, .output = "distributed"}));
        assert_same_network("single", "distributed");
    }
}

TEST(training_cancelled_on_one_rank_resumes_with_any_rank_count) {
    write_inputs(200);
    const char *const *options = OPTIONS(NETWORK, "checkpoint", "0");
    assert_ok(run_ranks(2, (distributed_command){.call = rk_fit, .options = options, .output = "expected"}));
    for (size_t rank_count = 2; rank_count <= 3; rank_count++) {
        const char *output = rank_count == 2 ? "same" : "more";
        assert_fails(run_ranks(2, (distributed_command){.call = rk_fit,
                                                        .options = options,
                                                        .output = output,
                                                        .cancel_stage = "Training"}),
                     RK_CANCELLED, "rank 1: interrupted");
        assert_false(file_exists(output));
        assert_ok(run_ranks(rank_count,
                            (distributed_command){.call = rk_fit, .options = options, .output = output}));
    }
    assert_contains(get_notes(), "Resuming training after step 3.");
    assert_true(are_files_equal("expected", "same"));
    assert_same_network("expected", "more");
}

TEST(a_failure_at_any_stage_leaves_nothing_and_the_rerun_finishes) {
    write_inputs(30);
    const char *const stages[] = {"Fitting", "Generating", "Writing"}, *const *options =
                                                                           OPTIONS("checkpoint", "0");
    assert_ok(run_ranks(1, (distributed_command){.call = rk_map, .options = options, .output = "expected"}));
    for (size_t i = 0; i < countof(stages); i++) {
        assert_fails(run_ranks(2, (distributed_command){.call = rk_map,
                                                        .options = options,
                                                        .output = "resumed",
                                                        .cancel_stage = stages[i]}),
                     RK_CANCELLED, "rank 1: interrupted");
        assert_string_equal(run("ls resumed").out, "");
    }
    assert_ok(run_ranks(2, (distributed_command){.call = rk_map, .options = options, .output = "resumed"}));
    assert_contains(get_notes(), "Resuming with the saved ranges");
    run_ok("diff -r expected resumed");
}

TEST(bad_input_on_any_rank_fails_all_ranks_with_its_message) {
    write_inputs(30);
    run_ok("sed 2d records.csv > other.csv && mkfifo pipe && touch taken");
    const char *const *options = OPTIONS("seed", "1");
    assert_fails(run_ranks(3, (distributed_command){.call = rk_fit,
                                                    .options = options,
                                                    .output = "out",
                                                    .inputs = {[2] = "absent.csv"}}),
                 RK_ERROR_SYSTEM, "rank 2: cannot read absent.csv");
    assert_fails(run_ranks(3, (distributed_command){.call = rk_fit,
                                                    .options = options,
                                                    .output = "out",
                                                    .inputs = {[1] = "other.csv"}}),
                 RK_ERROR_INPUT, "rank 1 is not running the same job");
    assert_fails(run_ranks(2, (distributed_command){.call = rk_fit,
                                                    .options = options,
                                                    .output = "out",
                                                    .inputs = {"pipe", "pipe"}}),
                 RK_ERROR_USAGE, "cannot be a pipe");
    assert_fails(run_ranks(2, (distributed_command){.call = rk_fit, .options = options, .output = "taken"}),
                 RK_ERROR_SYSTEM, "taken exists");
    assert_fails(run_ranks(2, (distributed_command){.call = rk_fit,
                                                    .options = OPTIONS(NETWORK, "device", "cuda"),
                                                    .output = "out"}),
                 RK_ERROR_USAGE, "cannot be shared");
    assert_false(file_exists("out"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_default_map_is_the_same_on_three_ranks),
        SCRATCH_TEST(classic_models_are_the_same_with_their_failures),
        SCRATCH_TEST(there_may_be_more_ranks_than_species),
        SCRATCH_TEST(threshold_and_ranges_match_a_single_process),
        SCRATCH_TEST(a_network_differs_only_by_rounding_under_each_loss),
        SCRATCH_TEST(training_cancelled_on_one_rank_resumes_with_any_rank_count),
        SCRATCH_TEST(a_failure_at_any_stage_leaves_nothing_and_the_rerun_finishes),
        SCRATCH_TEST(bad_input_on_any_rank_fails_all_ranks_with_its_message),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
