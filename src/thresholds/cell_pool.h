/* A list of distinct H3 cells, on subsets of which many species are scored. */
#pragma once

#include "base/random.h"
#include "models/scorer.h"

/* Zero-initialize it, apart from `resolution`. */
typedef struct {
    int resolution;
    rk_cell *cells;
    size_t count;
    uint64_t *lookup_table; /* sorted; each entry is cell << 32 | index */
} rk_cell_pool;

/* Fills an empty pool with `count` distinct random cells of the globe, or all cells if there are fewer. With
 * the same `random`, a smaller sample is a prefix of a larger one. */
rk_status rk_cell_pool_sample_globe(rk_context *ctx, rk_random random, size_t count, rk_cell_pool *pool);
/* Builds lookup_table from `cells`. */
rk_status rk_cell_pool_build_lookup(rk_context *ctx, rk_cell_pool *pool);
/* Returns the index of `cell`, or pool->count if it is absent. It needs lookup_table. */
size_t rk_cell_pool_find(const rk_cell_pool *pool, rk_cell cell);
void rk_cell_pool_free(rk_cell_pool *pool);

/* The cells of a pool at which one species is scored. */
typedef struct {
    size_t species, count;
    const uint32_t *cell_indexes; /* ascending; nullptr selects the first `count` cells */
    float *scores;                /* output: [count] */
} rk_pool_selection;

/* Fills the scores of every selection, in a parallel loop. Each block of cells is prepared once. */
rk_status rk_cell_pool_score_selections(rk_context *ctx, const rk_cell_pool *pool, rk_scorer *scorer,
                                        const rk_pool_selection *selections, size_t selection_count);
