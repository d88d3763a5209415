/* A dense residual encoder: a linear layer and ReLU, then blocks of h + ReLU(W2 dropout(ReLU(W1 h + b1)) +
 * b2). */
#pragma once

#include "base/random.h"
#include "data/tensors.h"
#include "kernels/matrix.h"
#include "options/values.h"

typedef struct {
    size_t input_count, width, block_count;
} rk_encoder_shape;

/* Borrowed parameters, or their gradients. The weights of layer 0 are [width][input_count]. Each residual
 * block adds two layers of [width][width]. */
typedef struct {
    rk_encoder_shape shape;
    float *weights[1 + 2 * RK_MAX_RESIDUAL_BLOCKS], *biases[1 + 2 * RK_MAX_RESIDUAL_BLOCKS];
} rk_encoder;

/* The buffers and settings of one forward pass, and of the backward pass that follows it. */
typedef struct {
    size_t row_count;
    rk_operand inputs; /* [row_count][input_count] */
    float *features;   /* output, [row_count][width] */
    float *scratch;    /* rk_encoder_count_scratch_floats floats */
    bool is_training;  /* keep the activations in `scratch` for the backward pass */
    float dropout;     /* the probability of dropping a unit */
    rk_random random;  /* seeds the dropout masks */
} rk_encoder_pass;

size_t rk_encoder_count_parameters(rk_encoder_shape shape);
/* Returns an encoder that borrows `parameters`, an array of rk_encoder_count_parameters floats. */
rk_encoder rk_encoder_make_view(rk_encoder_shape shape, float *parameters);
/* Fills weights[count] uniformly between -1 / sqrt(fan_in) and 1 / sqrt(fan_in), as PyTorch does. */
void rk_initialize_weights(float *weights, size_t count, size_t fan_in, rk_random *random);
/* Applies rk_initialize_weights to all weights and biases. */
void rk_encoder_initialize(const rk_encoder *encoder, rk_random random);

size_t rk_encoder_count_scratch_floats(rk_encoder_shape shape, size_t row_count, bool is_training);
/* Fills pass->features. Unless pass->is_training, a row's features depend only on that row's inputs, bit for
 * bit. */
void rk_encoder_forward(const rk_encoder *encoder, const rk_encoder_pass *pass);
/* Overwrites `gradient` with the parameters' gradient, given feature_gradient[row_count][width]. It clobbers
 * `feature_gradient`, pass->features and pass->scratch. */
void rk_encoder_backward(const rk_encoder *encoder, const rk_encoder_pass *pass, float *feature_gradient,
                         const rk_encoder *gradient);
/* Fills out[row_count][input_count] with the inputs' gradient. Call rk_encoder_backward first. */
void rk_encoder_compute_input_gradient(const rk_encoder *encoder, const rk_encoder_pass *pass, float *out);

/* Adds copies of the parameters, named `prefix` followed by their names in the published SINR checkpoints. */
rk_status rk_encoder_store(rk_context *ctx, const rk_encoder *encoder, const char *prefix,
                           rk_tensors *tensors);
/* Points *out at those tensors, inferring the width and block count. Returns RK_ERROR_INPUT if one is missing
 * or has the wrong shape. */
rk_status rk_encoder_open(rk_context *ctx, const rk_tensors *tensors, const char *prefix, size_t input_count,
                          rk_encoder *out);
