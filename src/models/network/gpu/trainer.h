/* The training step of network/trainer.h on a GPU. The parameters and Adam's moments stay in device memory
 * between steps. */
#pragma once

#include "models/network/gpu/head.h"
#include "models/network/trainer.h"

typedef struct rk_gpu_trainer rk_gpu_trainer;

rk_gpu_tuning rk_gpu_select_tuning(const rk_gpu_device *device);

/* Starts from a copy of `state`. Whatever the status, the caller frees *out. */
rk_status rk_gpu_trainer_new(rk_context *ctx, rk_trainer_config config, rk_gpu_tuning tuning,
                             const rk_trainer_state *state, rk_gpu_trainer **out);
void rk_gpu_trainer_free(rk_gpu_trainer *trainer);
RK_DEFINE_CLEANUP(rk_gpu_trainer, rk_gpu_trainer_free);

/* Reads the batch and queues its step. It waits only if the GPU is two steps behind. */
rk_status rk_gpu_trainer_step(rk_context *ctx, rk_gpu_trainer *trainer, const rk_training_batch *batch,
                              double learning_rate);
/* Waits for all steps, and then fills `state` unless it is nullptr. */
rk_status rk_gpu_trainer_fetch(rk_gpu_trainer *trainer, rk_trainer_state *state);
