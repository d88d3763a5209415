/* The encoder's forward and backward passes on a GPU. Unlike network/encoder.h, they process an entire batch
 * at once. */
#pragma once

#include "kernels/gpu/gpu.h"
#include "models/network/encoder.h"

/* All pointers, including those in the encoders, are device pointers. */
typedef struct {
    rk_gpu_queue *queue;
    size_t rows, shard_rows;
    rk_operand inputs;
    const uint64_t *dropout_keys; /* [block][shard] */
    float dropout;
    float *features;
    float *memory; /* rk_gpu_count_encoder_scratch_floats floats */
} rk_gpu_pass;

size_t rk_gpu_count_encoder_scratch_floats(rk_encoder_shape shape, size_t rows);
void rk_gpu_encoder_forward(const rk_encoder *encoder, const rk_gpu_pass *pass);
/* Overwrites `gradient`. Also clobbers feature_gradient[rows][width], and the features and memory of the
 * pass. */
void rk_gpu_encoder_backward(const rk_encoder *encoder, const rk_gpu_pass *pass, float *feature_gradient,
                             const rk_encoder *gradient);
