#include "reference.h"

#include "base/memory.h"
#include "kernels/gpu/scalar.cuh"

#include "kernels/arithmetic.h"

#include <string.h>

/* One row's pass. Each layer has its input and output, and `gradient` is laid out like the parameters. */
typedef struct {
    const test_problem *problem;
    size_t width, layers, stride;
    double *in, *out, *features, *feature_gradient, *inner_gradient, *gradient;
} row_pass;

/* The caller frees pass->in. */
static rk_status init_row_pass(rk_context *ctx, const test_problem *problem, row_pass *pass) {
    rk_encoder_shape shape = problem->config.shape;
    *pass = (row_pass){problem, shape.width, 1 + 2 * shape.block_count,
                       .stride = RK_MAX(shape.width, shape.input_count)};
    RK_TRY(RK_NEW(pass->in, (2 * pass->layers + 3) * pass->stride + problem->count));
    pass->out = pass->in + pass->layers * pass->stride;
    pass->features = pass->out + pass->layers * pass->stride;
    pass->feature_gradient = pass->features + pass->stride;
    pass->inner_gradient = pass->feature_gradient + pass->stride;
    pass->gradient = pass->inner_gradient + pass->stride;
    return RK_OK;
}

static size_t get_fan_in(const row_pass *pass, size_t layer) {
    return layer ? pass->width : pass->problem->config.shape.input_count;
}

/* The head follows the last layer. */
static size_t get_layer_offset(const row_pass *pass, size_t layer) {
    return layer ? pass->width * (get_fan_in(pass, 0) + 1 + (layer - 1) * (pass->width + 1)) : 0;
}

static double *apply_relu_layer(const row_pass *pass, size_t layer, const double *in) {
    size_t count = get_fan_in(pass, layer);
    const float *weights = pass->problem->state->values + get_layer_offset(pass, layer);
    double *out = pass->out + layer * pass->stride;
    memcpy(pass->in + layer * pass->stride, in, count * sizeof *in);
    for (size_t unit = 0; unit < pass->width; unit++) {
        double sum = weights[pass->width * count + unit];
        for (size_t i = 0; i < count; i++)
            sum += weights[unit * count + i] * in[i];
        out[unit] = fmax(sum, 0);
    }
    return out;
}

/* Computes the features of `row`; with dropout, unless `batch` is nullptr. */
static void encode_row(const row_pass *pass, const rk_training_batch *batch, size_t row) {
    for (size_t i = 0; i < get_fan_in(pass, 0); i++)
        pass->features[i] = pass->problem->inputs[i * 2 * pass->problem->config.batch_size + row];
    memcpy(pass->features, apply_relu_layer(pass, 0, pass->features), pass->width * sizeof(double));
    for (size_t layer = 1; layer < pass->layers; layer += 2) {
        double *inner = apply_relu_layer(pass, layer, pass->features), rate = pass->problem->config.dropout;
        for (size_t i = 0; batch && i < pass->width; i++) {
            uint64_t key =
                rk_random_fork(rk_random_fork(batch->random, row / RK_SHARD_ROWS), layer / 2).state;
            bool is_kept =
                hash_index((uint32_t)(row % RK_SHARD_ROWS * pass->width + i), key) >= rate * 0x1p32;
            inner[i] *= is_kept / (1 - rate);
        }
        const double *outer = apply_relu_layer(pass, layer + 1, inner);
        for (size_t i = 0; i < pass->width; i++)
            pass->features[i] += outer[i];
    }
}

static double compute_logit(const row_pass *pass, size_t species) {
    double logit = 0;
    for (size_t i = 0; i < pass->width; i++)
        logit +=
            pass->problem->state->values[get_layer_offset(pass, pass->layers) + species * pass->width + i] *
            pass->features[i];
    return logit;
}

/* Adds the gradient of weight * -ln(p + 1e-5) for a presence, or weight * -ln(1 - p + 1e-5). */
static void add_term(const row_pass *pass, size_t species, bool is_present, double weight) {
    double p = 1 / (1 + exp(-compute_logit(pass, species)));
    double slope = weight * p * (1 - p) * (is_present ? -1 / (p + 1e-5) : 1 / (1 - p + 1e-5));
    for (size_t i = 0, offset = get_layer_offset(pass, pass->layers) + species * pass->width; i < pass->width;
         i++) {
        pass->gradient[offset + i] += slope * pass->features[i];
        pass->feature_gradient[i] += slope * pass->problem->state->values[offset + i];
    }
}

/* Adds to the layer's gradient, and to `in_gradient` unless that is nullptr. */
static void layer_backward(const row_pass *pass, size_t layer, const double *upstream, double gain,
                           double *in_gradient) {
    size_t count = get_fan_in(pass, layer), start = get_layer_offset(pass, layer);
    for (size_t unit = 0; unit < pass->width; unit++) {
        double slope = pass->out[layer * pass->stride + unit] > 0 ? gain * upstream[unit] : 0;
        pass->gradient[start + pass->width * count + unit] += slope;
        for (size_t i = 0; i < count; i++) {
            pass->gradient[start + unit * count + i] += slope * pass->in[layer * pass->stride + i];
            if (in_gradient)
                in_gradient[i] += slope * pass->problem->state->values[start + unit * count + i];
        }
    }
}

static void add_row(const row_pass *pass, const rk_training_batch *batch, size_t row, rk_random *random) {
    rk_trainer_config config = pass->problem->config;
    size_t record_species = batch->species[row % batch->record_count], count = config.species_count;
    bool is_record = row < batch->record_count;
    double weight = 1 / (double)batch->record_count;
    encode_row(pass, batch, row);
    memset(pass->feature_gradient, 0, pass->width * sizeof(double));
    for (size_t j = 0; config.loss == RK_LOSS_FULL && j < count; j++) {
        bool is_present = is_record && j == record_species;
        add_term(pass, j, is_present, weight / (double)count * (is_present ? config.positive_weight : 1));
    }
    if (config.loss != RK_LOSS_FULL)
        add_term(pass, record_species, is_record, weight);
    if (config.loss == RK_LOSS_SLDS)
        add_term(pass, (record_species + 1 + rk_random_below(random, count - 1)) % count, false, weight);
    for (size_t layer = pass->layers - 1; layer > 0; layer -= 2) {
        memset(pass->inner_gradient, 0, pass->width * sizeof(double));
        layer_backward(pass, layer, pass->feature_gradient, 1, pass->inner_gradient);
        layer_backward(pass, layer - 1, pass->inner_gradient, 1 / (1 - (double)config.dropout),
                       pass->feature_gradient);
    }
    layer_backward(pass, 0, pass->feature_gradient, 1, nullptr);
}

rk_status compute_reference_step(rk_context *ctx, const test_problem *problem, const rk_training_batch *batch,
                                 double learning_rate, rk_trainer_state *out) {
    row_pass pass;
    RK_TRY(init_row_pass(ctx, problem, &pass));
    size_t rows = rk_loss_count_rows(problem->config.loss, batch->record_count), count = problem->count;
    rk_random random = rk_random_fork(batch->random, rk_divide_up(rows, RK_SHARD_ROWS));
    for (size_t row = 0; row < rows; row++)
        add_row(&pass, batch, row, &random);
    out->step_count = problem->state->step_count + 1;
    double mean_correction = 1 - pow(0.9, (double)out->step_count),
           variance_correction = 1 - pow(0.999, (double)out->step_count);
    for (size_t i = 0; i < count; i++) {
        const float *before = problem->state->values + i;
        double mean = 0.9 * before[count] + 0.1 * pass.gradient[i];
        double variance = 0.999 * before[2 * count] + 0.001 * pass.gradient[i] * pass.gradient[i];
        out->values[i] = (float)(*before - learning_rate * mean / mean_correction /
                                               (sqrt(variance / variance_correction) + 1e-8));
        out->values[count + i] = (float)mean;
        out->values[2 * count + i] = (float)variance;
    }
    free(pass.in);
    return RK_OK;
}

rk_status compute_reference_logits(rk_context *ctx, const test_problem *problem, size_t rows, float *logits) {
    row_pass pass;
    RK_TRY(init_row_pass(ctx, problem, &pass));
    for (size_t row = 0; row < rows; row++) {
        encode_row(&pass, nullptr, row);
        for (size_t species = 0; species < problem->config.species_count; species++)
            logits[species * rows + row] = (float)compute_logit(&pass, species);
    }
    free(pass.in);
    return RK_OK;
}
