#include "models/network/gpu/trainer.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "models/network/gpu/encoder.h"

#include <string.h>

enum { PARAMETERS, MEANS, VARIANCES, STATE_ARRAY_COUNT };
constexpr size_t ADAM_COLUMNS = 256;

/* The arrays of a batch are contiguous, so that one copy transfers them. */
typedef struct {
    float *inputs; /* [input][input_stride] */
    uint64_t *dropout_keys;
    uint32_t *species;
    rk_gpu_pair *pairs;
} batch_buffer;

struct rk_gpu_trainer {
    rk_trainer_config config;
    rk_gpu_queue *queue;
    uint64_t step_count;
    size_t encoder_size, count, padded_count; /* of parameters */
    size_t input_stride, keys_offset, species_offset, pairs_offset, batch_buffer_size;
    char *host_buffers[RK_GPU_EVENT_COUNT]; /* the host fills one while the other waits to be copied */
    uint32_t *last_pair_by_species;

    /* On the GPU. */
    char *device_buffer;
    float *state[STATE_ARRAY_COUNT], *gradient, *features, *feature_gradient, *activations;
    rk_gpu_head head;
};

rk_gpu_tuning rk_gpu_select_tuning(const rk_gpu_device *device) {
    return (rk_gpu_tuning){device->has_fast_tf32, (size_t)1 << 25};
}

static batch_buffer view_batch_buffer(const rk_gpu_trainer *trainer, char *start) {
    return (batch_buffer){.inputs = (float *)start,
                          .dropout_keys = (uint64_t *)(start + trainer->keys_offset),
                          .species = (uint32_t *)(start + trainer->species_offset),
                          .pairs = (rk_gpu_pair *)(start + trainer->pairs_offset)};
}

static rk_loss_batch make_loss_batch(const rk_gpu_trainer *trainer, size_t record_count,
                                     const uint32_t *species) {
    return (rk_loss_batch){
        .kind = trainer->config.loss,
        .positive_weight = trainer->config.positive_weight,
        .record_count = record_count,
        .species_count = trainer->config.species_count,
        .width = trainer->config.shape.width,
        .species = species,
    };
}

static void allocate_buffers(rk_gpu_trainer *trainer, rk_gpu_tuning tuning) {
    rk_trainer_config config = trainer->config;
    rk_gpu_queue *queue = trainer->queue;
    size_t rows = rk_loss_count_rows(config.loss, config.batch_size),
           shards = rk_divide_up(rows, RK_SHARD_ROWS);
    trainer->input_stride = shards * RK_SHARD_ROWS;
    trainer->keys_offset = config.shape.input_count * trainer->input_stride * sizeof(float);
    trainer->species_offset = trainer->keys_offset + config.shape.block_count * shards * sizeof(uint64_t);
    trainer->pairs_offset = trainer->species_offset + config.batch_size * sizeof(uint32_t);
    trainer->batch_buffer_size =
        trainer->pairs_offset +
        (config.loss == RK_LOSS_FULL ? 0 : 2 * config.batch_size * sizeof(rk_gpu_pair));
    for (size_t i = 0; i < RK_GPU_EVENT_COUNT; i++)
        trainer->host_buffers[i] = rk_gpu.allocate(queue, RK_GPU_PINNED_MEMORY, trainer->batch_buffer_size);
    trainer->device_buffer = rk_gpu.allocate(queue, RK_GPU_DEVICE_MEMORY, trainer->batch_buffer_size);
    for (size_t array = 0; array < STATE_ARRAY_COUNT; array++)
        trainer->state[array] = rk_gpu_allocate_floats(queue, trainer->padded_count);
    trainer->gradient = rk_gpu_allocate_floats(queue, trainer->padded_count);
    trainer->features = rk_gpu_allocate_floats(queue, rows * config.shape.width);
    trainer->feature_gradient = rk_gpu_allocate_floats(queue, rows * config.shape.width);
    trainer->activations =
        rk_gpu_allocate_floats(queue, rk_gpu_count_encoder_scratch_floats(config.shape, rows));
    rk_loss_batch max_batch = make_loss_batch(trainer, config.batch_size, nullptr);
    trainer->head = rk_gpu_head_new(queue, &max_batch, tuning);
}

rk_status rk_gpu_trainer_new(rk_context *ctx, rk_trainer_config config, rk_gpu_tuning tuning,
                             const rk_trainer_state *state, rk_gpu_trainer **out) {
    RK_TRY(RK_NEW(*out, 1));
    rk_gpu_trainer *trainer = *out;
    trainer->config = config;
    trainer->step_count = state->step_count;
    trainer->encoder_size = rk_encoder_count_parameters(config.shape);
    trainer->count = trainer->encoder_size + config.species_count * config.shape.width;
    trainer->padded_count =
        trainer->encoder_size + rk_gpu_pad_species_count(config.species_count) * config.shape.width;
    RK_TRY(RK_NEW(trainer->last_pair_by_species, config.species_count));
    RK_TRY(rk_gpu.open(ctx, &trainer->queue));
    allocate_buffers(trainer, tuning);
    for (size_t array = 0; array < STATE_ARRAY_COUNT; array++)
        rk_gpu.copy(trainer->queue, trainer->state[array], state->values + array * trainer->count,
                    trainer->count * sizeof(float));
    return rk_gpu.synchronize(trainer->queue);
}

void rk_gpu_trainer_free(rk_gpu_trainer *trainer) {
    if (!trainer)
        return;
    if (trainer->queue)
        rk_gpu.close(trainer->queue);
    free(trainer->last_pair_by_species);
    free(trainer);
}

typedef struct {
    const rk_training_batch *batch;
    size_t rows, stride;
    float *inputs;
} input_job;

static rk_status fill_shard(rk_context *ctx, void *data, size_t shard, size_t) {
    const input_job *job = data;
    size_t first = shard * RK_SHARD_ROWS;
    return job->batch->fill_inputs(ctx, job->batch->source, first, RK_MIN(RK_SHARD_ROWS, job->rows - first),
                                   job->inputs + first, job->stride);
}

/* The random choices are those of the CPU's trainer. */
static rk_status fill_batch_buffer(rk_context *ctx, rk_gpu_trainer *trainer, const rk_training_batch *batch,
                                   batch_buffer out) {
    size_t rows = rk_loss_count_rows(trainer->config.loss, batch->record_count),
           shards = rk_divide_up(rows, RK_SHARD_ROWS);
    for (size_t i = 0; i < trainer->config.shape.block_count * shards; i++)
        out.dropout_keys[i] = rk_random_fork(rk_random_fork(batch->random, i % shards), i / shards).state;
    memcpy(out.species, batch->species, batch->record_count * sizeof *out.species);
    rk_loss_batch loss = make_loss_batch(trainer, batch->record_count, batch->species);
    loss.random = rk_random_fork(batch->random, shards);
    if (loss.kind != RK_LOSS_FULL)
        rk_gpu_list_pairs(&loss, trainer->last_pair_by_species, out.pairs);
    return rk_parallel_for(
        ctx, nullptr, shards, fill_shard,
        &(input_job){.batch = batch, .rows = rows, .stride = trainer->input_stride, .inputs = out.inputs});
}

static void queue_backward(const rk_gpu_trainer *trainer, size_t record_count) {
    batch_buffer batch = view_batch_buffer(trainer, trainer->device_buffer);
    rk_encoder encoder = rk_encoder_make_view(trainer->config.shape, trainer->state[PARAMETERS]);
    rk_encoder gradient = rk_encoder_make_view(trainer->config.shape, trainer->gradient);
    rk_gpu_pass pass = {
        .queue = trainer->queue,
        .rows = rk_loss_count_rows(trainer->config.loss, record_count),
        .shard_rows = RK_SHARD_ROWS,
        .inputs = rk_operand_transposed(batch.inputs, trainer->input_stride),
        .dropout_keys = batch.dropout_keys,
        .dropout = trainer->config.dropout,
        .features = trainer->features,
        .memory = trainer->activations,
    };
    rk_loss_batch loss = make_loss_batch(trainer, record_count, batch.species);
    loss.features = trainer->features;
    loss.head = trainer->state[PARAMETERS] + trainer->encoder_size;
    loss.feature_gradient = trainer->feature_gradient;
    loss.head_gradient = trainer->gradient + trainer->encoder_size;
    rk_gpu_encoder_forward(&encoder, &pass);
    rk_gpu_head_backward(&trainer->head, &loss, batch.pairs);
    rk_gpu_encoder_backward(&encoder, &pass, trainer->feature_gradient, &gradient);
}

rk_status rk_gpu_trainer_step(rk_context *ctx, rk_gpu_trainer *trainer, const rk_training_batch *batch,
                              double learning_rate) {
    size_t buffer_index = trainer->step_count % RK_GPU_EVENT_COUNT;
    RK_TRY(rk_gpu.wait_for_event(trainer->queue, buffer_index));
    RK_TRY(fill_batch_buffer(ctx, trainer, batch,
                             view_batch_buffer(trainer, trainer->host_buffers[buffer_index])));
    rk_gpu.copy(trainer->queue, trainer->device_buffer, trainer->host_buffers[buffer_index],
                trainer->batch_buffer_size);
    rk_gpu.record_event(trainer->queue, buffer_index);
    queue_backward(trainer, batch->record_count);
    rk_gpu.adam(trainer->queue, rk_divide_up(trainer->count, ADAM_COLUMNS), ADAM_COLUMNS,
                (rk_gpu_adam){.count = trainer->count,
                              .parameters = trainer->state[PARAMETERS],
                              .gradient = trainer->gradient,
                              .mean = trainer->state[MEANS],
                              .variance = trainer->state[VARIANCES],
                              .step = rk_compute_adam_step(++trainer->step_count, learning_rate)});
    return RK_OK;
}

rk_status rk_gpu_trainer_fetch(rk_gpu_trainer *trainer, rk_trainer_state *state) {
    for (size_t array = 0; state && array < STATE_ARRAY_COUNT; array++)
        rk_gpu.copy(trainer->queue, state->values + array * trainer->count, trainer->state[array],
                    trainer->count * sizeof(float));
    if (state)
        state->step_count = trainer->step_count;
    return rk_gpu.synchronize(trainer->queue);
}
