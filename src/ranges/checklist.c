#include "ranges/checklist.h"

#include "base/parallel.h"
#include "grid/polyfill.h"
#include "models/scorer.h"
#include "ranges/masked_scorer.h"
#include "thresholds/threshold_lookup.h"

constexpr int MIN_DEFAULT_RESOLUTION = 5;
constexpr size_t MIN_AREA_CELLS = 1000;

rk_status rk_list_area_points(rk_context *ctx, const rk_shape *area, size_t resolution, rk_point **points,
                              size_t *point_count) {
    RK_AUTO(rk_cell_set) cells = {};
    for (int candidate = resolution == RK_UNSET ? MIN_DEFAULT_RESOLUTION : (int)resolution;; candidate++) {
        rk_cell_set_free(&cells);
        cells = (rk_cell_set){.resolution = candidate};
        bool is_subcell = false;
        RK_TRY(rk_polyfill_shape(ctx, area, &cells, &is_subcell));
        if (resolution != RK_UNSET || candidate == RK_MAX_RESOLUTION ||
            (!is_subcell && rk_cell_set_count_cells(&cells) >= MIN_AREA_CELLS))
            break;
    }
    RK_TRY(RK_NEW(*points, rk_cell_set_count_cells(&cells)));
    *point_count = 0;
    for (const rk_tile *tile = cells.tiles; tile < cells.tiles + cells.tile_count; tile++)
        for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
            if (rk_tile_bitset_contains(&tile->bits, slot))
                (*points)[(*point_count)++] =
                    rk_cell_get_center(rk_tile_get_cell(tile->id, slot), cells.resolution);
    rk_emit_note(ctx, "The area is %zu cells of H3 resolution %d.", *point_count, cells.resolution);
    return RK_OK;
}

typedef struct {
    const rk_checklist_request *request;
    const rk_masked_scorer *scorer;
    rk_checklist_entry *entries;   /* [thread][selected species] */
    size_t batch_first, batch_end; /* the selected species that are being scored */
} checklist_job;

/* The state of one block of points, for the callbacks of rk_scorer_score_block. */
typedef struct {
    const checklist_job *job;
    const rk_point *points;
    size_t point_count;
    rk_cap bounding_cap;
    rk_checklist_entry *entries; /* this thread's */
    size_t next_index;
} block_state;

/* Skips a species that scores 0 on the whole block, unless 0 reaches its threshold. */
static bool get_next_species(void *user, rk_species_request *out) {
    block_state *block = user;
    while (block->next_index < block->job->batch_end) {
        const rk_checklist_entry *entry = &block->entries[block->next_index];
        *out = (rk_species_request){.species = entry->species, .tag = block->next_index++};
        if (entry->threshold <= 0 ||
            rk_model_support_intersects_cap(block->job->request->model, entry->species, block->bounding_cap,
                                            block->job->scorer->is_confined))
            return true;
    }
    return false;
}

/* Masking is slow, so it is applied only to the scores that could change the entry. */
static rk_status accumulate_scores(rk_context *, void *user, const rk_species_request *request,
                                   const float *scores) {
    const block_state *block = user;
    rk_checklist_entry *entry = &block->entries[request->tag];
    for (size_t i = 0; i < block->point_count; i++) {
        float score = scores[i];
        if (!(score > entry->max_score || score >= entry->threshold))
            continue;
        rk_masked_scorer_apply_mask(block->job->scorer, block->points[i], request->tag, 1, &score, 0);
        entry->max_score = RK_MAX(score, entry->max_score);
        entry->in_range_count += score >= entry->threshold;
    }
    return RK_OK;
}

static rk_status score_point_block(rk_context *ctx, void *data, size_t block_index, size_t thread) {
    const checklist_job *job = data;
    size_t first_point = block_index * RK_BLOCK_POINTS;
    block_state block = {.job = job,
                         .points = job->request->points + first_point,
                         .point_count = RK_MIN(RK_BLOCK_POINTS, job->request->point_count - first_point),
                         .entries = job->entries + thread * job->request->selection->count,
                         .next_index = job->batch_first};
    rk_vector vectors[RK_BLOCK_POINTS] = {};
    for (size_t i = 0; i < block.point_count; i++)
        vectors[i] = rk_vector_from_point(block.points[i]);
    block.bounding_cap = rk_cap_from_vectors(vectors, block.point_count);
    return rk_scorer_score_block(ctx, job->scorer->scorer, thread,
                                 &(rk_block_request){.points = block.points,
                                                     .point_count = block.point_count,
                                                     .is_confined = job->scorer->is_confined,
                                                     .user = &block,
                                                     .next_species = get_next_species,
                                                     .consume = accumulate_scores});
}

static int compare_entries(const void *a, const void *b) {
    const rk_checklist_entry *left = a, *right = b;
    if (left->in_range_count != right->in_range_count)
        return RK_COMPARE(right->in_range_count, left->in_range_count);
    return left->max_score != right->max_score ? RK_COMPARE(right->max_score, left->max_score)
                                               : RK_COMPARE(left->species, right->species);
}

rk_status rk_compute_checklist(rk_context *ctx, const rk_checklist_request *request,
                               rk_checklist_entry **entries, size_t *entry_count) {
    const rk_model *model = request->model;
    size_t species_count = request->selection->count, total_count = rk_get_thread_count(ctx) * species_count;
    RK_AUTO_FREE float *thresholds = nullptr;
    RK_AUTO(rk_masked_scorer) scorer = {};
    RK_TRY(rk_index_range_thresholds(ctx, request->thresholds, model->species.count, &thresholds));
    RK_TRY((request->thresholds ? rk_masked_scorer_open_for_ranges : rk_masked_scorer_open)(
        ctx, model, request->selection, request->mask, &scorer));
    RK_TRY(RK_NEW(*entries, total_count));
    checklist_job job = {.request = request, .scorer = &scorer, .entries = *entries};
    for (size_t i = 0; i < total_count; i++) {
        size_t species = request->selection->indexes[i % species_count];
        job.entries[i] = (rk_checklist_entry){
            .species = species, .max_score = -INFINITY, .threshold = thresholds[species]};
    }
    for (; job.batch_first < species_count; job.batch_first = job.batch_end) {
        job.batch_end += rk_model_limit_batch_size(model, species_count - job.batch_first);
        RK_TRY(rk_parallel_for(ctx, job.batch_end - job.batch_first == species_count ? "Scoring" : nullptr,
                               rk_divide_up(request->point_count, RK_BLOCK_POINTS), score_point_block, &job));
    }
    /* Reduces the entries of all threads into those of thread 0. */
    for (size_t i = species_count; i < total_count; i++) {
        rk_checklist_entry *entry = &job.entries[i % species_count];
        entry->max_score = RK_MAX(entry->max_score, job.entries[i].max_score);
        entry->in_range_count += job.entries[i].in_range_count;
    }
    qsort(job.entries, species_count, sizeof *job.entries, compare_entries);
    RK_BISECT(*entry_count, 0, species_count,
              request->thresholds ? job.entries[*entry_count].in_range_count > 0
                                  : job.entries[*entry_count].max_score > model->min_score);
    return RK_OK;
}
