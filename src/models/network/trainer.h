/* One SINR training step: forward pass, loss, backward pass and Adam. The result does not depend on the
 * thread count. With several ranks, each encodes some of the shards and trains the heads of some of the
 * species, so that the communication volume does not grow with the species count. The functions that return a
 * status, except rk_trainer_init, are collective. */
#pragma once

#include "models/network/encoder.h"
#include "models/network/loss.h"

/* Fills inputs[input * stride + i] for row `first` + i of the batch, for each i below `count`. It must be
 * thread-safe. */
typedef rk_status rk_input_callback(rk_context *ctx, const void *source, size_t first, size_t count,
                                    float *inputs, size_t stride);

/* A batch is encoded in parallel, in shards of this many rows. */
constexpr size_t RK_SHARD_ROWS = 512;

typedef struct {
    rk_encoder_shape shape;
    size_t species_count, batch_size;
    rk_loss_kind loss;
    float positive_weight, dropout;
} rk_trainer_config;

typedef struct {
    size_t record_count;     /* at most rk_trainer_config.batch_size */
    const uint32_t *species; /* for each record */
    rk_input_callback *fill_inputs;
    const void *source; /* passed to fill_inputs */
    rk_random random;
} rk_training_batch;

/* All mutable training state, contiguous so that a checkpoint is a single write. */
typedef struct {
    alignas(64) uint64_t step_count;
    alignas(64) float values[]; /* the parameters (encoder, then head), then Adam's means and variances */
} rk_trainer_state;

typedef struct {
    rk_trainer_config config;
    size_t encoder_size; /* the encoder's parameter count */
    size_t parameter_count, state_bytes;
    rk_trainer_state *state;
    rk_encoder encoder;
    float *head, *gradient; /* the gradient is laid out like the parameters */
    float *shard_gradients, *inputs, *activations, *features, *feature_gradient, *loss_scratch;
} rk_trainer;

/* Allocates a zeroed `trainer`, with all parameters 0. The caller frees it even on failure. */
rk_status rk_trainer_init(rk_context *ctx, rk_trainer_config config, rk_trainer *trainer);
void rk_trainer_free(rk_trainer *trainer);

/* Adds the gradient of `batch` to trainer->gradient. Sets *loss unless `loss` is nullptr. */
rk_status rk_trainer_backward(rk_context *ctx, rk_trainer *trainer, const rk_training_batch *batch,
                              double *loss);
/* Applies one Adam step with trainer->gradient, and zeroes that gradient. */
rk_status rk_trainer_update(rk_context *ctx, rk_trainer *trainer, double learning_rate);

/* Gathers every rank's heads and their Adam moments into the state of rank 0. */
rk_status rk_trainer_gather_state(rk_context *ctx, rk_trainer *trainer);
/* Gives every rank the same parameters. */
rk_status rk_trainer_sync_parameters(rk_context *ctx, rk_trainer *trainer);
