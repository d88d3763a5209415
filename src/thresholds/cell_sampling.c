/* Collects score samples at the centers of H3 cells, one resolution at a time and in batches of species. */
#include "thresholds/score_samples.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "thresholds/occurrence_cells.h"

#include <string.h>

typedef struct {
    size_t request_index;
    const rk_presence_cells *presences;
    uint32_t *presence_indexes; /* of the presence cells in occurrences.all */
    size_t
        pool_sizes[RK_POOL_COUNT]; /* cells to score, including presence cells that are removed afterward */
    rk_score_samples samples;
} species_state;

/* The work for the species whose presences have one resolution. */
typedef struct {
    const rk_threshold_request *request;
    const rk_sample_consumer *consumer;
    rk_scorer *scorer;
    int resolution;
    species_state *states;
    size_t state_count;
    rk_occurrence_cells occurrences;
    rk_cell_pool random_cells;
} sampling_job;

static void sampling_job_free(sampling_job *job) {
    for (size_t i = 0; i < job->state_count; i++) {
        free(job->states[i].presence_indexes);
        rk_score_samples_free(&job->states[i].samples);
    }
    free(job->states);
    rk_occurrence_cells_free(&job->occurrences);
    rk_cell_pool_free(&job->random_cells);
}

/* Consecutive species of a job, whose scores are in memory together. */
typedef struct {
    const sampling_job *job;
    species_state *states;
    size_t count;
} species_batch;

/* Returns whether all species' presence cells are scored as one pool. With bounded support, preparing each
 * species' own cells costs less than scoring it on blocks of other species' cells. */
static bool uses_shared_presence_pool(const sampling_job *job) {
    return !rk_model_has_bounded_support(job->request->model, true);
}

static const rk_cell_pool *get_pool_cells(const sampling_job *job, rk_pool pool) {
    return pool == RK_POOL_TARGET_GROUP ? &job->occurrences.by_effort
           : pool == RK_POOL_RECORDED   ? &job->occurrences.shuffled
                                        : &job->random_cells;
}

static rk_status compute_target_group_size(rk_context *ctx, const rk_occurrence_cells *occurrences,
                                           species_state *state) {
    RK_AUTO_FREE float *ratios = nullptr;
    RK_TRY(RK_NEW(ratios, state->presences->count));
    for (size_t i = 0; i < state->presences->count; i++)
        ratios[i] = (float)occurrences->record_counts[state->presence_indexes[i]] /
                    (float)state->presences->record_counts[i];
    float min_effort = rk_compute_min_target_effort(ratios, state->presences->count);
    size_t size = 0;
    RK_BISECT(size, 0, occurrences->by_effort.count,
              (float)occurrences->by_effort_record_counts[size] >= min_effort);
    state->pool_sizes[RK_POOL_TARGET_GROUP] = size;
    return RK_OK;
}

/* Fills the presence_indexes and pool_sizes of one species. */
static rk_status plan_species_samples(rk_context *ctx, void *data, size_t index, size_t) {
    const sampling_job *job = data;
    species_state *state = &job->states[index];
    size_t presence_count = state->presences->count;
    RK_TRY(RK_NEW(state->presence_indexes, presence_count));
    for (size_t i = 0; i < presence_count; i++)
        state->presence_indexes[i] =
            (uint32_t)rk_cell_pool_find(&job->occurrences.all, state->presences->cells[i]);
    for (rk_pool pool = 0; pool < RK_POOL_TARGET_GROUP; pool++) {
        size_t size = job->consumer->get_sample_size(job->consumer->user, pool, presence_count);
        state->pool_sizes[pool] = size && pool != RK_POOL_BACKGROUND ? size + presence_count : size;
    }
    return rk_sample_consumer_needs_pool(job->consumer, RK_POOL_TARGET_GROUP)
               ? compute_target_group_size(ctx, &job->occurrences, state)
               : RK_OK;
}

static rk_status build_pools(rk_context *ctx, sampling_job *job) {
    const rk_threshold_request *request = job->request;
    bool needs_recorded = rk_sample_consumer_needs_pool(job->consumer, RK_POOL_RECORDED);
    bool needs_target_group = rk_sample_consumer_needs_pool(job->consumer, RK_POOL_TARGET_GROUP);
    for (size_t species = 0; species < request->records->species.count; species++)
        job->occurrences.presences[species].is_needed |= needs_recorded || needs_target_group;
    RK_TRY(rk_occurrence_cells_bin_records(ctx, request->model->presence_sampling, &job->occurrences));
    if (needs_recorded || needs_target_group || uses_shared_presence_pool(job))
        RK_TRY(rk_occurrence_cells_merge_species(ctx, &job->occurrences));
    if (needs_recorded)
        RK_TRY(rk_occurrence_cells_shuffle(ctx, request->seed, &job->occurrences));
    if (needs_target_group)
        RK_TRY(rk_occurrence_cells_sort_by_effort(ctx, &job->occurrences));
    RK_TRY(rk_parallel_for(ctx, nullptr, job->state_count, plan_species_samples, job));
    size_t random_count = 0;
    for (const species_state *state = job->states; state < job->states + job->state_count; state++)
        random_count = RK_MAX(random_count, RK_MAX(state->pool_sizes[RK_POOL_BACKGROUND],
                                                   state->pool_sizes[RK_POOL_UNOCCUPIED]));
    if (random_count == 0)
        return RK_OK;
    return rk_cell_pool_sample_globe(ctx, rk_random_stream(request->seed, "", "random cells"), random_count,
                                     &job->random_cells);
}

static rk_status score_presence_cells(rk_context *ctx, const sampling_job *job, const species_state *state,
                                      size_t thread) {
    RK_AUTO_FREE rk_point *centers = nullptr;
    RK_TRY(RK_NEW(centers, state->presences->count));
    for (size_t i = 0; i < state->presences->count; i++)
        centers[i] = rk_cell_get_center(state->presences->cells[i], job->resolution);
    return rk_scorer_score_points(ctx, job->scorer, thread, centers, state->presences->count,
                                  &job->request->species[state->request_index], 1,
                                  state->samples.presences.values, 0);
}

/* Sorts the presence scores without NaN, and sets samples->record_count to the records in their cells. */
static rk_status sort_presence_scores(rk_context *ctx, const rk_presence_cells *presences,
                                      rk_score_samples *samples) {
    RK_AUTO_FREE uint64_t *keys = nullptr;
    size_t count = 0;
    RK_TRY(RK_NEW(keys, presences->count));
    for (size_t i = 0; i < presences->count; i++)
        if (!isnan(samples->presences.values[i]))
            keys[count++] = rk_pack_float_key(samples->presences.values[i], presences->record_counts[i]);
    RK_TRY(rk_sort_by_high_half(ctx, keys, count));
    samples->presences.count = count;
    for (size_t i = 0; i < count; i++) {
        samples->presences.values[i] = rk_unpack_float_key(keys[i]);
        samples->record_count += (uint32_t)keys[i];
    }
    return RK_OK;
}

static rk_status copy_cells_for_observer(rk_context *ctx, const sampling_job *job, const rk_cell *cells,
                                         rk_score_list *list) {
    if (!job->request->observer || list->count == 0)
        return RK_OK;
    RK_TRY(RK_NEW(list->cells, list->count));
    memcpy(list->cells, cells, list->count * sizeof *cells);
    return RK_OK;
}

/* Completes the samples of one species, passes them to the consumer, and releases them. */
static rk_status finish_species_samples(rk_context *ctx, void *data, size_t index, size_t thread) {
    const species_batch *batch = data;
    const sampling_job *job = batch->job;
    species_state *state = &batch->states[index];
    if (!uses_shared_presence_pool(job))
        RK_TRY(score_presence_cells(ctx, job, state, thread));
    RK_TRY(sort_presence_scores(ctx, state->presences, &state->samples));
    RK_TRY(copy_cells_for_observer(ctx, job, state->presences->cells, &state->samples.presences));
    state->samples.resolution = job->resolution;
    for (rk_pool pool = 0; pool < RK_POOL_COUNT; pool++) {
        rk_score_list *list = &state->samples.pools[pool];
        /* Setting a presence cell's score to NaN removes it from the pool. */
        for (size_t i = 0; pool != RK_POOL_BACKGROUND && list->count && i < state->presences->count; i++) {
            size_t cell_index = rk_cell_pool_find(get_pool_cells(job, pool), state->presences->cells[i]);
            if (cell_index < list->count)
                list->values[cell_index] = NAN;
        }
        RK_TRY(copy_cells_for_observer(ctx, job, get_pool_cells(job, pool)->cells, list));
        rk_score_list_remove_nan(list);
    }
    if (state->samples.presences.count)
        RK_TRY(job->consumer->consume(ctx, job->consumer->user, state->request_index, &state->samples));
    rk_score_samples_free(&state->samples);
    return RK_OK;
}

static rk_status sample_batch(rk_context *ctx, species_batch *batch) {
    const sampling_job *job = batch->job;
    RK_AUTO_FREE rk_pool_selection *selections = nullptr;
    RK_TRY(RK_NEW(selections, batch->count));
    for (size_t i = 0; i < batch->count; i++) {
        species_state *state = &batch->states[i];
        RK_TRY(RK_NEW(state->samples.presences.values, state->presences->count));
        selections[i] = (rk_pool_selection){.species = job->request->species[state->request_index],
                                            .count = state->presences->count,
                                            .cell_indexes = state->presence_indexes,
                                            .scores = state->samples.presences.values};
    }
    if (uses_shared_presence_pool(job))
        RK_TRY(
            rk_cell_pool_score_selections(ctx, &job->occurrences.all, job->scorer, selections, batch->count));
    for (rk_pool pool = 0; pool < RK_POOL_COUNT; pool++) {
        if (!rk_sample_consumer_needs_pool(job->consumer, pool))
            continue;
        for (size_t i = 0; i < batch->count; i++) {
            rk_score_list *list = &batch->states[i].samples.pools[pool];
            list->count = RK_MIN(batch->states[i].pool_sizes[pool], get_pool_cells(job, pool)->count);
            RK_TRY(RK_NEW(list->values, list->count));
            selections[i] = (rk_pool_selection){
                .species = selections[i].species, .count = list->count, .scores = list->values};
        }
        RK_TRY(rk_cell_pool_score_selections(ctx, get_pool_cells(job, pool), job->scorer, selections,
                                             batch->count));
    }
    return rk_parallel_for(ctx, "Choosing thresholds", batch->count, finish_species_samples, batch);
}

/* Splits the job into batches whose pool scores fill about a quarter of the memory budget. */
static rk_status sample_in_batches(rk_context *ctx, const sampling_job *job) {
    size_t max_score_count = rk_get_memory_budget(ctx) / 4 / sizeof(float);
    for (size_t first = 0; first < job->state_count;) {
        species_batch batch = {job, job->states + first, 0};
        for (size_t score_count = 0; first + batch.count < job->state_count && score_count < max_score_count;
             batch.count++)
            for (rk_pool pool = 0; pool < RK_POOL_COUNT; pool++)
                score_count += batch.states[batch.count].pool_sizes[pool];
        RK_TRY(sample_batch(ctx, &batch));
        first += batch.count;
    }
    return RK_OK;
}

/* Samples the requested species that have records and whose entry in `resolutions` is job->resolution. */
static rk_status sample_resolution(rk_context *ctx, sampling_job *job, const int *resolutions) {
    const rk_threshold_request *request = job->request;
    RK_TRY(rk_occurrence_cells_init(ctx, request->records, job->resolution, &job->occurrences));
    RK_TRY(RK_NEW(job->states, request->species_count));
    for (size_t i = 0, record_species = 0; i < request->species_count; i++) {
        if (resolutions[i] != job->resolution ||
            !rk_string_list_find(&request->records->species,
                                 request->model->species.items[request->species[i]], &record_species) ||
            rk_records_get_count(request->records, record_species) == 0)
            continue;
        job->occurrences.presences[record_species].is_needed = true;
        job->states[job->state_count++] =
            (species_state){.request_index = i, .presences = &job->occurrences.presences[record_species]};
    }
    if (job->state_count == 0)
        return RK_OK;
    RK_TRY(build_pools(ctx, job));
    return sample_in_batches(ctx, job);
}

typedef struct {
    const rk_threshold_request *request;
    int *resolutions; /* by requested species */
} resolution_job;

static rk_status find_presence_resolution(rk_context *, void *data, size_t index, size_t) {
    const resolution_job *job = data;
    const rk_model *model = job->request->model;
    job->resolutions[index] =
        model->presence_sampling.resolution
            ? model->presence_sampling.resolution
            : rk_model_get_map_resolution(model, job->request->species[index], job->request->resolution);
    return RK_OK;
}

rk_status rk_sample_cell_scores(rk_context *ctx, const rk_threshold_request *request,
                                const rk_sample_consumer *consumer) {
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    RK_AUTO_FREE int *resolutions = nullptr;
    RK_TRY(rk_scorer_new(ctx, request->model, &scorer));
    RK_TRY(RK_NEW(resolutions, request->species_count));
    RK_TRY(rk_parallel_for(ctx, nullptr, request->species_count, find_presence_resolution,
                           &(resolution_job){request, resolutions}));
    for (int resolution = RK_TILE_DEPTH; resolution <= RK_MAX_RESOLUTION; resolution++) {
        RK_AUTO(sampling_job) job = {.request = request,
                                     .consumer = consumer,
                                     .scorer = scorer,
                                     .resolution = resolution,
                                     .random_cells.resolution = resolution};
        RK_TRY(sample_resolution(ctx, &job, resolutions));
    }
    return RK_OK;
}
