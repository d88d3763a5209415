/* The GPU's host code and kernels, run on the mock, against the CPU's trainer. */
#include "support/support.h"

#include "mock_gpu.h"
#include "models/network/gpu/checks.h"
#include "problem.h"

static const double LEARNING_RATE = 0.001;

static rk_trainer create_cpu_trainer(const test_problem *problem) {
    rk_trainer trainer = {};
    assert_ok(rk_trainer_init(ctx, problem->config, &trainer));
    memcpy(trainer.state, problem->state, problem->state_bytes);
    return trainer;
}

/* Batches shrink, so that stale data from one step would affect the next. */
static rk_training_batch make_step_batch(const test_problem *problem, size_t step) {
    return make_test_batch(problem, rk_divide_up(problem->config.batch_size, 1 + step % 3), step);
}

static void train_on_gpu(const test_problem *problem, rk_gpu_tuning tuning, size_t steps,
                         rk_trainer_state *out) {
    rk_gpu_trainer *gpu = nullptr;
    assert_ok(rk_gpu_trainer_new(ctx, problem->config, tuning, problem->state, &gpu));
    size_t waits = mock_gpu.stream_waits, allocations = mock_gpu.allocations;
    for (size_t step = 0; step < steps; step++) {
        rk_training_batch batch = make_step_batch(problem, step);
        assert_ok(rk_gpu_trainer_step(ctx, gpu, &batch, LEARNING_RATE));
    }
    assert_int_equal(mock_gpu.stream_waits, waits);
    assert_int_equal(mock_gpu.allocations, allocations);
    assert_ok(rk_gpu_trainer_fetch(gpu, out));
    rk_gpu_trainer_free(gpu);
}

static void check_training(rk_trainer_config config, rk_gpu_tuning tuning) {
    enum { STEPS = 4 };
    test_problem problem;
    assert_ok(test_problem_init(ctx, config, &problem));
    rk_trainer cpu = create_cpu_trainer(&problem), forward_order = create_cpu_trainer(&problem),
               reverse_order = create_cpu_trainer(&problem);
    for (size_t step = 0; step < STEPS; step++) {
        rk_training_batch batch = make_step_batch(&problem, step);
        assert_ok(rk_trainer_backward(ctx, &cpu, &batch, nullptr));
        assert_ok(rk_trainer_update(ctx, &cpu, LEARNING_RATE));
    }
    assert_ok(rk_trainer_gather_state(ctx, &cpu));
    mock_gpu = (mock_gpu_state){};
    train_on_gpu(&problem, tuning, STEPS, forward_order.state);
    mock_gpu.reverses_thread_order = true;
    train_on_gpu(&problem, tuning, STEPS, reverse_order.state);
    assert_int_equal(mock_gpu.live_allocations, 0);
    assert_memory_equal(forward_order.state, reverse_order.state, problem.state_bytes);
    assert_int_equal(forward_order.state->step_count, STEPS);
    for (size_t first = 0; first < 3 * problem.count; first += problem.count) {
        const float *actual_values = forward_order.state->values + first,
                    *expected_values = cpu.state->values + first;
        size_t size = cpu.encoder_size;
        assert_near(compute_relative_error(actual_values, expected_values, size), 0, 3e-5);
        assert_near(
            compute_relative_error(actual_values + size, expected_values + size, problem.count - size), 0,
            3e-5);
    }
    rk_trainer_free(&cpu);
    rk_trainer_free(&forward_order);
    rk_trainer_free(&reverse_order);
    test_problem_free(&problem);
}

TEST(random_networks_train_as_on_the_cpu_whatever_the_order_of_threads) {
    rk_random random = {5};
    for (size_t i = 0; i < 24; i++) {
        rk_encoder_shape shape = {1 + rk_random_below(&random, 7), 2 + rk_random_below(&random, 20), i % 3};
        check_training((rk_trainer_config){.shape = shape,
                                           .species_count = 2 + rk_random_below(&random, 200),
                                           .batch_size = 1 + rk_random_below(&random, 40),
                                           .loss = i % 4 == 3 ? RK_LOSS_FULL : (rk_loss_kind)(i % 4),
                                           .positive_weight = 20,
                                           .dropout = i % 5 ? 0.3F : 0},
                       (rk_gpu_tuning){i % 4 == 3, 1 + rk_random_below(&random, 8000)});
    }
}

TEST(training_matches_across_shards_and_blocks_and_with_all_sizes_one) {
    for (rk_loss_kind loss = RK_LOSS_FULL; loss <= RK_LOSS_SLDS; loss++)
        check_training((rk_trainer_config){.shape = {3, 9, 2},
                                           .species_count = 7,
                                           .batch_size = 601,
                                           .loss = loss,
                                           .positive_weight = 20,
                                           .dropout = 0.5F},
                       (rk_gpu_tuning){true, 1 << 20});
    check_training((rk_trainer_config){.shape = {3, 259, 1},
                                       .species_count = 300,
                                       .batch_size = 3,
                                       .loss = RK_LOSS_FULL,
                                       .positive_weight = 20,
                                       .dropout = 0.5F},
                   (rk_gpu_tuning){true, 1 << 20});
    check_training((rk_trainer_config){.shape = {1, 1, 0},
                                       .species_count = 1,
                                       .batch_size = 1,
                                       .loss = RK_LOSS_FULL,
                                       .positive_weight = 20,
                                       .dropout = 0},
                   (rk_gpu_tuning){true, 1});
}

static rk_status start_training(const test_problem *problem, mock_gpu_state mock_state) {
    rk_trainer cpu = create_cpu_trainer(problem);
    rk_gpu_trainer *gpu = nullptr;
    rk_training_batch batch = make_step_batch(problem, 0);
    mock_gpu = mock_state;
    rk_status status = rk_gpu_start_training(ctx, &cpu, &batch, LEARNING_RATE, &gpu);
    rk_gpu_trainer_free(gpu);
    rk_trainer_free(&cpu);
    assert_int_equal(mock_gpu.live_allocations, 0);
    return status;
}

static rk_status start_scoring(const test_problem *problem, mock_gpu_state mock_state) {
    rk_encoder encoder = rk_encoder_make_view(problem->config.shape, problem->state->values);
    const float *head = problem->state->values + rk_encoder_count_parameters(problem->config.shape);
    rk_gpu_scorer *gpu = nullptr;
    mock_gpu = mock_state;
    rk_status status =
        rk_gpu_start_scoring(ctx,
                             &(rk_gpu_scorer_config){.encoders = &encoder,
                                                     .heads = &head,
                                                     .network_count = 1,
                                                     .species_count = problem->config.species_count,
                                                     .point_count = 37,
                                                     .max_species_count = 6},
                             &gpu);
    rk_gpu_scorer_free(gpu);
    assert_int_equal(mock_gpu.live_allocations, 0);
    return status;
}

static void assert_injected_faults_are_detected(rk_status (*start)(const test_problem *problem,
                                                                   mock_gpu_state mock_state),
                                                rk_loss_kind loss, bool lacks_fast_tf32) {
    test_problem problem;
    rk_context_begin(ctx, 2, rk_get_memory_budget(ctx));
    assert_ok(test_problem_init(ctx,
                                (rk_trainer_config){.shape = {3, 16, 1},
                                                    .species_count = 9,
                                                    .batch_size = 250,
                                                    .loss = loss,
                                                    .positive_weight = 20,
                                                    .dropout = 0.5F},
                                &problem));
    assert_ok(start(&problem, (mock_gpu_state){.lacks_fast_tf32 = lacks_fast_tf32}));
    mock_gpu_state all = mock_gpu;
    for (size_t i = 1; i <= all.launches; i++) {
        assert_fails(
            start(&problem, (mock_gpu_state){.lacks_fast_tf32 = lacks_fast_tf32, .skipped_launch = i}),
            RK_ERROR_SYSTEM, "differs");
        assert_fails(
            start(&problem, (mock_gpu_state){.lacks_fast_tf32 = lacks_fast_tf32, .failing_launch = i}),
            RK_ERROR_SYSTEM, "the GPU failed");
    }
    /* Some split TF32 products are as small as rounding error, so omitting them is undetectable. */
    for (size_t i = 1; lacks_fast_tf32 && i <= all.products; i++)
        assert_fails(start(&problem, (mock_gpu_state){.lacks_fast_tf32 = true, .skipped_product = i}),
                     RK_ERROR_SYSTEM, "differs");
    for (size_t i = 1; i <= all.allocations; i++)
        assert_fails(
            start(&problem, (mock_gpu_state){.lacks_fast_tf32 = lacks_fast_tf32, .failing_allocation = i}),
            RK_ERROR_MEMORY, "the GPU is out of memory");
    assert_fails(start(&problem, (mock_gpu_state){.is_absent = true}), RK_ERROR_SYSTEM,
                 "no usable NVIDIA GPU");
    test_problem_free(&problem);
}

TEST(a_job_does_not_start_if_any_one_kernel_product_or_allocation_fails) {
    assert_injected_faults_are_detected(start_training, RK_LOSS_FULL, false);
    assert_injected_faults_are_detected(start_training, RK_LOSS_FULL, true);
    assert_injected_faults_are_detected(start_training, RK_LOSS_SLDS, true);
    assert_injected_faults_are_detected(start_scoring, RK_LOSS_FULL, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(random_networks_train_as_on_the_cpu_whatever_the_order_of_threads),
        SCRATCH_TEST(training_matches_across_shards_and_blocks_and_with_all_sizes_one),
        SCRATCH_TEST(a_job_does_not_start_if_any_one_kernel_product_or_allocation_fails),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
