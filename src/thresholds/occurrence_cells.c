#include "thresholds/occurrence_cells.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "grid/cell_locator.h"

#include <string.h>

rk_status rk_occurrence_cells_init(rk_context *ctx, const rk_records *records, int resolution,
                                   rk_occurrence_cells *out) {
    out->records = records;
    out->all = out->shuffled = out->by_effort = (rk_cell_pool){.resolution = resolution};
    return RK_NEW(out->presences, records->species.count);
}

void rk_occurrence_cells_free(rk_occurrence_cells *occurrences) {
    for (size_t i = 0; occurrences->presences && i < occurrences->records->species.count; i++) {
        free(occurrences->presences[i].cells);
        free(occurrences->presences[i].record_counts);
    }
    free(occurrences->presences);
    free(occurrences->record_counts);
    free(occurrences->by_effort_record_counts);
    rk_cell_pool_free(&occurrences->all);
    rk_cell_pool_free(&occurrences->shuffled);
    rk_cell_pool_free(&occurrences->by_effort);
}

/* Each entry is cell << 32 | record count. Fills `cells` with the distinct cells and `sums` with their
 * totals. `sums` and *distinct_count must be zeroed. */
static rk_status sum_by_cell(rk_context *ctx, uint64_t *entries, size_t count, rk_cell *cells, uint32_t *sums,
                             size_t *distinct_count) {
    RK_TRY(rk_sort_by_high_half(ctx, entries, count));
    for (size_t i = 0; i < count; i++) {
        *distinct_count += i == 0 || entries[i] >> 32 != entries[i - 1] >> 32;
        cells[*distinct_count - 1] = (rk_cell)(entries[i] >> 32);
        sums[*distinct_count - 1] += (uint32_t)entries[i];
    }
    return RK_OK;
}

typedef struct {
    rk_occurrence_cells *occurrences;
    rk_presence_sampling sampling;
    rk_cell_locator *locator;
} binning_job;

static rk_status bin_species(rk_context *ctx, void *data, size_t species, size_t) {
    const binning_job *job = data;
    const rk_records *records = job->occurrences->records;
    rk_presence_cells *presences = &job->occurrences->presences[species];
    RK_AUTO_FREE rk_point *points = nullptr;
    RK_AUTO_FREE uint64_t *entries = nullptr;
    if (!presences->is_needed)
        return RK_OK;
    presences->total_record_count =
        RK_MIN(rk_records_get_count(records, species), job->sampling.max_record_count);
    RK_TRY(RK_NEW(presences->cells, presences->total_record_count));
    RK_TRY(RK_NEW(presences->record_counts, presences->total_record_count));
    RK_TRY(RK_NEW(points, presences->total_record_count));
    RK_TRY(RK_NEW(entries, presences->total_record_count));
    rk_records_sample_points(records, species, presences->total_record_count, job->sampling.seed, points);
    rk_cell_locator_find_cells(job->locator, points, presences->total_record_count, presences->cells);
    for (size_t i = 0; i < presences->total_record_count; i++)
        entries[i] = (uint64_t)presences->cells[i] << 32 | 1;
    return sum_by_cell(ctx, entries, presences->total_record_count, presences->cells,
                       presences->record_counts, &presences->count);
}

rk_status rk_occurrence_cells_bin_records(rk_context *ctx, rk_presence_sampling sampling,
                                          rk_occurrence_cells *occurrences) {
    RK_AUTO_FREE rk_cell_locator *locator = nullptr;
    RK_TRY(rk_cell_locator_new(ctx, occurrences->all.resolution, &locator));
    return rk_parallel_for(ctx, nullptr, occurrences->records->species.count, bin_species,
                           &(binning_job){occurrences, sampling, locator});
}

rk_status rk_occurrence_cells_merge_species(rk_context *ctx, rk_occurrence_cells *occurrences) {
    const rk_presence_cells *end = occurrences->presences + occurrences->records->species.count;
    RK_AUTO_FREE uint64_t *entries = nullptr;
    size_t count = 0, filled_count = 0;
    for (const rk_presence_cells *presences = occurrences->presences; presences < end; presences++)
        count += presences->count;
    RK_TRY(RK_NEW(entries, count));
    RK_TRY(RK_NEW(occurrences->all.cells, count));
    RK_TRY(RK_NEW(occurrences->record_counts, count));
    for (const rk_presence_cells *presences = occurrences->presences; presences < end; presences++)
        for (size_t i = 0; i < presences->count; i++)
            entries[filled_count++] = (uint64_t)presences->cells[i] << 32 | presences->record_counts[i];
    RK_TRY(sum_by_cell(ctx, entries, count, occurrences->all.cells, occurrences->record_counts,
                       &occurrences->all.count));
    return rk_cell_pool_build_lookup(ctx, &occurrences->all);
}

rk_status rk_occurrence_cells_shuffle(rk_context *ctx, size_t seed, rk_occurrence_cells *occurrences) {
    rk_random random = rk_random_stream(seed, "", "recorded cells");
    occurrences->shuffled.count = occurrences->all.count;
    RK_TRY(RK_NEW(occurrences->shuffled.cells, occurrences->all.count));
    memcpy(occurrences->shuffled.cells, occurrences->all.cells, occurrences->all.count * sizeof(rk_cell));
    rk_random_shuffle(&random, occurrences->shuffled.cells, occurrences->shuffled.count);
    return rk_cell_pool_build_lookup(ctx, &occurrences->shuffled);
}

rk_status rk_occurrence_cells_sort_by_effort(rk_context *ctx, rk_occurrence_cells *occurrences) {
    size_t count = occurrences->by_effort.count = occurrences->all.count;
    RK_AUTO_FREE uint64_t *entries = nullptr;
    RK_TRY(RK_NEW(entries, count));
    RK_TRY(RK_NEW(occurrences->by_effort.cells, count));
    RK_TRY(RK_NEW(occurrences->by_effort_record_counts, count));
    for (size_t i = 0; i < count; i++)
        entries[i] = (uint64_t)~occurrences->record_counts[i] << 32 | occurrences->all.cells[i];
    RK_TRY(rk_sort_by_high_half(ctx, entries, count));
    for (size_t i = 0; i < count; i++) {
        occurrences->by_effort.cells[i] = (rk_cell)entries[i];
        occurrences->by_effort_record_counts[i] = ~(uint32_t)(entries[i] >> 32);
    }
    return rk_cell_pool_build_lookup(ctx, &occurrences->by_effort);
}
