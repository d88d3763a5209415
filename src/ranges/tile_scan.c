#include "ranges/tile_scan.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "grid/polyfill.h"

/* Where one target is scored. */
typedef struct {
    rk_cell_set exempt_cells; /* from the mask; its resolution is that of the target's map */
    rk_cell_list tiles;       /* empty for a global target, which is scored on every tile */
} target_extent;

typedef struct {
    const rk_model *model;
    const rk_range_plan *plan;
    const rk_scan_target *targets;
    size_t target_count;
    rk_scan_visitor *visit;
    void *user;
    target_extent *extents; /* by target */
    rk_scorer *scorer;
} scan_job;

static void scan_job_free(scan_job *job) {
    for (size_t i = 0; job->extents && i < job->target_count; i++) {
        rk_cell_set_free(&job->extents[i].exempt_cells);
        rk_cell_list_free(&job->extents[i].tiles);
    }
    free(job->extents);
    rk_scorer_free(job->scorer);
}

/* The tiles to scan at one resolution, and the targets to score on each. */
typedef struct {
    const scan_job *job;
    int resolution;
    rk_cell_list tiles;
    size_t *offsets; /* tile t has the local_targets in [offsets[t], offsets[t + 1]) */
    uint32_t *local_targets, *global_targets;
    size_t global_count;
} tile_index;

static void tile_index_free(tile_index *index) {
    rk_cell_list_free(&index->tiles);
    free(index->offsets);
    free(index->local_targets);
    free(index->global_targets);
}

/* The state of one tile's scan, for the scorer's callbacks. */
typedef struct {
    const tile_index *index;
    size_t tile, thread;
    rk_tile_mask mask;
    size_t target_count, next_target;
    size_t cell_count;
    uint16_t slots[RK_TILE_CELL_COUNT]; /* of the cells being scored */
} tile_task;

typedef struct {
    const scan_job *job;
    const rk_scan_target *target; /* nullptr for any global target */
} support_query;

/* A study area from the user replaces those of the model. */
static bool is_confined(const rk_range_plan *plan) {
    return !plan->mask.study_area;
}

bool rk_scan_is_exhaustive(const rk_model *model, const rk_range_plan *plan, const rk_scan_target *target) {
    return target->cell_filter || (target->includes_zero_scores && rk_model_is_zero_outside_support(model)) ||
           !rk_model_has_bounded_support(model, is_confined(plan));
}

static bool is_global_target(const scan_job *job, const rk_scan_target *target) {
    return !target->cell_filter && rk_scan_is_exhaustive(job->model, job->plan, target);
}

static bool may_contain_range(const void *user, rk_cap cap) {
    const support_query *query = user;
    const rk_range_plan *plan = query->job->plan;
    return (!query->target || rk_model_support_intersects_cap(query->job->model, query->target->species, cap,
                                                              is_confined(plan))) &&
           (!plan->mask.study_area || rk_region_may_intersect_cap(plan->mask.study_area, cap));
}

static rk_status compute_extent(rk_context *ctx, void *data, size_t target_index, size_t) {
    const scan_job *job = data;
    const rk_scan_target *target = &job->targets[target_index];
    target_extent *extent = &job->extents[target_index];
    int resolution = rk_model_get_map_resolution(job->model, target->species, job->plan->resolution);
    extent->exempt_cells.resolution = resolution;
    RK_TRY(rk_mask_find_exempt_cells(ctx, &job->plan->mask,
                                     rk_footprints_get(&job->model->footprints, target->species),
                                     &extent->exempt_cells));
    for (size_t i = 0; target->cell_filter && i < target->cell_filter->tile_count; i++)
        RK_TRY(rk_cell_list_add(ctx, &extent->tiles, (rk_cell)target->cell_filter->tiles[i].id));
    if (rk_scan_is_exhaustive(job->model, job->plan, target))
        return RK_OK;
    return rk_select_cells(ctx, resolution - RK_TILE_DEPTH, may_contain_range, &(support_query){job, target},
                           &extent->tiles);
}

static rk_status serialize_extent(rk_context *ctx, void *data, size_t target_index,
                                  rk_serializer *serializer) {
    const scan_job *job = data;
    target_extent *extent = &job->extents[target_index];
    RK_TRY(rk_cell_set_serialize(ctx, &extent->exempt_cells, serializer));
    RK_TRY(RK_SERIALIZE(serializer, extent->tiles.count));
    return RK_SERIALIZE_ARRAY(serializer, extent->tiles.cells, extent->tiles.count);
}

/* Returns the index in scan_job.targets of the tile's target number `i`. Local targets precede global ones.
 */
static size_t get_tile_target(const tile_task *task, size_t i) {
    const tile_index *index = task->index;
    size_t local_count = task->target_count - index->global_count;
    return i < local_count ? index->local_targets[index->offsets[task->tile] + i]
                           : index->global_targets[i - local_count];
}

static rk_tile_bitset get_allowed_cells(void *user, size_t target_index) {
    const tile_task *task = user;
    const scan_job *job = task->index->job;
    const rk_scan_target *target = &job->targets[target_index];
    rk_realm realm =
        rk_mask_get_realm(&job->plan->mask, rk_footprints_get(&job->model->footprints, target->species));
    const rk_tile *exempt = rk_cell_set_find_tile(&job->extents[target_index].exempt_cells, task->tile);
    rk_tile_bitset allowed = task->mask.in_realm[realm];
    allowed = rk_tile_bitset_intersect(exempt ? rk_tile_bitset_unite(allowed, exempt->bits) : allowed,
                                       task->mask.in_study_area);
    return target->cell_filter ? rk_tile_bitset_intersect(
                                     allowed, rk_cell_set_find_tile(target->cell_filter, task->tile)->bits)
                               : allowed;
}

static bool get_next_species(void *user, rk_species_request *out) {
    tile_task *task = user;
    if (task->next_target == task->target_count)
        return false;
    size_t target_index = get_tile_target(task, task->next_target++);
    const rk_scan_target *target = &task->index->job->targets[target_index];
    *out = (rk_species_request){.species = target->species,
                                .tag = target_index,
                                .has_thresholds = target->has_thresholds,
                                .min_threshold = target->min_threshold,
                                .max_threshold = target->max_threshold};
    return true;
}

static rk_status visit_scores(rk_context *ctx, void *user, const rk_species_request *request,
                              const float *scores) {
    const tile_task *task = user;
    const scan_job *job = task->index->job;
    return job->visit(ctx, job->user,
                      &(rk_scanned_tile){.target_index = request->tag,
                                         .tile = task->tile,
                                         .count = task->cell_count,
                                         .slots = task->slots,
                                         .scores = scores,
                                         .allowed = request->cells,
                                         .scorer = job->scorer,
                                         .thread = task->thread});
}

rk_tile_bitset rk_scanned_tile_find_habitat(const rk_scanned_tile *scanned, size_t species,
                                            rk_tile_bitset range) {
    rk_tile_bitset habitat = {};
    if (rk_tile_bitset_count_cells(range) == 0)
        return habitat;
    bool is_in_range[RK_BLOCK_POINTS] = {}, is_habitat[RK_BLOCK_POINTS];
    for (size_t i = 0; i < scanned->count; i++)
        is_in_range[i] = rk_tile_bitset_contains(&range, scanned->slots[i]);
    rk_scorer_find_habitat(scanned->scorer, scanned->thread, species, is_in_range, is_habitat);
    for (size_t i = 0; i < scanned->count; i++)
        if (is_habitat[i])
            rk_tile_bitset_set(&habitat, scanned->slots[i]);
    return habitat;
}

static rk_status scan_tile(rk_context *ctx, void *data, size_t task_index, size_t thread) {
    const tile_index *index = data;
    const scan_job *job = index->job;
    if (job->plan->is_distributed && task_index % rk_comm_get_size(ctx) != rk_comm_get_rank(ctx))
        return RK_OK;
    size_t tile = index->tiles.cells[task_index];
    rk_point centers[RK_TILE_CELL_COUNT];
    tile_task task = {.index = index,
                      .tile = tile,
                      .thread = thread,
                      .mask = rk_mask_evaluate_tile(&job->plan->mask, tile, index->resolution, centers),
                      .target_count = index->offsets[tile + 1] - index->offsets[tile] + index->global_count};

    /* Compacts `centers` to the cells that some target needs. */
    rk_tile_bitset needed = {};
    for (size_t i = 0; i < task.target_count; i++)
        needed = rk_tile_bitset_unite(needed, get_allowed_cells(&task, get_tile_target(&task, i)));
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
        if (rk_tile_bitset_contains(&needed, slot)) {
            task.slots[task.cell_count] = (uint16_t)slot;
            centers[task.cell_count++] = centers[slot];
        }
    if (task.cell_count == 0)
        return RK_OK;
    rk_block_request request = {.points = centers,
                                .point_count = task.cell_count,
                                .is_confined = is_confined(job->plan),
                                .user = &task,
                                .next_species = get_next_species,
                                .consume = visit_scores,
                                .resolution = index->resolution,
                                .slots = task.slots,
                                .get_cells = get_allowed_cells};
    return rk_scorer_score_block(ctx, job->scorer, thread, &request);
}

static bool has_resolution(const scan_job *job, size_t target_index, int resolution) {
    return job->extents[target_index].exempt_cells.resolution == resolution;
}

/* Inverts the targets' tile lists into `offsets` and local_targets, by counting sort. */
static rk_status index_local_targets(rk_context *ctx, tile_index *index, size_t tile_limit) {
    const scan_job *job = index->job;
    RK_TRY(RK_NEW(index->offsets, tile_limit + 2));
    size_t *cursors = index->offsets + 1;
    for (size_t target = 0; target < job->target_count; target++)
        for (size_t i = 0;
             has_resolution(job, target, index->resolution) && i < job->extents[target].tiles.count; i++)
            cursors[job->extents[target].tiles.cells[i] + 1]++;
    for (size_t tile = 0; tile < tile_limit; tile++)
        cursors[tile + 1] += cursors[tile];
    RK_TRY(RK_NEW(index->local_targets, cursors[tile_limit]));
    for (size_t target = 0; target < job->target_count; target++)
        for (size_t i = 0;
             has_resolution(job, target, index->resolution) && i < job->extents[target].tiles.count; i++)
            index->local_targets[cursors[job->extents[target].tiles.cells[i]]++] = (uint32_t)target;
    return RK_OK;
}

static rk_status scan_resolution(rk_context *ctx, const scan_job *job, int resolution, const char *stage) {
    RK_AUTO(tile_index) index = {.job = job, .resolution = resolution};
    bool has_targets = false;
    RK_TRY(RK_NEW(index.global_targets, job->target_count));
    for (size_t target = 0; target < job->target_count; target++) {
        has_targets |= has_resolution(job, target, resolution);
        if (has_resolution(job, target, resolution) && is_global_target(job, &job->targets[target]))
            index.global_targets[index.global_count++] = (uint32_t)target;
    }
    if (!has_targets)
        return RK_OK;
    size_t tile_limit = rk_get_cell_id_limit(resolution - RK_TILE_DEPTH);
    RK_TRY(index_local_targets(ctx, &index, tile_limit));
    if (index.global_count)
        RK_TRY(rk_select_cells(ctx, resolution - RK_TILE_DEPTH, may_contain_range,
                               &(support_query){job, nullptr}, &index.tiles));
    for (size_t tile = 0; !index.global_count && tile < tile_limit; tile++)
        if (index.offsets[tile + 1] > index.offsets[tile])
            RK_TRY(rk_cell_list_add(ctx, &index.tiles, (rk_cell)tile));
    return rk_parallel_for(ctx, stage, index.tiles.count, scan_tile, &index);
}

rk_status rk_scan_tiles(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                        const rk_scan_target *targets, size_t target_count, const char *stage,
                        rk_scan_visitor *visit, void *user) {
    rk_range_plan loaded_plan = *plan;
    RK_TRY(rk_mask_load_inland_waters(ctx, &loaded_plan.mask, &model->footprints, model->species.count));
    RK_AUTO(scan_job) job = {.model = model,
                             .plan = &loaded_plan,
                             .targets = targets,
                             .target_count = target_count,
                             .visit = visit,
                             .user = user};
    RK_TRY(RK_NEW(job.extents, target_count));
    RK_TRY(rk_scorer_new(ctx, model, &job.scorer));
    RK_TRY(plan->is_distributed ? rk_distributed_for(ctx, nullptr, target_count, compute_extent,
                                                     serialize_extent, &job, RK_TO_ALL)
                                : rk_parallel_for(ctx, nullptr, target_count, compute_extent, &job));
    for (int resolution = RK_TILE_DEPTH; resolution <= RK_MAX_RESOLUTION; resolution++)
        RK_TRY(scan_resolution(ctx, &job, resolution, stage));
    return RK_OK;
}
