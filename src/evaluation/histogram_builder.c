/* Two scans fill a batch's histograms. The first scores the expert ranges' cells, which gives the bin edges;
 * the second counts all other cells into those bins. */
#include "evaluation/histogram_builder.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "evaluation/truth.h"
#include "ranges/tile_scan.h"

#include <pthread.h>
#include <string.h>

/* The memory budget is checked after reading each chunk of this many expert ranges. */
constexpr size_t READ_CHUNK_SPECIES = 64;
constexpr size_t MAX_BATCH_SPECIES = 4096;
/* The stratum of an edge key that is a threshold rather than a presence cell. */
constexpr uint32_t NO_STRATUM = UINT32_MAX;

typedef struct {
    rk_species_truth truth;
    size_t presence_count;
    rk_random subsample_stream;
    uint64_t *edge_keys; /* rk_pack_float_key(score, stratum) of each scored presence cell and threshold */
    size_t key_count;
    rk_histogram histogram;
    pthread_mutex_t mutex; /* guards edge_keys and the bins during a scan */
} species_state;

/* The species of `count` consecutive histogram requests. */
typedef struct {
    const rk_threshold_request *request;
    const rk_histogram_plan *plan;
    rk_range_plan range_plan;
    size_t first, count; /* in plan->requests */
    species_state *states;
    rk_scan_target *targets;
} species_batch;

static void species_batch_free(species_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        rk_species_truth_free(&batch->states[i].truth);
        free(batch->states[i].edge_keys);
        free(batch->states[i].histogram.edges);
        free(batch->states[i].histogram.bins);
    }
    free(batch->states);
    free(batch->targets);
}

static size_t get_stratum(const species_batch *batch, const species_state *state, rk_cell cell) {
    if (batch->plan->subsample_count == 0)
        return 0;
    double percentile = rk_get_subsample_percentile(state->subsample_stream, cell);
    size_t stratum = 0;
    for (size_t i = 0; i < batch->plan->subsample_count; i++)
        stratum += percentile >= batch->plan->subsample_percents[i];
    return stratum;
}

static rk_status read_expert_range(rk_context *ctx, void *data, size_t index, size_t) {
    const species_batch *batch = data;
    const rk_truth *truth = batch->request->truth;
    const rk_histogram_request *request = &batch->plan->requests[batch->first + index];
    species_state *state = &batch->states[index];
    state->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    RK_TRY(truth->read(ctx, truth, request->truth_index, &state->truth));
    state->presence_count = rk_cell_set_count_cells(&state->truth.present);
    state->subsample_stream =
        rk_make_subsample_stream(batch->plan->subsample_seed, truth->species->items[request->truth_index]);
    return RK_NEW(state->edge_keys, state->presence_count + request->threshold_count + 1);
}

static rk_status collect_presence_scores(rk_context *, void *data, const rk_scanned_tile *scanned) {
    const species_batch *batch = data;
    species_state *state = &batch->states[scanned->target_index];
    uint64_t keys[RK_TILE_CELL_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < scanned->count; i++)
        if (rk_tile_bitset_contains(&scanned->allowed, scanned->slots[i]) && !isnan(scanned->scores[i]))
            keys[count++] = rk_pack_float_key(
                scanned->scores[i],
                (uint32_t)get_stratum(batch, state, rk_tile_get_cell(scanned->tile, scanned->slots[i])));
    pthread_mutex_lock(&state->mutex);
    memcpy(state->edge_keys + state->key_count, keys, count * sizeof *keys);
    state->key_count += count;
    pthread_mutex_unlock(&state->mutex);
    return RK_OK;
}

/* In each stratum, the masked presences are all the presence cells minus those that were scored. */
static void count_masked_presences(const species_batch *batch, species_state *state) {
    const rk_histogram *histogram = &state->histogram;
    rk_score_bin *masked = histogram->bins + histogram->edge_count * histogram->stratum_count;
    const rk_cell_set *present = &state->truth.present;
    for (const rk_tile *tile = present->tiles; tile < present->tiles + present->tile_count; tile++)
        for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
            if (rk_tile_bitset_contains(&tile->bits, slot))
                masked[get_stratum(batch, state, rk_tile_get_cell(tile->id, slot))].presence_count++;
    for (size_t i = 0; i < state->key_count; i++)
        if ((uint32_t)state->edge_keys[i] != NO_STRATUM)
            masked[(uint32_t)state->edge_keys[i]].presence_count--;
}

/* Creates one species' bins from its edge keys, and counts its presences. */
static rk_status create_bins(rk_context *ctx, void *data, size_t index, size_t) {
    const species_batch *batch = data;
    const rk_histogram_request *request = &batch->plan->requests[batch->first + index];
    species_state *state = &batch->states[index];
    rk_histogram *histogram = &state->histogram;
    bool has_masked_presences = state->key_count < state->presence_count;
    *histogram = (rk_histogram){.stratum_count = batch->plan->subsample_count + 1,
                                .is_subcell = state->truth.is_subcell};
    state->edge_keys[state->key_count++] = rk_pack_float_key(0, NO_STRATUM);
    for (size_t i = 0; i < request->threshold_count; i++)
        if (request->thresholds[i] > 0)
            state->edge_keys[state->key_count++] = rk_pack_float_key(request->thresholds[i], NO_STRATUM);
    RK_TRY(rk_sort_by_high_half(ctx, state->edge_keys, state->key_count));
    RK_TRY(RK_NEW(histogram->edges, state->key_count));
    RK_TRY(RK_NEW(histogram->bins, (state->key_count + 1) * histogram->stratum_count));
    for (size_t i = 0; i < state->key_count; i++) {
        float score = rk_unpack_float_key(state->edge_keys[i]);
        uint32_t stratum = (uint32_t)state->edge_keys[i];
        if (i == 0 || score > histogram->edges[histogram->edge_count - 1])
            histogram->edges[histogram->edge_count++] = score;
        if (stratum != NO_STRATUM)
            histogram->bins[(histogram->edge_count - 1) * histogram->stratum_count + stratum]
                .presence_count++;
    }
    if (has_masked_presences)
        count_masked_presences(batch, state);
    free(RK_MOVE(state->edge_keys));
    return RK_OK;
}

/* Sets bins[i] to the index of the last edge that is at most scores[i]; no score may be below edges[0]. The
 * branchless binary searches are interleaved to hide their load latency. */
static void find_bins(const float *edges, size_t edge_count, const float *scores, size_t count,
                      uint32_t *bins) {
    memset(bins, 0, count * sizeof *bins);
    for (size_t span = edge_count; span > 1; span -= span / 2)
        for (size_t i = 0; i < count; i++)
            bins[i] += -(uint32_t)(edges[bins[i] + span / 2] <= scores[i]) & (uint32_t)(span / 2);
}

/* Fills bin_bounds with the first and last bins that `scores` can fall in. Returns false if they may include
 * NaN. */
static bool find_bin_bounds(const rk_histogram *histogram, const float *scores, size_t count,
                            uint32_t bin_bounds[2]) {
    /* Scores are not negative, so their bit patterns have the same order, with NaN above all numbers. */
    uint32_t min_bits = UINT32_MAX, max_bits = 0, bits = 0;
    float score_bounds[2];
    for (size_t i = 0; i < count; i++) {
        memcpy(&bits, &scores[i], sizeof bits);
        min_bits = RK_MIN(min_bits, bits);
        max_bits = RK_MAX(max_bits, bits);
    }
    memcpy(score_bounds, (uint32_t[]){min_bits, max_bits}, sizeof score_bounds);
    bool are_all_numbers = score_bounds[1] > 0 || max_bits == 0;
    if (!are_all_numbers) {
        score_bounds[0] = 0;
        score_bounds[1] = INFINITY;
    }
    /* Most tiles have low scores, so an exponential search from the start avoids cache misses. */
    size_t search_limit = 1;
    while (search_limit < histogram->edge_count && histogram->edges[search_limit] <= score_bounds[1])
        search_limit *= 4;
    find_bins(histogram->edges, RK_MIN(search_limit, histogram->edge_count), score_bounds, 2, bin_bounds);
    return are_all_numbers;
}

/* Neighboring cells have similar scores, so a tile spans few bins, and usually only one. */
static rk_status count_absences(rk_context *, void *data, const rk_scanned_tile *scanned) {
    const species_batch *batch = data;
    species_state *state = &batch->states[scanned->target_index];
    const rk_histogram *histogram = &state->histogram;
    const rk_tile *present = rk_cell_set_find_tile(&state->truth.present, scanned->tile);
    rk_tile_bitset absent = scanned->allowed;
    for (size_t word = 0; present && word < RK_TILE_WORD_COUNT; word++)
        absent.words[word] &= ~present->bits.words[word];

    uint32_t bin_bounds[2], bins[RK_TILE_CELL_COUNT];
    uint16_t slots[RK_TILE_CELL_COUNT] = {};
    float scores[RK_TILE_CELL_COUNT];
    bool are_all_numbers = find_bin_bounds(histogram, scanned->scores, scanned->count, bin_bounds);
    /* Only scores of at least min_searched are binned one by one; NaN means none. The others are added to the
     * first bin as a total, which is impossible if there are several strata or NaN scores. */
    float min_searched = !are_all_numbers || histogram->stratum_count > 1 ? 0
                         : bin_bounds[1] > bin_bounds[0] ? histogram->edges[bin_bounds[0] + 1]
                                                         : NAN;
    size_t searched_count = 0;
    for (size_t i = 0; !isnan(min_searched) && i < scanned->count; i++) {
        slots[searched_count] = scanned->slots[i];
        scores[searched_count] = scanned->scores[i];
        searched_count +=
            (scanned->scores[i] >= min_searched) & rk_tile_bitset_contains(&absent, scanned->slots[i]);
    }
    find_bins(histogram->edges + bin_bounds[0], bin_bounds[1] - bin_bounds[0] + 1, scores, searched_count,
              bins);

    rk_score_bin *first_bin = histogram->bins + bin_bounds[0] * histogram->stratum_count;
    pthread_mutex_lock(&state->mutex);
    if (min_searched != 0)
        first_bin->absence_count += (uint32_t)(rk_tile_bitset_count_cells(absent) - searched_count);
    for (size_t i = 0; i < searched_count; i++)
        first_bin[bins[i] * histogram->stratum_count +
                  get_stratum(batch, state, rk_tile_get_cell(scanned->tile, slots[i]))]
            .absence_count++;
    pthread_mutex_unlock(&state->mutex);
    return RK_OK;
}

/* Absences that no scan visited are either masked, or outside the species' support and so score 0. They are
 * divided among the strata in proportion to the strata's expected sizes. */
static void count_unvisited_absences(const species_batch *batch, size_t index) {
    const species_state *state = &batch->states[index];
    const rk_histogram *histogram = &state->histogram;
    const rk_model *model = batch->request->model;
    size_t masked_row = histogram->edge_count * histogram->stratum_count;
    size_t unvisited_count = (state->truth.surveyed ? rk_cell_set_count_cells(state->truth.surveyed)
                                                    : rk_get_cell_count(batch->request->truth->resolution)) -
                             state->presence_count;
    for (size_t i = 0; i < masked_row; i++)
        unvisited_count -= histogram->bins[i].absence_count;
    bool are_masked = !rk_model_is_zero_outside_support(model) ||
                      rk_scan_is_exhaustive(model, &batch->range_plan, &batch->targets[index]);
    rk_score_bin *bins = histogram->bins + (are_masked ? masked_row : 0);
    for (size_t stratum = 0, assigned_count = 0; stratum < histogram->stratum_count; stratum++) {
        size_t cumulative_count =
            stratum + 1 < histogram->stratum_count
                ? (size_t)((double)unvisited_count * batch->plan->subsample_percents[stratum] / 100)
                : unvisited_count;
        bins[stratum].absence_count += (uint32_t)(cumulative_count - assigned_count);
        assigned_count = cumulative_count;
    }
}

static rk_status finish_histogram(rk_context *, void *data, size_t index, size_t) {
    const species_batch *batch = data;
    count_unvisited_absences(batch, index);
    batch->plan->consume(batch->plan->user, batch->first + index, &batch->states[index].histogram);
    return RK_OK;
}

/* Adds species to an empty batch until their histograms would fill half the memory budget. */
static rk_status read_expert_ranges(rk_context *ctx, species_batch *batch) {
    size_t max_count = RK_MIN(batch->plan->request_count - batch->first,
                              rk_model_limit_batch_size(batch->request->model, MAX_BATCH_SPECIES));
    size_t bytes_per_presence =
        sizeof(uint64_t) + sizeof(float) + (batch->plan->subsample_count + 1) * sizeof(rk_score_bin);
    RK_TRY(RK_NEW(batch->states, max_count));
    for (size_t total_bytes = 0; batch->count < max_count && total_bytes < rk_get_memory_budget(ctx) / 2;) {
        species_batch chunk = *batch;
        chunk.first += batch->count;
        chunk.states += batch->count;
        chunk.count = RK_MIN(READ_CHUNK_SPECIES, max_count - batch->count);
        batch->count += chunk.count;
        RK_TRY(rk_parallel_for(ctx, nullptr, chunk.count, read_expert_range, &chunk));
        for (size_t i = 0; i < chunk.count; i++)
            total_bytes += chunk.states[i].presence_count * bytes_per_presence;
    }
    return RK_OK;
}

static rk_status build_batch_histograms(rk_context *ctx, species_batch *batch) {
    const rk_model *model = batch->request->model;
    const rk_histogram_request *requests = batch->plan->requests + batch->first;
    RK_TRY(RK_NEW(batch->targets, batch->count));
    for (size_t i = 0; i < batch->count; i++)
        batch->targets[i] = (rk_scan_target){.species = requests[i].species,
                                             .cell_filter = &batch->states[i].truth.present,
                                             .includes_zero_scores = requests[i].includes_zero_scores};
    RK_TRY(rk_scan_tiles(ctx, model, &batch->range_plan, batch->targets, batch->count,
                         "Scoring the expert ranges", collect_presence_scores, batch));
    RK_TRY(rk_parallel_for(ctx, nullptr, batch->count, create_bins, batch));
    for (size_t i = 0; i < batch->count; i++)
        batch->targets[i].cell_filter = batch->states[i].truth.surveyed;
    RK_TRY(rk_scan_tiles(ctx, model, &batch->range_plan, batch->targets, batch->count,
                         "Scoring the other cells", count_absences, batch));
    return rk_parallel_for(ctx, nullptr, batch->count, finish_histogram, batch);
}

rk_status rk_build_histograms(rk_context *ctx, const rk_threshold_request *request,
                              const rk_histogram_plan *plan) {
    if (request->model->min_score < 0)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "the minimum score is %g; expected 0 or more for ranking against expert maps; "
                       "export probabilities, or generate ranges and evaluate those",
                       request->model->min_score);
    for (size_t first = 0; first < plan->request_count;) {
        RK_AUTO(species_batch) batch = {
            .request = request,
            .plan = plan,
            .range_plan = {.mask = *request->mask, .resolution = (size_t)request->truth->resolution},
            .first = first};
        RK_TRY(read_expert_ranges(ctx, &batch));
        RK_TRY(build_batch_histograms(ctx, &batch));
        first += batch.count;
    }
    return RK_OK;
}
