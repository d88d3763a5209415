/* Self-checks that start a GPU job. Each computes one batch on both devices, and fails with RK_ERROR_SYSTEM
 * if the results differ. Whatever the status, the caller frees *out. */
#pragma once

#include "models/network/gpu/scorer.h"
#include "models/network/gpu/trainer.h"

/* Starts *out from the trainer's state, and takes the batch's step on both. */
rk_status rk_gpu_start_training(rk_context *ctx, rk_trainer *trainer, const rk_training_batch *batch,
                                double learning_rate, rk_gpu_trainer **out);

/* Creates a scorer, and compares one block of random inputs bit for bit. */
rk_status rk_gpu_start_scoring(rk_context *ctx, const rk_gpu_scorer_config *config, rk_gpu_scorer **out);
