/* A batch of sites that is scored in parallel, for inputs that are too long to hold in memory. Block i
 * consists of the RK_BLOCK_POINTS sites from i * RK_BLOCK_POINTS, or fewer at the end. */
#pragma once

#include "ranges/masked_scorer.h"

/* Zero-initialize it. The caller refills `sites` before each rk_score_batch_compute. */
typedef struct {
    const rk_masked_scorer *scorer; /* borrowed */
    size_t capacity;                /* the maximum number of sites */
    rk_sites sites;
    float *scores; /* [block][band][site in the block] */
} rk_score_batch;

/* Sizes the batch to the memory budget. `predictor_count` is the number of values that each site has, or 0 if
 * sites are scored at their coordinates. The caller frees `out`, even on failure. */
rk_status rk_score_batch_init(rk_context *ctx, const rk_masked_scorer *scorer, size_t predictor_count,
                              rk_score_batch *out);
/* Scores every band at every site. */
rk_status rk_score_batch_compute(rk_context *ctx, rk_score_batch *batch);
void rk_score_batch_free(rk_score_batch *batch);

static inline size_t rk_score_batch_count_blocks(const rk_score_batch *batch) {
    return rk_divide_up(batch->sites.count, RK_BLOCK_POINTS);
}

/* Returns the number of sites in `block`. */
static inline size_t rk_score_batch_get_block_size(const rk_score_batch *batch, size_t block) {
    return RK_MIN(RK_BLOCK_POINTS, batch->sites.count - block * RK_BLOCK_POINTS);
}

/* Returns the scores of `block`, as [band][site in the block]. */
static inline float *rk_score_batch_get_block_scores(const rk_score_batch *batch, size_t block) {
    return batch->scores + block * RK_BLOCK_POINTS * batch->scorer->selection->count;
}
