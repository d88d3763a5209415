#include "evaluation/record_folds.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "models/footprints.h"

#include <string.h>

/* A species' blocks are the coarsest cells of which it occupies at least this many. */
constexpr size_t MIN_BLOCK_COUNT = 3 * RK_RECORD_FOLD_COUNT;

typedef struct {
    const rk_records *records;
    size_t seed;
    uint8_t *folds;
    uint32_t *block_divisors;
} fold_job;

static rk_status assign_species_folds(rk_context *ctx, void *data, size_t species, size_t) {
    const fold_job *job = data;
    size_t first = job->records->offsets[species], record_count = rk_records_get_count(job->records, species),
           block_count = 0;
    /* A cell divided by 7 is its parent, so the first iteration below tries resolution 0. */
    rk_cell divisor = rk_get_cell_id_limit(RK_FOOTPRINT_RESOLUTION) / rk_get_cell_id_limit(0) * 7;
    RK_AUTO_FREE rk_cell *cells = nullptr;
    RK_AUTO_FREE rk_cell *blocks = nullptr;
    RK_TRY(RK_NEW(cells, record_count));
    RK_TRY(RK_NEW(blocks, record_count));
    for (size_t i = 0; i < record_count; i++)
        cells[i] = rk_cell_from_point(job->records->points[first + i], RK_FOOTPRINT_RESOLUTION);
    while (divisor > 1 && block_count < MIN_BLOCK_COUNT) {
        divisor /= 7;
        for (size_t i = 0; i < record_count; i++)
            blocks[i] = cells[i] / divisor;
        block_count = rk_cells_deduplicate(blocks, record_count, nullptr);
    }
    job->block_divisors[species] = divisor;
    rk_random random = rk_random_stream(job->seed, job->records->species.items[species], "folds");
    rk_random_shuffle(&random, blocks, block_count);
    for (size_t i = 0; i < record_count; i++) {
        size_t block = 0;
        while (block + 1 < block_count && blocks[block] != cells[i] / divisor)
            block++;
        job->folds[first + i] =
            (uint8_t)(block_count < RK_RECORD_FOLD_COUNT ? RK_NO_FOLD : block % RK_RECORD_FOLD_COUNT);
    }
    return RK_OK;
}

rk_status rk_assign_record_folds(rk_context *ctx, const rk_records *records, size_t seed, uint8_t *folds,
                                 uint32_t *block_divisors) {
    fold_job job = {.records = records, .seed = seed, .folds = folds, .block_divisors = block_divisors};
    return rk_parallel_for(ctx, nullptr, records->species.count, assign_species_folds, &job);
}

rk_status rk_exclude_record_fold(rk_context *ctx, const rk_records *records, const uint8_t *folds,
                                 size_t fold, rk_records *out) {
    size_t species_count = records->species.count, kept_count = 0;
    RK_TRY(RK_NEW(out->offsets, species_count + 1));
    RK_TRY(RK_NEW(out->points, records->offsets[species_count]));
    if (records->realm_hints) {
        RK_TRY(RK_NEW(out->realm_hints, species_count));
        memcpy(out->realm_hints, records->realm_hints, species_count * sizeof *out->realm_hints);
    }
    for (size_t species = 0; species < species_count; species++) {
        const char *name = records->species.items[species];
        RK_TRY(rk_string_list_add(ctx, &out->species, name, strlen(name)));
        for (size_t i = records->offsets[species]; i < records->offsets[species + 1]; i++)
            if (folds[i] != fold)
                out->points[kept_count++] = records->points[i];
        out->offsets[species + 1] = kept_count;
    }
    return RK_OK;
}
