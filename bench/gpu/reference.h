/* SINR from its formulas, a row at a time in double precision. It shares only dropout's hash with the
 * kernels. */
#pragma once

#include "problem.h"

/* Takes the batch's step from the problem's state, into `out`. */
rk_status compute_reference_step(rk_context *ctx, const test_problem *problem, const rk_training_batch *batch,
                                 double learning_rate, rk_trainer_state *out);

/* Fills logits[species][row] for the first `rows` rows, without dropout. */
rk_status compute_reference_logits(rk_context *ctx, const test_problem *problem, size_t rows, float *logits);
