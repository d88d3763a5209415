#include "thresholds/cell_pool.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"

#include <string.h>

rk_status rk_cell_pool_sample_globe(rk_context *ctx, rk_random random, size_t count, rk_cell_pool *pool) {
    size_t id_limit = rk_get_cell_id_limit(pool->resolution);
    RK_AUTO_FREE uint64_t *sampled_bits = nullptr;
    count = RK_MIN(count, rk_get_cell_count(pool->resolution));
    RK_TRY(RK_NEW(pool->cells, count));
    RK_TRY(RK_NEW(sampled_bits, rk_divide_up(id_limit, 64)));
    while (pool->count < count) {
        rk_cell cell = (rk_cell)rk_random_below(&random, id_limit);
        if (!(sampled_bits[cell / 64] >> cell % 64 & 1) && rk_cell_is_valid(cell, pool->resolution))
            pool->cells[pool->count++] = cell;
        sampled_bits[cell / 64] |= (uint64_t)1 << cell % 64;
    }
    return rk_cell_pool_build_lookup(ctx, pool);
}

rk_status rk_cell_pool_build_lookup(rk_context *ctx, rk_cell_pool *pool) {
    RK_TRY(RK_NEW(pool->lookup_table, pool->count));
    for (size_t i = 0; i < pool->count; i++)
        pool->lookup_table[i] = (uint64_t)pool->cells[i] << 32 | i;
    return rk_sort_by_high_half(ctx, pool->lookup_table, pool->count);
}

size_t rk_cell_pool_find(const rk_cell_pool *pool, rk_cell cell) {
    /* A branchless binary search. */
    const uint64_t *entry = pool->lookup_table;
    for (size_t span = pool->count; span > 1; span -= span / 2)
        entry += entry[span / 2] >> 32 <= cell ? span / 2 : 0;
    return pool->count && *entry >> 32 == cell ? (uint32_t)*entry : pool->count;
}

void rk_cell_pool_free(rk_cell_pool *pool) {
    free(pool->cells);
    free(pool->lookup_table);
}

typedef struct {
    const rk_cell_pool *pool;
    rk_scorer *scorer;
    const rk_pool_selection *selections;
    size_t word_count;
    const uint64_t
        *selection_bits; /* [block][word_count]: a bit for each selection with cells in the block */
} scoring_job;

/* Iterates over the selections that have cells in one block of the pool. */
typedef struct {
    const rk_pool_selection *selections;
    size_t first_cell, cell_count;
    const uint64_t *words; /* the block's selection_bits */
    size_t word_count, word_index;
    uint64_t remaining_bits; /* of words[word_index] */
} block_iterator;

/* Advances to the next word with a remaining bit. Returns false if there is none. */
static bool seek_next_selection(block_iterator *iterator) {
    while (!iterator->remaining_bits && iterator->word_index + 1 < iterator->word_count)
        iterator->remaining_bits = iterator->words[++iterator->word_index];
    return iterator->remaining_bits;
}

static bool get_next_species(void *user, rk_species_request *out) {
    block_iterator *iterator = user;
    if (!seek_next_selection(iterator))
        return false;
    out->tag = 64 * iterator->word_index + (size_t)__builtin_ctzll(iterator->remaining_bits);
    out->species = iterator->selections[out->tag].species;
    iterator->remaining_bits &= iterator->remaining_bits - 1;
    return true;
}

static rk_status copy_selected_scores(rk_context *, void *user, const rk_species_request *request,
                                      const float *scores) {
    const block_iterator *block = user;
    const rk_pool_selection *selection = &block->selections[request->tag];
    if (!selection->cell_indexes) {
        memcpy(selection->scores + block->first_cell, scores,
               RK_MIN(block->cell_count, selection->count - block->first_cell) * sizeof *scores);
        return RK_OK;
    }
    size_t i = 0;
    RK_BISECT(i, 0, selection->count, selection->cell_indexes[i] < block->first_cell);
    for (; i < selection->count && selection->cell_indexes[i] < block->first_cell + block->cell_count; i++)
        selection->scores[i] = scores[selection->cell_indexes[i] - block->first_cell];
    return RK_OK;
}

static rk_status score_block(rk_context *ctx, void *data, size_t block, size_t thread) {
    const scoring_job *job = data;
    size_t first_cell = block * RK_BLOCK_POINTS;
    const uint64_t *words = job->selection_bits + block * job->word_count;
    block_iterator iterator = {.selections = job->selections,
                               .first_cell = first_cell,
                               .cell_count = RK_MIN(RK_BLOCK_POINTS, job->pool->count - first_cell),
                               .words = words,
                               .word_count = job->word_count,
                               .remaining_bits = words[0]};
    if (!seek_next_selection(&iterator))
        return RK_OK;
    rk_point centers[RK_BLOCK_POINTS];
    for (size_t i = 0; i < iterator.cell_count; i++)
        centers[i] = rk_cell_get_center(job->pool->cells[first_cell + i], job->pool->resolution);
    return rk_scorer_score_block(ctx, job->scorer, thread,
                                 &(rk_block_request){.points = centers,
                                                     .point_count = iterator.cell_count,
                                                     .user = &iterator,
                                                     .next_species = get_next_species,
                                                     .consume = copy_selected_scores});
}

rk_status rk_cell_pool_score_selections(rk_context *ctx, const rk_cell_pool *pool, rk_scorer *scorer,
                                        const rk_pool_selection *selections, size_t selection_count) {
    size_t block_count = rk_divide_up(pool->count, RK_BLOCK_POINTS), word_count = selection_count / 64 + 1;
    RK_AUTO_FREE uint64_t *selection_bits = nullptr;
    RK_TRY(RK_NEW(selection_bits, block_count * word_count));
    for (size_t s = 0; s < selection_count; s++) {
        const uint32_t *cell_indexes = selections[s].cell_indexes;
        for (size_t i = 0; i < selections[s].count; i += cell_indexes ? 1 : RK_BLOCK_POINTS) {
            size_t block = (cell_indexes ? cell_indexes[i] : i) / RK_BLOCK_POINTS;
            selection_bits[block * word_count + s / 64] |= (uint64_t)1 << s % 64;
        }
    }
    scoring_job job = {.pool = pool,
                       .scorer = scorer,
                       .selections = selections,
                       .word_count = word_count,
                       .selection_bits = selection_bits};
    return rk_parallel_for(ctx, nullptr, block_count, score_block, &job);
}
