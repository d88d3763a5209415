/* Checks the GPU against the plain reference, or times it. bench/gpu/run builds this with nvcc alone. */
#include "reference.h"

#include "base/memory.h"
#include "models/network/gpu/scorer.h"
#include "models/network/gpu/trainer.h"

#include <stdio.h>
#include <string.h>

static const char *const LOSSES[] = {
    [RK_LOSS_FULL] = "full", [RK_LOSS_SSDL] = "ssdl", [RK_LOSS_SLDS] = "slds"};
static const double LEARNING_RATE = 0.0005;

/* Plain TF32 would miss this by a factor of ten or more. */
static const double FLOAT32_ERROR = 2e-5;
/* Rounding may activate a ReLU on one device only, and Adam magnifies the rounding of a gradient near zero.
 */
static const double ENCODER_ERROR = 3e-2, PARAMETER_ERROR = 3e-3;

constexpr size_t CHECKED_STEPS = 2;
constexpr size_t WARM_UP_STEPS = 10;
constexpr size_t TIMED_STEPS = 100;

static rk_status require_match(rk_context *ctx, bool is_match) {
    return is_match ? RK_OK : rk_fail(ctx, RK_ERROR_SYSTEM, "the GPU differs from the reference");
}

/* Each step starts from the GPU's last. The second batch is short, as an epoch's last is. */
static rk_status check_steps(rk_context *ctx, rk_trainer_config config, bool uses_split_tf32) {
    RK_AUTO(test_problem) problem = {};
    RK_AUTO(test_problem) expected = {};
    RK_AUTO_PTR(rk_gpu_trainer) trainer = nullptr;
    RK_TRY(test_problem_init(ctx, config, &problem));
    RK_TRY(test_problem_init(ctx, config, &expected));
    /* About three tiles. */
    RK_TRY(rk_gpu_trainer_new(
        ctx, config, (rk_gpu_tuning){uses_split_tf32, config.batch_size * config.species_count * 3 / 4},
        problem.state, &trainer));
    for (size_t step = 0; step < CHECKED_STEPS; step++) {
        rk_training_batch batch =
            make_test_batch(&problem, config.batch_size - step * (config.batch_size / 3), step);
        RK_TRY(compute_reference_step(ctx, &problem, &batch, LEARNING_RATE, expected.state));
        RK_TRY(rk_gpu_trainer_step(ctx, trainer, &batch, LEARNING_RATE));
        RK_TRY(rk_gpu_trainer_fetch(trainer, problem.state));
        const float *actual_values = problem.state->values, *expected_values = expected.state->values;
        size_t size = rk_encoder_count_parameters(config.shape), head = problem.count + size;
        double head_error =
            compute_relative_error(actual_values + head, expected_values + head, problem.count - size);
        double encoder_error =
            compute_relative_error(actual_values + problem.count, expected_values + problem.count, size);
        double parameter_error = compute_relative_error(actual_values, expected_values, problem.count);
        printf(
            "%s%s, step %zu: errors of the head's gradient %.1e, the encoder's %.1e, the parameters %.1e\n",
            LOSSES[config.loss], uses_split_tf32 ? " in split TF32" : "", step + 1, head_error, encoder_error,
            parameter_error);
        RK_TRY(require_match(ctx, head_error < FLOAT32_ERROR && encoder_error < ENCODER_ERROR &&
                                      parameter_error < PARAMETER_ERROR));
    }
    return RK_OK;
}

static void reverse_rows(float *values, size_t rows, size_t length) {
    for (float *row = values; row < values + rows * length; row += length)
        for (size_t i = 0; i < length / 2; i++) {
            float first = row[i];
            row[i] = row[length - 1 - i];
            row[length - 1 - i] = first;
        }
}

/* It scores again with points and species in reverse, which must change no bit. */
static rk_status check_scores(rk_context *ctx, rk_trainer_config config) {
    size_t point_count = 2 * config.batch_size, count = config.species_count, size = point_count * count;
    RK_AUTO_FREE size_t *species = nullptr;
    RK_AUTO_FREE float *logits = nullptr;
    RK_AUTO(test_problem) problem = {};
    RK_AUTO_PTR(rk_gpu_scorer) scorer = nullptr;
    RK_TRY(test_problem_init(ctx, config, &problem));
    RK_TRY(RK_NEW(logits, 3 * size));
    RK_TRY(RK_NEW(species, count));
    rk_encoder encoder = rk_encoder_make_view(config.shape, problem.state->values);
    const float *head = problem.state->values + rk_encoder_count_parameters(config.shape);
    RK_TRY(compute_reference_logits(ctx, &problem, point_count, logits + 2 * size));
    RK_TRY(rk_gpu_scorer_new(ctx,
                             &(rk_gpu_scorer_config){.encoders = &encoder,
                                                     .heads = &head,
                                                     .network_count = 1,
                                                     .species_count = count,
                                                     .point_count = point_count,
                                                     .max_species_count = count},
                             &scorer));
    for (size_t pass_index = 0; pass_index < 2; pass_index++) {
        for (size_t i = 0; i < count; i++)
            species[i] = pass_index ? count - 1 - i : i;
        RK_TRY(rk_gpu_compute_logits(scorer, problem.inputs, 0, species, count, logits + pass_index * size));
        reverse_rows(problem.inputs, config.shape.input_count, point_count);
    }
    reverse_rows(logits + size, 1, size);
    double error = compute_relative_error(logits, logits + 2 * size, size);
    double change = compute_relative_error(logits + size, logits, size);
    printf("scores: error of the logits %.1e, change with their order %.1e\n", error, change);
    return require_match(ctx, error < FLOAT32_ERROR && change == 0);
}

static rk_status run_checks(rk_context *ctx, rk_trainer_config config) {
    RK_TRY(check_steps(ctx, config, true));
    for (size_t loss = 0; loss <= RK_LOSS_SLDS; loss++) {
        config.loss = (rk_loss_kind)loss;
        RK_TRY(check_steps(ctx, config, false));
    }
    return check_scores(ctx, config);
}

/* The time includes packing each batch on the host and copying it. */
static rk_status time_steps(rk_context *ctx, rk_trainer_config config, rk_gpu_tuning tuning,
                            const char *label) {
    RK_AUTO(test_problem) problem = {};
    RK_AUTO_PTR(rk_gpu_trainer) trainer = nullptr;
    double start = 0;
    RK_TRY(test_problem_init(ctx, config, &problem));
    RK_TRY(rk_gpu_trainer_new(ctx, config, tuning, problem.state, &trainer));
    for (size_t step = 0; step < WARM_UP_STEPS + TIMED_STEPS; step++) {
        if (step == WARM_UP_STEPS) {
            RK_TRY(rk_gpu_trainer_fetch(trainer, nullptr));
            start = rk_get_monotonic_seconds();
        }
        rk_training_batch batch = make_test_batch(&problem, config.batch_size, step);
        RK_TRY(rk_gpu_trainer_step(ctx, trainer, &batch, LEARNING_RATE));
    }
    RK_TRY(rk_gpu_trainer_fetch(trainer, nullptr));
    printf("%s\t%.6f\t%s\n", LOSSES[config.loss], (rk_get_monotonic_seconds() - start) / (double)TIMED_STEPS,
           label);
    return RK_OK;
}

static rk_status time_all(rk_context *ctx, rk_trainer_config config, rk_gpu_tuning tuning) {
    rk_gpu_tuning other = {!tuning.uses_split_tf32, tuning.max_tile_logits};
    RK_TRY(time_steps(ctx, config, other,
                      other.uses_split_tf32 ? "if it split into TF32" : "if it did not split into TF32"));
    for (size_t loss = 0; loss <= RK_LOSS_SLDS; loss++) {
        config.loss = (rk_loss_kind)loss;
        RK_TRY(time_steps(ctx, config, tuning, "as it runs on this GPU"));
    }
    return RK_OK;
}

static size_t parse_count(const char *text, size_t min_count) {
    size_t count = strtoul(text, nullptr, 10);
    return RK_MAX(count, min_count);
}

int main(int argc, char **argv) {
    bool is_timing = argc == 5 && strcmp(argv[1], "time") == 0;
    if (argc != 5 || (!is_timing && strcmp(argv[1], "check") != 0)) {
        fputs("Usage: gpu-check check|time SPECIES BATCH WIDTH\n", stderr);
        return 2;
    }
    rk_trainer_config config = {.shape = {4, parse_count(argv[4], 1), 4},
                                .species_count = parse_count(argv[2], 2),
                                .batch_size = parse_count(argv[3], 1),
                                .loss = RK_LOSS_FULL,
                                .positive_weight = 2048,
                                .dropout = 0.5F};
    rk_gpu_device device;
    rk_context *ctx = rk_context_new();
    if (!ctx)
        return 1;
    rk_context_begin(ctx, 1, rk_get_memory_budget(ctx));
    rk_status status = rk_gpu.find(ctx, &device);
    if (status == RK_OK)
        status = is_timing ? time_all(ctx, config, rk_gpu_select_tuning(&device)) : run_checks(ctx, config);
    if (status != RK_OK)
        fprintf(stderr, "%s\n", rk_context_error(ctx));
    else if (!is_timing)
        printf("The GPU (%s) matches the reference.\n", device.name);
    rk_context_free(ctx);
    return status != RK_OK;
}
