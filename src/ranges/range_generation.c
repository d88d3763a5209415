#include "ranges/range_generation.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <pthread.h>

typedef struct {
    const rk_model *model;
    const rk_range_plan *plan;
    const rk_threshold_row *rows;
    rk_range *ranges;
    pthread_mutex_t mutex; /* guards `ranges` during the scan */
} generation_job;

void rk_range_free(rk_range *range) {
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        rk_cell_set_free(&range->sets[set]);
}

bool rk_binarize_tile(const rk_scanned_tile *scanned, const float *thresholds, size_t threshold_count,
                      rk_tile_bitset *cells) {
    float min_threshold = INFINITY;
    for (size_t level = 0; level < threshold_count; level++)
        min_threshold = fminf(min_threshold, thresholds[level]);
    bool has_cells = false;
    for (size_t i = 0; i < scanned->count; i++)
        for (size_t level = 0; scanned->scores[i] >= min_threshold && level < threshold_count; level++) {
            has_cells = true;
            if (scanned->scores[i] >= thresholds[level])
                rk_tile_bitset_set(&cells[level], scanned->slots[i]);
        }
    for (size_t level = 0; has_cells && level < threshold_count; level++)
        cells[level] = rk_tile_bitset_intersect(cells[level], scanned->allowed);
    return has_cells;
}

static rk_status append_range_tile(rk_context *ctx, void *data, const rk_scanned_tile *scanned) {
    generation_job *job = data;
    const rk_threshold_row *row = &job->rows[scanned->target_index];
    rk_tile_bitset cells[RK_RANGE_SET_COUNT] = {};
    if (!rk_binarize_tile(scanned, row->levels, RK_LEVEL_COUNT, cells))
        return RK_OK;
    if (job->plan->includes_habitat)
        cells[RK_RANGE_SET_HABITAT] =
            rk_scanned_tile_find_habitat(scanned, row->species, cells[RK_LEVEL_RANGE]);
    rk_status status = RK_OK;
    pthread_mutex_lock(&job->mutex);
    for (size_t set = 0; set < RK_RANGE_SET_COUNT && status == RK_OK; set++)
        status = rk_cell_set_append_tile(ctx, &job->ranges[scanned->target_index].sets[set],
                                         (rk_tile){scanned->tile, cells[set]});
    pthread_mutex_unlock(&job->mutex);
    return status;
}

static rk_status finish_range(rk_context *, void *data, size_t index, size_t) {
    const generation_job *job = data;
    int resolution = rk_model_get_map_resolution(job->model, job->rows[index].species, job->plan->resolution);
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++) {
        job->ranges[index].sets[set].resolution = resolution;
        rk_cell_set_sort(&job->ranges[index].sets[set]);
    }
    return RK_OK;
}

static rk_scan_target make_scan_target(const rk_range_plan *plan, const rk_threshold_row *row) {
    rk_scan_target target = {.species = row->species,
                             .has_thresholds = !plan->is_exhaustive,
                             .min_threshold = INFINITY,
                             .max_threshold = -INFINITY};
    /* Which scores are approximated must not depend on whether a report has filled the missing levels. */
    rk_threshold_row filled = *row;
    rk_fill_missing_levels(filled.levels);
    for (size_t level = 0; level < RK_LEVEL_COUNT; level++) {
        target.min_threshold = fminf(target.min_threshold, filled.levels[level]);
        target.max_threshold = fmaxf(target.max_threshold, filled.levels[level]);
        target.includes_zero_scores |= row->levels[level] <= 0;
    }
    return target;
}

rk_status rk_generate_ranges(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                             const rk_threshold_row *rows, size_t count, const char *stage,
                             rk_range *ranges) {
    generation_job job = {
        .model = model, .plan = plan, .rows = rows, .ranges = ranges, .mutex = PTHREAD_MUTEX_INITIALIZER};
    RK_AUTO_FREE rk_scan_target *targets = nullptr;
    RK_TRY(RK_NEW(targets, count));
    for (size_t i = 0; i < count; i++)
        targets[i] = make_scan_target(plan, &rows[i]);
    RK_TRY(rk_scan_tiles(ctx, model, plan, targets, count, stage, append_range_tile, &job));
    return rk_parallel_for(ctx, nullptr, count, finish_range, &job);
}
