/* SINR's output layer (the species heads) and its three losses, with their gradients. */
#pragma once

#include "base/parallel.h"
#include "base/random.h"

/* The "assume negative" losses of Cole et al. (2023). The negatives of a record are: for SSDL, the same
 * species at a random point; for SLDS, a random other species at the same point; and for FULL, all other
 * species at that point and all species at a random point. */
typedef enum { RK_LOSS_FULL, RK_LOSS_SSDL, RK_LOSS_SLDS } rk_loss_kind;

/* A batch's encoded rows: the records and then, unless `kind` is RK_LOSS_SLDS, as many random points. */
typedef struct {
    rk_loss_kind kind;
    float positive_weight;
    size_t record_count, species_count, width;
    rk_span local_species;   /* the species whose loss terms this rank computes */
    const uint32_t *species; /* [record_count] */
    const float *features;   /* [rows][width] */
    const float *head;       /* [species_count][width] */
    float *feature_gradient; /* [rows][width]; overwritten */
    float *head_gradient;    /* like `head`; accumulated */
    float *scratch;          /* rk_loss_count_scratch_floats floats for each thread */
    rk_random random;
} rk_loss_batch;

size_t rk_loss_count_scratch_floats(size_t width);

static inline size_t rk_loss_count_rows(rk_loss_kind kind, size_t record_count) {
    return kind == RK_LOSS_SLDS ? record_count : 2 * record_count;
}

/* Computes the gradients of `batch`, and its loss in *loss. `loss` may be nullptr, which is faster. */
rk_status rk_loss_backward(rk_context *ctx, const rk_loss_batch *batch, double *loss);
