/* What one GPU thread does in each kernel; kernel_arguments.h has the contracts. No thread reads what another
 * writes, so there are no barriers or atomic sums, and results do not vary from run to run. */
#pragma once

#include "kernels/gpu/kernel_arguments.h"
#include "kernels/gpu/scalar.cuh"

#include "kernels/arithmetic.h"

typedef struct {
    size_t row, column, columns;
} thread_index;

ARITHMETIC size_t get_flat_index(thread_index thread) {
    return thread.row * thread.columns + thread.column;
}

ARITHMETIC void run_activate(rk_gpu_activate args, thread_index thread) {
    uint32_t row = (uint32_t)thread.row;
    rk_dropout dropout = {args.dropout_keys ? args.dropout_keys[row / args.shard_rows] : 0, args.dropout};
    float value = compute_activation(args.values[get_flat_index(thread)] + args.bias[thread.column],
                                     (uint32_t)(row % args.shard_rows * thread.columns + thread.column),
                                     make_dropout_terms(dropout));
    args.values[get_flat_index(thread)] = value;
    if (args.skip)
        args.sum[get_flat_index(thread)] = args.skip[get_flat_index(thread)] + value;
}

/* Here and in the loss, a thread loads its whole group before it stores, so that the loads overlap. */
ARITHMETIC void run_activate_backward(rk_gpu_activate_backward args, thread_index thread) {
    float gradients[RK_GPU_BIAS_GROUP], sum = 0;
    size_t first = thread.row * RK_GPU_BIAS_GROUP;
    for (size_t i = 0; i < RK_GPU_BIAS_GROUP; i++) {
        size_t index = (first + i < args.row_count ? first + i : first) * thread.columns + thread.column;
        gradients[i] = compute_activation_gradient(args.upstream[index], args.values[index], args.gain);
    }
    for (size_t i = 0; i < RK_GPU_BIAS_GROUP; i++)
        if (first + i < args.row_count) {
            args.values[(first + i) * thread.columns + thread.column] = gradients[i];
            sum += gradients[i];
        }
    args.group_sums[get_flat_index(thread)] = sum;
}

ARITHMETIC void run_sum_biases(rk_gpu_sum_biases args, thread_index thread) {
    float sum = 0;
    for (size_t group = 0; group < args.groups; group++)
        sum += args.group_sums[(thread.row * args.groups + group) * thread.columns + thread.column];
    args.first_bias[thread.row * args.layer_stride + thread.column] = sum;
}

/* The nearest number with 10 bits of fraction. */
ARITHMETIC float round_to_tf32(float value) {
    return __uint_as_float((__float_as_uint(value) + 0x1000U) & 0xffffe000U);
}

ARITHMETIC void run_split(rk_gpu_split args, thread_index thread) {
    float value = args.values[get_flat_index(thread)], high = round_to_tf32(value);
    float *out = args.out + 3 * thread.row * thread.columns + thread.column;
    out[0] = args.is_low_first ? value - high : high;
    out[thread.columns] = args.is_low_first ? high : value - high;
    out[2 * thread.columns] = high;
}

ARITHMETIC void run_join(rk_gpu_join args, thread_index thread) {
    const float *first = args.halves + 2 * thread.row * thread.columns + thread.column;
    args.out[get_flat_index(thread)] = first[0] + first[thread.columns];
}

ARITHMETIC float logit_gradient(float logit, bool is_present, float weight) {
    return compute_absence_terms(is_present ? -logit : logit, is_present ? -weight : weight).gradient;
}

ARITHMETIC void run_full_loss(rk_gpu_full_loss args, thread_index thread) {
    float gradients[RK_GPU_GROUP];
    size_t first = thread.row * RK_GPU_GROUP, species = args.first_species + thread.column;
    for (size_t i = 0; i < RK_GPU_GROUP; i++)
        gradients[i] =
            args.logits[(first + i < args.row_count ? first + i : first) * thread.columns + thread.column];
    for (size_t i = 0; i < RK_GPU_GROUP; i++) {
        bool is_present = first + i < args.record_count && args.species[first + i] == species;
        gradients[i] = select_or_zero(
            species < args.species_count,
            logit_gradient(gradients[i], is_present, is_present ? args.presence_weight : args.weight));
    }
    for (size_t i = 0; i < RK_GPU_GROUP; i++)
        if (first + i < args.row_count) {
            size_t index = (first + i) * thread.columns + thread.column;
            float high = args.low ? round_to_tf32(gradients[i]) : gradients[i];
            args.logits[index] = high;
            if (args.low)
                args.low[index] = gradients[i] - high;
        }
}

ARITHMETIC void run_pair_loss(rk_gpu_pairs args, thread_index thread) {
    rk_gpu_pair pair = args.pairs[thread.column];
    float logit = 0;
    for (size_t i = 0; i < args.width; i++)
        logit += args.features[pair.row * args.width + i] * args.head[pair.species * args.width + i];
    args.logit_gradient[thread.column] =
        logit_gradient(logit, thread.column < args.record_count, 1 / (float)args.record_count);
}

ARITHMETIC void run_pair_features(rk_gpu_pairs args, thread_index thread) {
    float sum = 0;
    for (size_t p = thread.row; p < 2 * args.record_count; p += args.rows)
        sum += args.logit_gradient[p] * args.head[args.pairs[p].species * args.width + thread.column];
    args.feature_gradient[get_flat_index(thread)] = sum;
}

ARITHMETIC void run_pair_heads(rk_gpu_pairs args, thread_index thread) {
    if (!args.pairs[thread.row].starts_chain)
        return;
    float sum = 0;
    size_t p = thread.row;
    do {
        sum += args.logit_gradient[p] * args.features[args.pairs[p].row * args.width + thread.column];
        p = args.pairs[p].next;
    } while (p);
    args.head_gradient[args.pairs[thread.row].species * args.width + thread.column] = sum;
}

ARITHMETIC void run_adam(rk_gpu_adam args, thread_index thread) {
    size_t i = get_flat_index(thread);
    if (i >= args.count)
        return;
    float mean = args.mean[i], variance = args.variance[i];
    args.parameters[i] -= compute_adam_update(args.gradient[i], &mean, &variance, args.step);
    args.mean[i] = mean;
    args.variance[i] = variance;
    args.gradient[i] = 0;
}

ARITHMETIC void run_apply_layer(rk_gpu_apply_layer args, thread_index thread) {
    const float *weights[RK_GPU_GROUP];
    float sums[RK_GPU_GROUP] = {};
    size_t first = thread.row * RK_GPU_GROUP;
    for (size_t i = 0; i < RK_GPU_GROUP; i++) {
        size_t row = first + i < args.row_count ? first + i : first;
        weights[i] = args.weights + (args.row_indexes ? args.row_indexes[row] : row) * args.inner;
    }
    for (size_t k = 0; k < args.inner; k++) {
        float value = args.in[k * thread.columns + thread.column];
        for (size_t i = 0; i < RK_GPU_GROUP; i++)
            sums[i] = fmaf(weights[i][k], value, sums[i]);
    }
    const dropout_terms none = {0, 0, 1};
    for (size_t i = 0; i < RK_GPU_GROUP; i++)
        if (first + i < args.row_count) {
            size_t index = (first + i) * thread.columns + thread.column;
            float value = args.bias ? compute_activation(sums[i] + args.bias[first + i], 0, none) : sums[i];
            value = args.skip ? args.skip[index] + value : value;
            args.out[index] = value;
            if (args.transposed_out)
                args.transposed_out[thread.column * args.row_count + first + i] = value;
        }
}
