#include "models/network/gpu/checks.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static rk_status report_mismatch(rk_context *ctx, const char *operation, const rk_gpu_device *device) {
    return rk_fail(ctx, RK_ERROR_SYSTEM,
                   "a trial %s on the GPU (%s) differs from the CPU's result; omit --device", operation,
                   device->name);
}

typedef struct {
    const float *before, *cpu, *gpu; /* each state's values */
    size_t count;                    /* of parameters */
} step_results;

/* Compares the CPU's and the GPU's updates of `count` values, whose previous values are multiplied by
 * `decay`. Differences of the size of float rounding pass; a NaN on the GPU fails. */
static bool are_updates_close(const step_results *results, size_t first, size_t count, double decay,
                              double tolerance) {
    double difference = 0, update_norm = 0, value_norm = 0;
    for (size_t i = first; i < first + count; i++) {
        double cpu = results->cpu[i], error = results->gpu[i] - cpu, step = cpu - decay * results->before[i];
        difference += error * error;
        update_norm += step * step;
        value_norm += cpu * cpu;
    }
    /* If the CPU's step has diverged too, divergence is reported instead of a mismatch. */
    return !isfinite(value_norm) ||
           sqrt(difference) <= tolerance * sqrt(update_norm) + 1e-6 * sqrt(value_norm) + 1e-16;
}

/* Adam's means reveal the gradient. Parameters get a looser tolerance, because Adam magnifies the rounding of
 * gradients near zero. */
static bool is_tensor_close(const step_results *results, size_t first, size_t count, double tolerance) {
    return are_updates_close(results, results->count + first, count, 0.9, tolerance) &&
           are_updates_close(results, 2 * results->count + first, count, 0.999, 2 * tolerance) &&
           are_updates_close(results, first, count, 1, fmin(3 * sqrt(tolerance), 0.9));
}

static bool are_steps_close(const rk_trainer *trainer, size_t record_count, const step_results *results) {
    rk_encoder_shape shape = trainer->config.shape;
    /* Rounding may activate a ReLU on one device only, which changes a layer's gradient by that unit's term.
     */
    double units = (double)(rk_loss_count_rows(trainer->config.loss, record_count) * shape.width);
    double tolerance = RK_CLAMP(8 / sqrt(units), 0.03, 0.3);
    bool is_close =
        is_tensor_close(results, trainer->encoder_size, results->count - trainer->encoder_size, 1e-3);
    for (size_t layer = 0; layer <= 2 * shape.block_count; layer++) {
        size_t weights = (size_t)(trainer->encoder.weights[layer] - trainer->state->values);
        size_t biases = (size_t)(trainer->encoder.biases[layer] - trainer->state->values);
        is_close = is_close && is_tensor_close(results, weights, biases - weights, tolerance) &&
                   is_tensor_close(results, biases, shape.width, tolerance);
    }
    return is_close;
}

rk_status rk_gpu_start_training(rk_context *ctx, rk_trainer *trainer, const rk_training_batch *batch,
                                double learning_rate, rk_gpu_trainer **out) {
    rk_gpu_device device;
    RK_TRY(rk_gpu.find(ctx, &device));
    RK_AUTO_FREE rk_trainer_state *before = rk_allocate_aligned(ctx, trainer->state_bytes, 1);
    RK_AUTO_FREE rk_trainer_state *on_gpu = rk_allocate_aligned(ctx, trainer->state_bytes, 1);
    RK_TRY(before && on_gpu ? RK_OK : RK_ERROR_MEMORY);
    memcpy(before, trainer->state, trainer->state_bytes);
    RK_TRY(rk_gpu_trainer_new(ctx, trainer->config, rk_gpu_select_tuning(&device), before, out));
    RK_TRY(rk_gpu_trainer_step(ctx, *out, batch, learning_rate));
    RK_TRY(rk_trainer_backward(ctx, trainer, batch, nullptr));
    RK_TRY(rk_trainer_update(ctx, trainer, learning_rate));
    RK_TRY(rk_trainer_gather_state(ctx, trainer));
    RK_TRY(rk_gpu_trainer_fetch(*out, on_gpu));
    if (!are_steps_close(trainer, batch->record_count,
                         &(step_results){.before = before->values,
                                         .cpu = trainer->state->values,
                                         .gpu = on_gpu->values,
                                         .count = trainer->parameter_count}))
        return report_mismatch(ctx, "step", &device);
    return RK_OK;
}

static bool are_equal(const float *a, const float *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
            return false;
    return true;
}

rk_status rk_gpu_start_scoring(rk_context *ctx, const rk_gpu_scorer_config *config, rk_gpu_scorer **out) {
    rk_gpu_device device;
    RK_TRY(rk_gpu.find(ctx, &device));
    rk_encoder_shape shape = config->encoders[0].shape;
    size_t point_count = config->point_count, size = point_count * shape.width,
           count = RK_MIN(config->max_species_count, config->species_count);
    size_t first = config->species_count - count;
    RK_AUTO_FREE size_t *species = nullptr;
    RK_AUTO_FREE float *inputs = nullptr;
    RK_AUTO_FREE float *features = nullptr;
    RK_AUTO_FREE float *logits = nullptr;
    RK_AUTO_FREE float *memory = nullptr;
    RK_TRY(RK_NEW(species, count));
    RK_TRY(RK_NEW(inputs, shape.input_count * point_count));
    /* `features` and `logits` hold the CPU's results, followed by the GPU's. */
    RK_TRY(RK_NEW(features, (1 + config->network_count) * size));
    RK_TRY(RK_NEW(logits, 2 * count * point_count));
    RK_TRY(RK_NEW(memory, rk_encoder_count_scratch_floats(shape, point_count, false)));
    rk_random random = {};
    for (size_t i = 0; i < shape.input_count * point_count; i++)
        inputs[i] = (float)rk_random_between(&random, -1, 1);
    for (size_t i = 0; i < count; i++)
        species[i] = first + i;
    RK_TRY(rk_gpu_scorer_new(ctx, config, out));
    RK_TRY(rk_gpu_encode(*out, inputs, features + size));
    for (size_t n = 0; n < config->network_count; n++) {
        rk_encoder_forward(&config->encoders[n],
                           &(rk_encoder_pass){point_count, rk_operand_transposed(inputs, point_count),
                                              features, .scratch = memory});
        rk_get_kernels()->multiply_sparse(
            count, point_count, shape.width,
            rk_operand_plain(config->heads[n] + first * shape.width, shape.width),
            rk_operand_transposed(features, shape.width), RK_OVERWRITE, logits);
        RK_TRY(rk_gpu_compute_logits(*out, inputs, n, species, count, logits + count * point_count));
        if (!are_equal(features, features + (1 + n) * size, size) ||
            !are_equal(logits, logits + count * point_count, count * point_count))
            return report_mismatch(ctx, "block of scores", &device);
    }
    return RK_OK;
}
