#include "models/network/encoder.h"

#include "kernels/kernels.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

constexpr size_t NAME_SIZE = 96;
/* Skipping zeros does not speed up products that are narrower than this. */
constexpr size_t MIN_SPARSE_WIDTH = 128;
static const rk_dropout NO_DROPOUT = {};

static size_t count_layers(rk_encoder_shape shape) {
    return 1 + 2 * shape.block_count;
}

static size_t get_fan_in(rk_encoder_shape shape, size_t layer) {
    return layer ? shape.width : shape.input_count;
}

size_t rk_encoder_count_parameters(rk_encoder_shape shape) {
    return shape.width * (shape.input_count + 1 + 2 * shape.block_count * (shape.width + 1));
}

rk_encoder rk_encoder_make_view(rk_encoder_shape shape, float *parameters) {
    rk_encoder encoder = {.shape = shape};
    for (size_t layer = 0; layer < count_layers(shape); layer++) {
        encoder.weights[layer] = parameters;
        encoder.biases[layer] = parameters + shape.width * get_fan_in(shape, layer);
        parameters = encoder.biases[layer] + shape.width;
    }
    return encoder;
}

void rk_initialize_weights(float *weights, size_t count, size_t fan_in, rk_random *random) {
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)(rk_random_between(random, -1, 1) / sqrt((double)fan_in));
}

void rk_encoder_initialize(const rk_encoder *encoder, rk_random random) {
    for (size_t layer = 0; layer < count_layers(encoder->shape); layer++) {
        size_t width = encoder->shape.width, input_count = get_fan_in(encoder->shape, layer);
        rk_initialize_weights(encoder->weights[layer], width * input_count, input_count, &random);
        rk_initialize_weights(encoder->biases[layer], width, input_count, &random);
    }
}

size_t rk_encoder_count_scratch_floats(rk_encoder_shape shape, size_t row_count, bool is_training) {
    return row_count * shape.width * (is_training ? 3 * shape.block_count : 2);
}

/* A residual block's input and the outputs of its two layers, each [row_count][width]. */
typedef struct {
    float *input, *inner, *outer;
} block_activations;

/* Returns the buffers of residual block number `block`. The `input` of block number shape.block_count is
 * pass->features. Unless training, all blocks share the same buffers. */
static block_activations get_activations(rk_encoder_shape shape, const rk_encoder_pass *pass, size_t block) {
    size_t size = pass->row_count * shape.width;
    if (!pass->is_training || block == shape.block_count)
        return (block_activations){pass->features, pass->scratch,
                                   shape.block_count ? pass->scratch + size : nullptr};
    float *first = pass->scratch + 3 * block * size;
    return (block_activations){first, first + size, first + 2 * size};
}

/* Returns the fastest product for a left operand that ReLU or dropout has made sparse. */
static rk_product *select_sparse_product(size_t column_count) {
    return column_count >= MIN_SPARSE_WIDTH ? rk_get_kernels()->multiply_sparse : rk_multiply;
}

/* Sets `out` to dropout(ReLU(W input + b)) for layer number `layer`. */
static void forward_layer(const rk_encoder *encoder, size_t layer, const rk_encoder_pass *pass,
                          rk_operand input, rk_dropout dropout, float *out) {
    size_t width = encoder->shape.width, input_count = get_fan_in(encoder->shape, layer);
    /* A block's first layer reads a sum of ReLUs, which has few zeros, unless the block is the first. */
    rk_product *training_product =
        layer == 1 || layer % 2 == 0 ? select_sparse_product(input_count) : rk_multiply;
    rk_product *multiply = pass->is_training ? training_product : rk_get_kernels()->multiply_sparse;
    multiply(pass->row_count, width, input_count, input,
             rk_operand_transposed(encoder->weights[layer], input_count), RK_OVERWRITE, out);
    rk_get_kernels()->activate(out, encoder->biases[layer], pass->row_count, width, dropout);
}

/* Fills the layer's weights and biases in `gradient`. `out` holds the layer's output, and is replaced with
 * the gradient of its pre-activation. `upstream` is the gradient of that output. */
static void backward_layer(const rk_encoder *gradient, size_t layer, size_t row_count, rk_operand input,
                           const float *upstream, float dropout_scale, float *out) {
    size_t width = gradient->shape.width, input_count = get_fan_in(gradient->shape, layer);
    memset(gradient->biases[layer], 0, width * sizeof(float));
    rk_get_kernels()->activate_backward(upstream, out, dropout_scale, row_count, width, out,
                                        gradient->biases[layer]);
    float *weights = gradient->weights[layer];
    if (layer > 0 && layer % 2 == 0) {
        /* Dropout makes the input the sparser operand, so it goes on the left. */
        select_sparse_product(width)(width, width, row_count, rk_operand_transposed(input.values, width),
                                     rk_operand_plain(out, width), RK_OVERWRITE, weights);
        rk_transpose_square(width, weights);
    } else {
        select_sparse_product(input_count)(width, input_count, row_count, rk_operand_transposed(out, width),
                                           input, RK_OVERWRITE, weights);
    }
}

void rk_encoder_forward(const rk_encoder *encoder, const rk_encoder_pass *pass) {
    rk_encoder_shape shape = encoder->shape;
    forward_layer(encoder, 0, pass, pass->inputs, NO_DROPOUT, get_activations(shape, pass, 0).input);
    for (size_t block = 0; block < shape.block_count; block++) {
        block_activations activations = get_activations(shape, pass, block);
        rk_dropout dropout = {rk_random_fork(pass->random, block).state, pass->dropout};
        forward_layer(encoder, 1 + 2 * block, pass, rk_operand_plain(activations.input, shape.width), dropout,
                      activations.inner);
        forward_layer(encoder, 2 + 2 * block, pass, rk_operand_plain(activations.inner, shape.width),
                      NO_DROPOUT, activations.outer);
        rk_get_kernels()->add(activations.input, activations.outer, pass->row_count * shape.width,
                              get_activations(shape, pass, block + 1).input);
    }
}

void rk_encoder_backward(const rk_encoder *encoder, const rk_encoder_pass *pass, float *feature_gradient,
                         const rk_encoder *gradient) {
    size_t row_count = pass->row_count, width = encoder->shape.width;
    float *inner_gradient = pass->features;
    for (size_t block = encoder->shape.block_count; block-- > 0;) {
        block_activations activations = get_activations(encoder->shape, pass, block);
        size_t first_layer = 1 + 2 * block, second_layer = first_layer + 1;
        backward_layer(gradient, second_layer, row_count, rk_operand_plain(activations.inner, width),
                       feature_gradient, 1, activations.outer);
        select_sparse_product(width)(row_count, width, width, rk_operand_plain(activations.outer, width),
                                     rk_operand_plain(encoder->weights[second_layer], width), RK_OVERWRITE,
                                     inner_gradient);
        backward_layer(gradient, first_layer, row_count, rk_operand_plain(activations.input, width),
                       inner_gradient, 1 / (1 - pass->dropout), activations.inner);
        select_sparse_product(width)(row_count, width, width, rk_operand_plain(activations.inner, width),
                                     rk_operand_plain(encoder->weights[first_layer], width), RK_ACCUMULATE,
                                     feature_gradient);
    }
    backward_layer(gradient, 0, row_count, pass->inputs, feature_gradient, 1,
                   get_activations(encoder->shape, pass, 0).input);
}

void rk_encoder_compute_input_gradient(const rk_encoder *encoder, const rk_encoder_pass *pass, float *out) {
    rk_encoder_shape shape = encoder->shape;
    rk_multiply(pass->row_count, shape.input_count, shape.width,
                rk_operand_plain(get_activations(shape, pass, 0).input, shape.width),
                rk_operand_plain(encoder->weights[0], shape.input_count), RK_OVERWRITE, out);
}

static const char *format_tensor_name(char name[NAME_SIZE], const char *prefix, size_t layer,
                                      const char *suffix) {
    if (layer == 0)
        snprintf(name, NAME_SIZE, "%sfeats.0.%s", prefix, suffix);
    else
        snprintf(name, NAME_SIZE, "%sfeats.%zu.w%zu.%s", prefix, (layer + 3) / 2, 2 - layer % 2, suffix);
    return name;
}

rk_status rk_encoder_store(rk_context *ctx, const rk_encoder *encoder, const char *prefix,
                           rk_tensors *tensors) {
    char name[NAME_SIZE];
    rk_encoder_shape shape = encoder->shape;
    for (size_t layer = 0; layer < count_layers(shape); layer++) {
        RK_TRY(rk_tensors_add_copy(ctx, tensors, format_tensor_name(name, prefix, layer, "weight"),
                                   RK_FLOAT32, shape.width, get_fan_in(shape, layer),
                                   encoder->weights[layer]));
        RK_TRY(rk_tensors_add_copy(ctx, tensors, format_tensor_name(name, prefix, layer, "bias"), RK_FLOAT32,
                                   1, shape.width, encoder->biases[layer]));
    }
    return RK_OK;
}

rk_status rk_encoder_open(rk_context *ctx, const rk_tensors *tensors, const char *prefix, size_t input_count,
                          rk_encoder *out) {
    char name[NAME_SIZE];
    const rk_tensor *first_weights = rk_tensors_find(tensors, format_tensor_name(name, prefix, 0, "weight"));
    if (!first_weights || first_weights->row_count == 0 || first_weights->row_count > RK_MAX_NETWORK_WIDTH ||
        input_count == 0)
        return rk_fail_invalid_tensor(ctx, name);
    rk_encoder_shape shape = {input_count, first_weights->row_count, 0};
    while (shape.block_count < RK_MAX_RESIDUAL_BLOCKS &&
           rk_tensors_find(tensors, format_tensor_name(name, prefix, count_layers(shape), "weight")))
        shape.block_count++;
    out->shape = shape;
    for (size_t layer = 0; layer < count_layers(shape); layer++) {
        RK_TRY(rk_tensors_get_values(ctx, tensors, format_tensor_name(name, prefix, layer, "weight"),
                                     RK_FLOAT32, shape.width, get_fan_in(shape, layer),
                                     &out->weights[layer]));
        RK_TRY(rk_tensors_get_values(ctx, tensors, format_tensor_name(name, prefix, layer, "bias"),
                                     RK_FLOAT32, 1, shape.width, &out->biases[layer]));
    }
    return RK_OK;
}
