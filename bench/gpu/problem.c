#include "problem.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

rk_status test_problem_init(rk_context *ctx, rk_trainer_config config, test_problem *out) {
    size_t count = rk_encoder_count_parameters(config.shape) + config.species_count * config.shape.width;
    size_t input_count = config.shape.input_count * 2 * config.batch_size;
    *out = (test_problem){config, count, .state_bytes = sizeof *out->state + 3 * count * sizeof(float)};
    out->state = rk_allocate_aligned(ctx, out->state_bytes, 1);
    RK_TRY(out->state ? RK_NEW(out->species, config.batch_size) : RK_ERROR_MEMORY);
    RK_TRY(RK_NEW(out->inputs, input_count));
    rk_random random = {1};
    rk_initialize_weights(out->state->values, count, config.shape.width, &random);
    rk_initialize_weights(out->state->values, config.shape.input_count * config.shape.width,
                          config.shape.input_count, &random);
    rk_initialize_weights(out->inputs, input_count, 1, &random);
    for (size_t i = 0; i < config.batch_size; i++)
        out->species[i] = (uint32_t)rk_random_below(&random, config.species_count);
    return RK_OK;
}

void test_problem_free(test_problem *problem) {
    free(problem->state);
    free(problem->species);
    free(problem->inputs);
}

static rk_status copy_inputs(rk_context *, const void *source, size_t first, size_t count, float *out,
                             size_t stride) {
    const test_problem *problem = source;
    for (size_t i = 0; i < problem->config.shape.input_count; i++)
        memcpy(out + i * stride, problem->inputs + i * 2 * problem->config.batch_size + first,
               count * sizeof *out);
    return RK_OK;
}

rk_training_batch make_test_batch(const test_problem *problem, size_t record_count, size_t step) {
    return (rk_training_batch){record_count, problem->species, copy_inputs, problem,
                               rk_random_fork((rk_random){2}, step)};
}

double compute_relative_error(const float *actual, const float *expected, size_t count) {
    double difference = 0, length = 0;
    for (size_t i = 0; i < count; i++) {
        difference += pow((double)actual[i] - expected[i], 2);
        length += pow(expected[i], 2);
    }
    return difference == 0 ? 0 : sqrt(difference / length);
}
