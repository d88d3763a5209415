/* The GPU's kernels and their arguments. Each runs once for every row and column of its launch, in any order.
 * Matrices are row-major, with as many columns as the launch unless they say otherwise. */
#pragma once

#include "kernels/kernels.h"

#define RK_GPU_KERNELS(X)                                                                                    \
    X(activate)                                                                                              \
    X(activate_backward)                                                                                     \
    X(sum_biases)                                                                                            \
    X(split)                                                                                                 \
    X(join)                                                                                                  \
    X(full_loss)                                                                                             \
    X(pair_loss)                                                                                             \
    X(pair_features)                                                                                         \
    X(pair_heads)                                                                                            \
    X(adam)                                                                                                  \
    X(apply_layer)

/* Where a kernel has a `row_count`, each row of its launch processes a group of this many matrix rows. */
constexpr size_t RK_GPU_BIAS_GROUP = 16;
constexpr size_t RK_GPU_GROUP = 4;

/* values = dropout(relu(values + bias)); and, if there is a `skip`, sum = skip + values. */
typedef struct {
    float *values;
    const float *bias;
    const uint64_t *dropout_keys; /* one for each shard of rows, or nullptr */
    uint32_t shard_rows;
    float dropout;
    const float *skip;
    float *sum;
} rk_gpu_activate;

/* Replaces the activations by the gradient before them, and gives each group's column sums. */
typedef struct {
    size_t row_count;
    const float *upstream;
    float gain;
    float *values, *group_sums;
} rk_gpu_activate_backward;

/* A row is a layer: adds up group_sums[layer][group] into first_bias[layer * layer_stride]. */
typedef struct {
    const float *group_sums;
    size_t groups, layer_stride;
    float *first_bias;
} rk_gpu_sum_biases;

/* Splits each value into a high part that TF32 holds exactly, and the rest. A row of `out` is three times as
 * long: low, high, high if `is_low_first`, and else high, low, high. */
typedef struct {
    const float *values;
    bool is_low_first;
    float *out;
} rk_gpu_split;

/* Adds the two halves of each row. */
typedef struct {
    const float *halves;
    float *out;
} rk_gpu_join;

/* Replaces a tile of logits by the full loss's gradient: or by its high part, if there is a `low`. Columns
 * past the last species get zero. */
typedef struct {
    size_t row_count, record_count, first_species, species_count;
    const uint32_t *species; /* [records] */
    float weight, presence_weight;
    float *logits, *low;
} rk_gpu_full_loss;

/* A logit of ssdl or slds. The pairs of one species form a chain, so that one thread sums them in order. */
typedef struct {
    uint32_t row, species, starts_chain, next; /* `next` is 0 at the end */
} rk_gpu_pair;

/* There are twice as many pairs as records, the presences first. Pair p is of row p modulo `rows`. */
typedef struct {
    size_t record_count, rows, width;
    const rk_gpu_pair *pairs;
    const float *features, *head;
    float *logit_gradient, *feature_gradient, *head_gradient;
} rk_gpu_pairs;

typedef rk_gpu_pairs rk_gpu_pair_loss;     /* a column is a pair */
typedef rk_gpu_pairs rk_gpu_pair_features; /* a row is a row */
typedef rk_gpu_pairs rk_gpu_pair_heads;    /* a row is a pair; only its species' gradient is written */

/* The CPU's adam kernel, on the first `count` values. */
typedef struct {
    size_t count;
    float *parameters, *gradient, *mean, *variance;
    rk_adam_step step;
} rk_gpu_adam;

/* A column is a point: out[row_count][point] = skip + relu(weights * in[inner][point] + bias). Without a bias
 * it is just the product. It rounds as multiply_sparse does, so as to give the CPU's scores to the bit.
 */
typedef struct {
    size_t row_count, inner;
    const float *weights;
    const uint32_t *row_indexes; /* the rows of `weights` to use, or nullptr for the first row_count */
    const float *in, *bias, *skip;
    float *out;
    float *transposed_out; /* receives the transpose of `out`, unless it is nullptr */
} rk_gpu_apply_layer;
