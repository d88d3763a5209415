#include "models/network/sinr_training.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "grid/sphere.h"
#include "models/network/gpu/checks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const rk_network_options *options;
    const rk_sinr_inputs *inputs;
    size_t network_index, seed, record_count;
    char stage[64], checkpoint_name[32];
    rk_point *points; /* the subsampled records */
    uint32_t *species, *order;
    rk_point *batch_points;
    uint32_t *batch_species;
    rk_gpu_trainer *gpu; /* if set, it has the current state; see fetch_state */
} training_job;

static void training_job_free(training_job *job) {
    rk_gpu_trainer_free(job->gpu);
    free(job->points);
    free(job->species);
    free(job->order);
    free(job->batch_points);
    free(job->batch_species);
}

static rk_status subsample_records(rk_context *ctx, const rk_records *records, training_job *job) {
    size_t max_record_count = job->options->record_cap, total_count = 0;
    for (size_t s = 0; s < records->species.count; s++)
        total_count += RK_MIN(rk_records_get_count(records, s), max_record_count);
    RK_TRY(RK_NEW(job->points, total_count));
    RK_TRY(RK_NEW(job->species, total_count));
    RK_TRY(RK_NEW(job->order, total_count));
    for (size_t s = 0; s < records->species.count; s++)
        for (size_t n = rk_records_sample_points(records, s, max_record_count, job->seed,
                                                 job->points + job->record_count);
             n > 0; n--)
            job->species[job->record_count++] = (uint32_t)s;
    return RK_OK;
}

static void initialize_parameters(rk_trainer *trainer, const rk_records *records, size_t seed) {
    size_t width = trainer->config.shape.width;
    rk_encoder_initialize(&trainer->encoder, rk_random_stream(seed, "", "encoder"));
    for (size_t s = 0; s < records->species.count; s++) {
        rk_random random = rk_random_stream(seed, records->species.items[s], "head");
        rk_initialize_weights(trainer->head + s * width, width, width, &random);
    }
}

static rk_status restore_checkpoint(rk_context *ctx, const training_job *job, rk_checkpoints *checkpoints,
                                    rk_trainer *trainer) {
    RK_AUTO_FREE void *saved_state = nullptr;
    size_t size = 0;
    RK_TRY(checkpoints->load(ctx, checkpoints, job->checkpoint_name, &saved_state, &size));
    if (saved_state && size == trainer->state_bytes) {
        memcpy(trainer->state, saved_state, size);
        rk_emit_note(ctx, "Resuming training after step %zu.", (size_t)trainer->state->step_count);
    }
    return RK_OK;
}

static void shuffle_records(training_job *job, size_t epoch) {
    rk_random random = rk_random_fork(rk_random_stream(job->seed, "", "order"), epoch);
    for (size_t i = 0; i < job->record_count; i++)
        job->order[i] = (uint32_t)i;
    rk_random_shuffle(&random, job->order, job->record_count);
}

static rk_status fill_inputs(rk_context *ctx, const void *source, size_t first, size_t count, float *inputs,
                             size_t stride) {
    const training_job *job = source;
    return rk_sinr_inputs_fill(ctx, job->inputs, job->batch_points + first, count, inputs, stride);
}

/* Returns the batch that starts at job->order[first]. It borrows buffers from `job`. */
static rk_training_batch make_batch(training_job *job, size_t first, size_t step) {
    size_t count = RK_MIN(job->options->batch_size, job->record_count - first);
    rk_random random = rk_random_fork(rk_random_stream(job->seed, "", "step"), step);
    for (size_t i = 0; i < count; i++) {
        job->batch_points[i] = job->points[job->order[first + i]];
        job->batch_species[i] = job->species[job->order[first + i]];
        job->batch_points[count + i] = rk_sample_point(&random);
    }
    return (rk_training_batch){.record_count = count,
                               .species = job->batch_species,
                               .fill_inputs = fill_inputs,
                               .source = job,
                               .random = random};
}

static rk_status run_step(rk_context *ctx, training_job *job, rk_trainer *trainer,
                          const rk_training_batch *batch, double learning_rate) {
    if (job->options->device == RK_DEVICE_CUDA)
        return job->gpu ? rk_gpu_trainer_step(ctx, job->gpu, batch, learning_rate)
                        : rk_gpu_start_training(ctx, trainer, batch, learning_rate, &job->gpu);
    RK_TRY(rk_trainer_backward(ctx, trainer, batch, nullptr));
    return rk_trainer_update(ctx, trainer, learning_rate);
}

static rk_status fetch_state(const training_job *job, rk_trainer *trainer) {
    return job->gpu ? rk_gpu_trainer_fetch(job->gpu, trainer->state) : RK_OK;
}

static rk_status run_steps(rk_context *ctx, training_job *job, rk_checkpoints *checkpoints,
                           rk_trainer *trainer) {
    const rk_network_options *options = job->options;
    size_t steps_per_epoch = rk_divide_up(job->record_count, options->batch_size),
           step_count = steps_per_epoch * options->epoch_count;
    /* Save a finished network if others follow; otherwise resuming them would train it again. */
    bool must_save_last_step = job->network_index + 1 < options->network_count;
    for (size_t first_step = trainer->state->step_count, step = first_step; step < step_count; step++) {
        size_t epoch = step / steps_per_epoch;
        RK_TRY(rk_report_progress(ctx, job->stage, (double)step / (double)step_count));
        if (step == first_step || step % steps_per_epoch == 0)
            shuffle_records(job, epoch);
        rk_training_batch batch = make_batch(job, step % steps_per_epoch * options->batch_size, step);
        RK_TRY(run_step(ctx, job, trainer, &batch,
                        options->learning_rate * pow(options->learning_rate_decay, (double)epoch)));
        bool is_due = checkpoints &&
                      (checkpoints->is_due(checkpoints) || (must_save_last_step && step + 1 == step_count));
        RK_TRY(rk_comm_broadcast(ctx, &is_due, sizeof is_due));
        if (checkpoints && is_due) {
            RK_TRY(fetch_state(job, trainer));
            RK_TRY(rk_trainer_gather_state(ctx, trainer));
            RK_TRY(checkpoints->save(ctx, checkpoints, job->checkpoint_name, trainer->state,
                                     trainer->state_bytes));
            must_save_last_step = true;
        }
    }
    RK_TRY(fetch_state(job, trainer));
    RK_TRY(rk_trainer_sync_parameters(ctx, trainer));
    for (size_t i = 0; i < trainer->parameter_count; i++)
        if (!isfinite(trainer->state->values[i]))
            return rk_fail(ctx, RK_ERROR_INPUT, "training diverged; lower --learning-rate");
    return rk_report_progress(ctx, job->stage, 1);
}

rk_status rk_sinr_train(rk_context *ctx, const rk_network_options *options, size_t network_index, size_t seed,
                        const rk_records *records, const rk_sinr_inputs *inputs, rk_checkpoints *checkpoints,
                        rk_trainer *trainer) {
    RK_AUTO(training_job) job = {.options = options,
                                 .inputs = inputs,
                                 .network_index = network_index,
                                 .seed = seed,
                                 .stage = "Training",
                                 .checkpoint_name = "training"};
    if (options->network_count > 1) {
        snprintf(job.stage, sizeof job.stage, "Training network %zu of %zu", network_index + 1,
                 options->network_count);
        snprintf(job.checkpoint_name, sizeof job.checkpoint_name, "training-%zu", network_index + 1);
    }
    size_t input_count = (inputs->has_coordinates ? RK_COORDINATE_INPUT_COUNT : 0) +
                         (inputs->layers ? inputs->layers->names.count : 0);
    if (options->loss == RK_LOSS_SLDS && records->species.count < 2)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "--loss slds uses other species as negatives, so it needs at least two species; found %zu",
            records->species.count);
    RK_TRY(subsample_records(ctx, records, &job));
    RK_TRY(RK_NEW(job.batch_points, 2 * options->batch_size));
    RK_TRY(RK_NEW(job.batch_species, options->batch_size));
    rk_trainer_config config = {.shape = {input_count, options->width, options->block_count},
                                .species_count = records->species.count,
                                .batch_size = RK_MIN(options->batch_size, job.record_count),
                                .loss = (rk_loss_kind)options->loss,
                                .positive_weight = (float)options->positive_weight,
                                .dropout = (float)options->dropout};
    RK_TRY(rk_trainer_init(ctx, config, trainer));
    initialize_parameters(trainer, records, seed);
    if (checkpoints)
        RK_TRY(restore_checkpoint(ctx, &job, checkpoints, trainer));
    return run_steps(ctx, &job, checkpoints, trainer);
}
