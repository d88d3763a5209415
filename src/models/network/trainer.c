#include "models/network/trainer.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "kernels/kernels.h"

#include <math.h>
#include <stdcountof.h>

/* Parameters per task, few enough that their gradients and moments stay in cache. */
constexpr size_t CHUNK_PARAMETERS = 16384;

typedef struct {
    rk_trainer *trainer;
    const rk_training_batch *batch;
    size_t row_count;
    rk_span shards, parameters; /* those that this rank processes */
    rk_adam_step adam;
} step_job;

rk_status rk_trainer_init(rk_context *ctx, rk_trainer_config config, rk_trainer *trainer) {
    size_t row_count = rk_loss_count_rows(config.loss, config.batch_size),
           shard_count = rk_divide_up(row_count, RK_SHARD_ROWS);
    trainer->config = config;
    trainer->encoder_size = rk_encoder_count_parameters(config.shape);
    trainer->parameter_count = trainer->encoder_size + config.species_count * config.shape.width;
    trainer->state_bytes = sizeof *trainer->state + 3 * trainer->parameter_count * sizeof(float);
    trainer->state = rk_allocate_aligned(ctx, trainer->state_bytes, 1);
    if (!trainer->state)
        return RK_ERROR_MEMORY;
    trainer->encoder = rk_encoder_make_view(config.shape, trainer->state->values);
    trainer->head = trainer->state->values + trainer->encoder_size;
    RK_TRY(RK_NEW_ALIGNED(trainer->gradient, trainer->parameter_count));
    RK_TRY(RK_NEW_ALIGNED(trainer->shard_gradients, shard_count * trainer->encoder_size));
    RK_TRY(RK_NEW_ALIGNED(trainer->inputs, shard_count * RK_SHARD_ROWS * config.shape.input_count));
    RK_TRY(
        RK_NEW_ALIGNED(trainer->activations, rk_encoder_count_scratch_floats(config.shape, row_count, true)));
    RK_TRY(RK_NEW_ALIGNED(trainer->features, shard_count * RK_SHARD_ROWS * config.shape.width));
    RK_TRY(RK_NEW_ALIGNED(trainer->feature_gradient, row_count * config.shape.width));
    return RK_NEW_ALIGNED(trainer->loss_scratch,
                          rk_get_thread_count(ctx) * rk_loss_count_scratch_floats(config.shape.width));
}

void rk_trainer_free(rk_trainer *trainer) {
    free(trainer->state);
    free(trainer->gradient);
    free(trainer->shard_gradients);
    free(trainer->inputs);
    free(trainer->activations);
    free(trainer->features);
    free(trainer->feature_gradient);
    free(trainer->loss_scratch);
}

static float *get_shard_inputs(const rk_trainer *trainer, size_t shard) {
    return trainer->inputs + shard * RK_SHARD_ROWS * trainer->config.shape.input_count;
}

static rk_encoder_pass make_shard_pass(const step_job *job, size_t shard) {
    const rk_trainer *trainer = job->trainer;
    size_t first = shard * RK_SHARD_ROWS;
    return (rk_encoder_pass){
        .row_count = RK_MIN(RK_SHARD_ROWS, job->row_count - first),
        .inputs = rk_operand_transposed(get_shard_inputs(trainer, shard), RK_SHARD_ROWS),
        .features = trainer->features + first * trainer->config.shape.width,
        .scratch = trainer->activations + rk_encoder_count_scratch_floats(trainer->config.shape, first, true),
        .is_training = true,
        .dropout = trainer->config.dropout,
        .random = rk_random_fork(job->batch->random, shard),
    };
}

static rk_status forward_shard(rk_context *ctx, void *data, size_t index, size_t) {
    const step_job *job = data;
    size_t shard = job->shards.first + index;
    rk_encoder_pass pass = make_shard_pass(job, shard);
    RK_TRY(job->batch->fill_inputs(ctx, job->batch->source, shard * RK_SHARD_ROWS, pass.row_count,
                                   get_shard_inputs(job->trainer, shard), RK_SHARD_ROWS));
    rk_encoder_forward(&job->trainer->encoder, &pass);
    return RK_OK;
}

static rk_status backward_shard(rk_context *, void *data, size_t index, size_t) {
    const step_job *job = data;
    const rk_trainer *trainer = job->trainer;
    /* In reverse order, because the most recent activations are still in cache. */
    size_t shard = job->shards.first + job->shards.count - 1 - index;
    rk_encoder_pass pass = make_shard_pass(job, shard);
    rk_encoder gradient =
        rk_encoder_make_view(trainer->config.shape, trainer->shard_gradients + shard * trainer->encoder_size);
    rk_encoder_backward(&trainer->encoder, &pass,
                        trainer->feature_gradient + (pass.features - trainer->features), &gradient);
    return RK_OK;
}

static rk_status sum_shard_gradients(rk_context *, void *data, size_t chunk, size_t) {
    const step_job *job = data;
    const rk_trainer *trainer = job->trainer;
    size_t first = chunk * CHUNK_PARAMETERS, size = trainer->encoder_size;
    float *sum = trainer->gradient + first;
    for (size_t shard = job->shards.first; shard < job->shards.first + job->shards.count; shard++)
        rk_get_kernels()->add(sum, trainer->shard_gradients + shard * size + first,
                              RK_MIN(CHUNK_PARAMETERS, size - first), sum);
    return RK_OK;
}

rk_status rk_trainer_backward(rk_context *ctx, rk_trainer *trainer, const rk_training_batch *batch,
                              double *loss) {
    step_job job = {.trainer = trainer,
                    .batch = batch,
                    .row_count = rk_loss_count_rows(trainer->config.loss, batch->record_count)};
    size_t shard_count = rk_divide_up(job.row_count, RK_SHARD_ROWS), width = trainer->config.shape.width;
    job.shards = rk_comm_get_partition(ctx, shard_count);
    rk_loss_batch loss_batch = {
        .kind = trainer->config.loss,
        .positive_weight = trainer->config.positive_weight,
        .record_count = batch->record_count,
        .species_count = trainer->config.species_count,
        .width = width,
        .local_species = rk_comm_get_partition(ctx, trainer->config.species_count),
        .species = batch->species,
        .features = trainer->features,
        .head = trainer->head,
        .feature_gradient = trainer->feature_gradient,
        .head_gradient = trainer->gradient + trainer->encoder_size,
        .scratch = trainer->loss_scratch,
        .random = rk_random_fork(batch->random, shard_count),
    };
    RK_TRY(rk_parallel_for(ctx, nullptr, job.shards.count, forward_shard, &job));
    RK_TRY(rk_comm_gather(ctx, trainer->features, shard_count, RK_SHARD_ROWS * width * sizeof(float),
                          RK_TO_ALL));
    RK_TRY(rk_loss_backward(ctx, &loss_batch, loss));
    RK_TRY(rk_comm_allreduce_sum(ctx, trainer->feature_gradient, job.row_count * width));
    RK_TRY(rk_parallel_for(ctx, nullptr, job.shards.count, backward_shard, &job));
    return rk_parallel_for(ctx, nullptr, rk_divide_up(trainer->encoder_size, CHUNK_PARAMETERS),
                           sum_shard_gradients, &job);
}

static rk_status update_chunk(rk_context *, void *data, size_t chunk, size_t) {
    const step_job *job = data;
    size_t first = job->parameters.first + chunk * CHUNK_PARAMETERS,
           parameter_count = job->trainer->parameter_count;
    float *values = job->trainer->state->values + first;
    rk_get_kernels()->adam(
        values, job->trainer->gradient + first, values + parameter_count, values + 2 * parameter_count,
        RK_MIN(CHUNK_PARAMETERS, job->parameters.count - chunk * CHUNK_PARAMETERS), job->adam);
    return RK_OK;
}

rk_status rk_trainer_update(rk_context *ctx, rk_trainer *trainer, double learning_rate) {
    step_job job = {.trainer = trainer,
                    .adam = rk_compute_adam_step(++trainer->state->step_count, learning_rate)};
    size_t width = trainer->config.shape.width;
    rk_span species = rk_comm_get_partition(ctx, trainer->config.species_count);
    rk_span spans[] = {{0, trainer->encoder_size},
                       {trainer->encoder_size + species.first * width, species.count * width}};
    RK_TRY(rk_comm_allreduce_sum(ctx, trainer->gradient, trainer->encoder_size));
    for (size_t i = 0; i < countof(spans); i++) {
        job.parameters = spans[i];
        RK_TRY(rk_parallel_for(ctx, nullptr, rk_divide_up(spans[i].count, CHUNK_PARAMETERS), update_chunk,
                               &job));
    }
    return RK_OK;
}

/* Gathers the heads' part of one array of the state. `array_index` is 0 for the parameters, 1 for Adam's
 * means and 2 for its variances. */
static rk_status gather_head(rk_context *ctx, const rk_trainer *trainer, size_t array_index,
                             rk_destination destination) {
    return rk_comm_gather(ctx, trainer->head + array_index * trainer->parameter_count,
                          trainer->config.species_count, trainer->config.shape.width * sizeof(float),
                          destination);
}

rk_status rk_trainer_gather_state(rk_context *ctx, rk_trainer *trainer) {
    for (size_t array_index = 0; array_index < 3; array_index++)
        RK_TRY(gather_head(ctx, trainer, array_index, RK_TO_ROOT));
    return RK_OK;
}

rk_status rk_trainer_sync_parameters(rk_context *ctx, rk_trainer *trainer) {
    /* Different instruction sets round Adam differently, so the ranks' encoders can diverge. */
    RK_TRY(rk_comm_broadcast(ctx, trainer->state->values, trainer->encoder_size * sizeof(float)));
    return gather_head(ctx, trainer, 0, RK_TO_ALL);
}
