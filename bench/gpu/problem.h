/* A random network and batch, for checking and timing. */
#pragma once

#include "models/network/trainer.h"

typedef struct {
    rk_trainer_config config;
    size_t count, state_bytes; /* `count` is of parameters */
    rk_trainer_state *state;
    uint32_t *species;
    float *inputs; /* [input][2 * batch_size] */
} test_problem;

/* Whatever the status, the caller frees it. */
rk_status test_problem_init(rk_context *ctx, rk_trainer_config config, test_problem *out);
void test_problem_free(test_problem *problem);

/* Returns a batch of the first `record_count` records, with the dropout stream of `step`. */
rk_training_batch make_test_batch(const test_problem *problem, size_t record_count, size_t step);

/* Returns the L2 norm of actual - expected, divided by that of `expected`. */
double compute_relative_error(const float *actual, const float *expected, size_t count);
