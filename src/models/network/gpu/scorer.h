/* A network's features and logits on a GPU, for a block of points. They are bit-identical to the CPU's, so a
 * threshold taken at a point includes that point on both. cuBLAS guarantees no summation order, and is not
 * used. */
#pragma once

#include "base/context.h"
#include "models/network/encoder.h"

typedef struct {
    const rk_encoder *encoders;
    const float *const *heads; /* each [species_count][width] */
    size_t network_count, species_count;
    size_t point_count, max_species_count; /* of a block */
} rk_gpu_scorer_config;

typedef struct rk_gpu_scorer rk_gpu_scorer;

/* Copies the networks. Later failures are reported to `ctx` too. Whatever the status, the caller frees *out.
 */
rk_status rk_gpu_scorer_new(rk_context *ctx, const rk_gpu_scorer_config *config, rk_gpu_scorer **out);
void rk_gpu_scorer_free(rk_gpu_scorer *scorer);
RK_DEFINE_CLEANUP(rk_gpu_scorer, rk_gpu_scorer_free);

/* These two may be called on all the threads of a parallel loop at once. `inputs` is [input][point]. */

/* Fills features[network][point][width]. */
rk_status rk_gpu_encode(rk_gpu_scorer *scorer, const float *inputs, float *features);
/* Fills logits[count][point]. The inputs are encoded only if they differ from the thread's previous inputs.
 */
rk_status rk_gpu_compute_logits(rk_gpu_scorer *scorer, const float *inputs, size_t network,
                                const size_t *species, size_t count, float *logits);
