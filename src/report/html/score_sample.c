#include "report/html/score_sample.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "models/scorer.h"
#include "thresholds/cell_pool.h"

#include <float.h>

/* page/threshold.js must use the same step size and the same clamped log-odds. */
constexpr double STEPS_PER_LOG_ODDS = 64;

static double compute_log_odds(double score) {
    score = RK_CLAMP(score, FLT_MIN, 1 - FLT_EPSILON / 2);
    return log(score / (1 - score));
}

typedef struct {
    int resolution;
    rk_cell_list cells;     /* ascending */
    uint32_t *pool_indexes; /* of those cells among the sampled cells of all species */
    float *scores;
} cell_sample;

/* Each array has an item for each payload. It owns only `samples`. */
typedef struct {
    rk_species_payloads *payloads;
    const rk_threshold_row *rows;
    const rk_range *ranges;
    size_t max_cell_count;
    cell_sample *samples;
} sampling_job;

static void sampling_job_free(sampling_job *job) {
    for (size_t i = 0; job->samples && i < job->payloads->count; i++) {
        rk_cell_list_free(&job->samples[i].cells);
        free(job->samples[i].pool_indexes);
        free(job->samples[i].scores);
    }
    free(job->samples);
}

static size_t get_widest_level(const rk_threshold_row *row) {
    return isnan(row->levels[RK_LEVEL_POSSIBLE]) ? RK_LEVEL_RANGE : RK_LEVEL_POSSIBLE;
}

/* True for three of a parent's seven children, no two of which are neighbors. Sampling only these gives a
 * density between those of two resolutions. */
static bool is_alternate_child(rk_cell cell) {
    return cell % 7 == 1 || cell % 7 == 2 || cell % 7 == 4;
}

static rk_status sample_cells(rk_context *ctx, void *data, size_t index, size_t) {
    const sampling_job *job = data;
    const rk_cell_set *set = &job->ranges[index].levels[get_widest_level(&job->rows[index])];
    cell_sample *sample = &job->samples[index];
    size_t expected_count = rk_cell_set_count_cells(set);
    rk_cell stride = 1; /* the number of the set's cells that descend from one sampled cell */
    for (sample->resolution = set->resolution; 3 * expected_count > 7 * job->max_cell_count;
         sample->resolution--) {
        expected_count /= 7;
        stride *= 7;
    }
    for (size_t t = 0; t < set->tile_count; t++) {
        rk_cell first_cell = rk_tile_get_cell(set->tiles[t].id, 0);
        for (size_t slot = (stride - first_cell % stride) % stride; slot < RK_TILE_CELL_COUNT;
             slot += stride) {
            rk_cell cell = (first_cell + (rk_cell)slot) / stride;
            if (rk_tile_bitset_contains(&set->tiles[t].bits, slot) &&
                (expected_count <= job->max_cell_count || is_alternate_child(cell)))
                RK_TRY(rk_cell_list_add(ctx, &sample->cells, cell));
        }
    }
    RK_TRY(RK_NEW(sample->pool_indexes, sample->cells.count));
    return RK_NEW(sample->scores, sample->cells.count);
}

/* Scores all the samples of one resolution together, so that a cell that several share is prepared once. */
static rk_status score_samples(rk_context *ctx, const sampling_job *job, rk_scorer *scorer, int resolution) {
    RK_AUTO(rk_cell_list) all_cells = {};
    RK_AUTO_FREE rk_pool_selection *selections = nullptr;
    size_t selection_count = 0;
    for (size_t i = 0; i < job->payloads->count; i++)
        for (size_t c = 0; job->samples[i].resolution == resolution && c < job->samples[i].cells.count; c++)
            RK_TRY(rk_cell_list_add(ctx, &all_cells, job->samples[i].cells.cells[c]));
    if (all_cells.count == 0)
        return RK_OK;
    rk_cell_pool pool = {.resolution = resolution,
                         .cells = all_cells.cells,
                         .count = rk_cells_deduplicate(all_cells.cells, all_cells.count, nullptr)};
    RK_TRY(RK_NEW(selections, job->payloads->count));
    for (size_t i = 0; i < job->payloads->count; i++) {
        const cell_sample *sample = &job->samples[i];
        if (sample->resolution != resolution)
            continue;
        for (size_t c = 0; c < sample->cells.count; c++)
            sample->pool_indexes[c] = (uint32_t)rk_cells_find(pool.cells, pool.count, sample->cells.cells[c]);
        selections[selection_count++] = (rk_pool_selection){.species = job->rows[i].species,
                                                            .count = sample->cells.count,
                                                            .cell_indexes = sample->pool_indexes,
                                                            .scores = sample->scores};
    }
    return rk_cell_pool_score_selections(ctx, &pool, scorer, selections, selection_count);
}

static rk_status add_sample(rk_context *ctx, void *data, size_t index, size_t) {
    const sampling_job *job = data;
    const cell_sample *sample = &job->samples[index];
    rk_payload *payload = &job->payloads->items[index].payload;
    RK_AUTO(rk_cell_set) set = {.resolution = sample->resolution};
    RK_AUTO_FREE uint32_t *quantized_scores = nullptr;
    double min_log_odds = compute_log_odds(job->rows[index].levels[get_widest_level(&job->rows[index])]);
    RK_TRY(RK_NEW(quantized_scores, sample->cells.count));
    for (size_t c = 0; c < sample->cells.count; c++) {
        quantized_scores[c] =
            (uint32_t)fmax(STEPS_PER_LOG_ODDS * (compute_log_odds(sample->scores[c]) - min_log_odds), 0);
        RK_TRY(rk_cell_set_insert(ctx, &set, sample->cells.cells[c]));
    }
    RK_TRY(rk_payload_add_cell_set(ctx, payload, "sampled", &set));
    return rk_payload_add_integers(ctx, payload, "scores", quantized_scores, sample->cells.count);
}

rk_status rk_species_payloads_add_scores(rk_context *ctx, rk_species_payloads *payloads,
                                         const rk_model *model, const rk_threshold_row *rows,
                                         const rk_range *ranges, size_t max_cell_count) {
    RK_AUTO(sampling_job) job = {
        .payloads = payloads, .rows = rows, .ranges = ranges, .max_cell_count = max_cell_count};
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    RK_TRY(RK_NEW(job.samples, payloads->count));
    RK_TRY(rk_scorer_new(ctx, model, &scorer));
    RK_TRY(rk_parallel_for(ctx, nullptr, payloads->count, sample_cells, &job));
    for (int resolution = 0; resolution <= RK_MAX_RESOLUTION; resolution++)
        RK_TRY(score_samples(ctx, &job, scorer, resolution));
    return rk_parallel_for(ctx, nullptr, payloads->count, add_sample, &job);
}
