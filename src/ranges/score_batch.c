#include "ranges/score_batch.h"

#include "base/parallel.h"

constexpr size_t MAX_BLOCK_COUNT = 64;

rk_status rk_score_batch_init(rk_context *ctx, const rk_masked_scorer *scorer, size_t predictor_count,
                              rk_score_batch *out) {
    size_t band_count = scorer->selection->count, block_bytes = RK_BLOCK_POINTS * band_count * sizeof(float);
    size_t block_count = RK_CLAMP(rk_get_memory_budget(ctx) / 8 / block_bytes, 1, MAX_BLOCK_COUNT);
    *out = (rk_score_batch){.scorer = scorer,
                            .capacity = RK_BLOCK_POINTS * block_count,
                            .sites = {.predictor_count = predictor_count}};
    return RK_NEW(out->scores, out->capacity * band_count);
}

static rk_status score_block(rk_context *ctx, void *job, size_t block, size_t thread) {
    const rk_score_batch *batch = job;
    size_t first_site = block * RK_BLOCK_POINTS;
    rk_sites sites = {.predictor_count = batch->sites.predictor_count,
                      .count = rk_score_batch_get_block_size(batch, block),
                      .points = batch->sites.points + first_site,
                      .values = rk_sites_get_values(&batch->sites, first_site)};
    return rk_masked_scorer_score_sites(ctx, batch->scorer, &sites, 0, batch->scorer->selection->count,
                                        rk_score_batch_get_block_scores(batch, block), thread);
}

rk_status rk_score_batch_compute(rk_context *ctx, rk_score_batch *batch) {
    return rk_parallel_for(ctx, nullptr, rk_score_batch_count_blocks(batch), score_block, batch);
}

void rk_score_batch_free(rk_score_batch *batch) {
    rk_sites_free(&batch->sites);
    free(batch->scores);
}
