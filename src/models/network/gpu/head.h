/* The species head and the losses on a GPU: the counterpart of network/loss.h. */
#pragma once

#include "kernels/gpu/gpu.h"
#include "models/network/loss.h"

typedef struct {
    bool uses_split_tf32;   /* computes each product of the full loss as three TF32 products, for float32
                               accuracy */
    size_t max_tile_logits; /* the number of logits in memory at once */
} rk_gpu_tuning;

/* The head is padded with rows of zeros to a multiple of this, which suits cuBLAS's fastest kernels. */
constexpr size_t RK_GPU_SPECIES_MULTIPLE = 64;

/* Scratch on the GPU, which the queue owns. */
typedef struct {
    rk_gpu_queue *queue;
    bool uses_split_tf32;
    size_t tile_species;
    float *logits, *low_logits, *split_features, *split_head, *feature_halves, *head_halves;
} rk_gpu_head;

size_t rk_gpu_pad_species_count(size_t species_count);

/* Allocates scratch for batches with the loss and width of `max_batch`, and at most its record count. */
rk_gpu_head rk_gpu_head_new(rk_gpu_queue *queue, const rk_loss_batch *max_batch, rk_gpu_tuning tuning);

/* Fills the 2 * record_count pairs of ssdl or slds, on the host. `last_pair_by_species` is scratch that must
 * be all zero, and is zero again on return. */
void rk_gpu_list_pairs(const rk_loss_batch *batch, uint32_t *last_pair_by_species, rk_gpu_pair *pairs);

/* Computes the gradients of the features and the head. All pointers are device pointers, and the head's
 * gradient must start as zero. The full loss ignores `pairs`. */
void rk_gpu_head_backward(const rk_gpu_head *head, const rk_loss_batch *batch, const rk_gpu_pair *pairs);
