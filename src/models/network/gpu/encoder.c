#include "models/network/gpu/encoder.h"

#include "base/memory.h"

/* rk_gpu_pass.memory stores these arrays for each residual block, and then the partial sums of each
 * layer's bias gradient. */
enum { INPUT, INNER, OUTER, ACTIVATIONS_PER_BLOCK };

static size_t count_row_groups(size_t rows) {
    return rk_divide_up(rows, RK_GPU_BIAS_GROUP);
}

size_t rk_gpu_count_encoder_scratch_floats(rk_encoder_shape shape, size_t rows) {
    return (ACTIVATIONS_PER_BLOCK * shape.block_count * rows +
            (1 + 2 * shape.block_count) * count_row_groups(rows)) *
           shape.width;
}

/* For `block` == shape.block_count, returns pass->features, which is the output of the last block. */
static float *get_activations(rk_encoder_shape shape, const rk_gpu_pass *pass, size_t block, size_t array) {
    return block == shape.block_count
               ? pass->features
               : pass->memory + (ACTIVATIONS_PER_BLOCK * block + array) * pass->rows * shape.width;
}

static float *get_group_sums(rk_encoder_shape shape, const rk_gpu_pass *pass, size_t layer) {
    return pass->memory +
           (ACTIVATIONS_PER_BLOCK * shape.block_count * pass->rows + layer * count_row_groups(pass->rows)) *
               shape.width;
}

static void layer_forward(const rk_encoder *encoder, const rk_gpu_pass *pass, size_t layer, rk_operand in,
                          rk_gpu_activate activate) {
    size_t width = encoder->shape.width, inputs = layer ? width : encoder->shape.input_count;
    rk_gpu.multiply(pass->queue, (rk_gpu_product){.rows = pass->rows,
                                                  .columns = width,
                                                  .inner = inputs,
                                                  .a = in,
                                                  .b = rk_operand_transposed(encoder->weights[layer], inputs),
                                                  .out = activate.values,
                                                  .out_stride = width});
    activate.bias = encoder->biases[layer];
    activate.shard_rows = (uint32_t)pass->shard_rows;
    rk_gpu.activate(pass->queue, pass->rows, width, activate);
}

void rk_gpu_encoder_forward(const rk_encoder *encoder, const rk_gpu_pass *pass) {
    rk_encoder_shape shape = encoder->shape;
    size_t shards = rk_divide_up(pass->rows, pass->shard_rows);
    layer_forward(encoder, pass, 0, pass->inputs,
                  (rk_gpu_activate){.values = get_activations(shape, pass, 0, INPUT)});
    for (size_t block = 0; block < shape.block_count; block++) {
        float *input = get_activations(shape, pass, block, INPUT),
              *inner = get_activations(shape, pass, block, INNER);
        layer_forward(encoder, pass, 1 + 2 * block, rk_operand_plain(input, shape.width),
                      (rk_gpu_activate){.values = inner,
                                        .dropout_keys = pass->dropout_keys + block * shards,
                                        .dropout = pass->dropout});
        layer_forward(encoder, pass, 2 + 2 * block, rk_operand_plain(inner, shape.width),
                      (rk_gpu_activate){.values = get_activations(shape, pass, block, OUTER),
                                        .skip = input,
                                        .sum = get_activations(shape, pass, block + 1, INPUT)});
    }
}

/* Fills the gradient of the layer's weights, and replaces `out` by the gradient before the activation. */
static void layer_backward(const rk_encoder *gradient, const rk_gpu_pass *pass, size_t layer, rk_operand in,
                           const float *upstream, float gain, float *out) {
    size_t width = gradient->shape.width, inputs = layer ? width : gradient->shape.input_count;
    rk_gpu.activate_backward(
        pass->queue, count_row_groups(pass->rows), width,
        (rk_gpu_activate_backward){.row_count = pass->rows,
                                   .upstream = upstream,
                                   .gain = gain,
                                   .values = out,
                                   .group_sums = get_group_sums(gradient->shape, pass, layer)});
    rk_gpu.multiply(pass->queue, (rk_gpu_product){.rows = width,
                                                  .columns = inputs,
                                                  .inner = pass->rows,
                                                  .a = rk_operand_transposed(out, width),
                                                  .b = in,
                                                  .out = gradient->weights[layer],
                                                  .out_stride = inputs});
}

static void backpropagate_to_input(const rk_encoder *encoder, const rk_gpu_pass *pass, size_t layer,
                                   const float *gradient, rk_product_mode mode, float *out) {
    size_t width = encoder->shape.width;
    rk_gpu.multiply(pass->queue, (rk_gpu_product){.rows = pass->rows,
                                                  .columns = width,
                                                  .inner = width,
                                                  .a = rk_operand_plain(gradient, width),
                                                  .b = rk_operand_plain(encoder->weights[layer], width),
                                                  .mode = mode,
                                                  .out = out,
                                                  .out_stride = width});
}

void rk_gpu_encoder_backward(const rk_encoder *encoder, const rk_gpu_pass *pass, float *feature_gradient,
                             const rk_encoder *gradient) {
    rk_encoder_shape shape = encoder->shape;
    float *inner_gradient = pass->features;
    for (size_t block = shape.block_count; block-- > 0;) {
        float *inner = get_activations(shape, pass, block, INNER),
              *outer = get_activations(shape, pass, block, OUTER);
        size_t first = 1 + 2 * block, second = first + 1;
        layer_backward(gradient, pass, second, rk_operand_plain(inner, shape.width), feature_gradient, 1,
                       outer);
        backpropagate_to_input(encoder, pass, second, outer, RK_OVERWRITE, inner_gradient);
        layer_backward(gradient, pass, first,
                       rk_operand_plain(get_activations(shape, pass, block, INPUT), shape.width),
                       inner_gradient, 1 / (1 - pass->dropout), inner);
        backpropagate_to_input(encoder, pass, first, inner, RK_ACCUMULATE, feature_gradient);
    }
    layer_backward(gradient, pass, 0, pass->inputs, feature_gradient, 1,
                   get_activations(shape, pass, 0, INPUT));
    rk_gpu.sum_biases(pass->queue, 1 + 2 * shape.block_count, shape.width,
                      (rk_gpu_sum_biases){.group_sums = get_group_sums(shape, pass, 0),
                                          .groups = count_row_groups(pass->rows),
                                          .layer_stride = shape.width * (shape.width + 1),
                                          .first_bias = gradient->biases[0]});
}
