#include "evaluation/holdout.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "evaluation/record_folds.h"
#include "evaluation/threshold_selection.h"
#include "geodata/land.h"
#include "models/scorer.h"
#include "thresholds/score_samples.h"

constexpr size_t BACKGROUND_SIZE = RK_BLOCK_POINTS;
constexpr size_t MAX_BACKGROUND_ATTEMPTS = 50 * BACKGROUND_SIZE;
constexpr double MIN_SPREAD_KM = 25;

typedef struct {
    const rk_fit_request *request; /* with all the records */
    const rk_model *full_model;
    const rk_region *land;
    uint8_t *record_folds;
    uint32_t *block_divisors;
    /* Sums over the folds so far, by species of the model. Each fold is weighted by its held-out cells. */
    size_t *held_out_counts;
    rk_holdout_score *score_sums;
} holdout_job;

static void holdout_job_free(holdout_job *job) {
    free(job->record_folds);
    free(job->block_divisors);
    free(job->held_out_counts);
}

typedef struct {
    const holdout_job *job;
    size_t fold;
    const rk_threshold_row *thresholds; /* of the refit */
    rk_scorer *scorer;                  /* of the refit */
} fold_job;

typedef struct {
    rk_cell *blocks; /* ascending */
    size_t count;
    rk_cell divisor; /* a footprint cell divided by this is its block */
} block_list;

/* Samples up to BACKGROUND_SIZE points in the species' realm, and returns their count. Each is displaced from
 * one of the footprint's `positions` by the median distance between those. Like held-out records, they avoid
 * `training` blocks. */
static size_t sample_background(const holdout_job *job, size_t species, const rk_vector *positions,
                                block_list training, rk_point *points) {
    rk_footprint footprint = rk_footprints_get(&job->full_model->footprints, species);
    rk_random random =
        rk_random_stream(job->request->seed, job->full_model->species.items[species], "holdout background");
    float distances_km[BACKGROUND_SIZE];
    for (size_t i = 0; i < BACKGROUND_SIZE; i++) {
        rk_vector origin = positions[rk_random_below(&random, footprint.cell_count)];
        distances_km[i] =
            (float)rk_get_chord_km(origin, positions[rk_random_below(&random, footprint.cell_count)]);
    }
    rk_sort_floats(distances_km, BACKGROUND_SIZE);
    double spread_km = RK_MAX(rk_compute_quantile(distances_km, BACKGROUND_SIZE, 0.5), MIN_SPREAD_KM);
    size_t count = 0;
    for (size_t attempt = 0; attempt < MAX_BACKGROUND_ATTEMPTS && count < BACKGROUND_SIZE; attempt++) {
        rk_vector origin = positions[rk_random_below(&random, footprint.cell_count)];
        points[count] =
            rk_point_from_vector(rk_vector_add_scaled(origin, 1, rk_sample_direction(&random, spread_km)));
        rk_realm realm =
            rk_region_contains(job->land, points[count]) ? RK_REALM_LAND | RK_REALM_FRESHWATER : RK_REALM_SEA;
        rk_cell block = rk_cell_from_point(points[count], RK_FOOTPRINT_RESOLUTION) / training.divisor;
        count += (footprint.realm & realm) &&
                 rk_cells_find(training.blocks, training.count, block) == training.count;
    }
    return count;
}

/* Compacts `scores`, and returns the new count. */
static size_t remove_nan_scores(float *scores, size_t count) {
    rk_score_list list = {.values = scores, .count = count};
    rk_score_list_remove_nan(&list);
    return list.count;
}

static rk_status score_held_out_cells(rk_context *ctx, void *data, size_t species, size_t thread) {
    const fold_job *refit = data;
    const holdout_job *job = refit->job;
    const rk_records *records = job->request->records;
    size_t record_species = job->request->selected_species[species];
    size_t record_count = rk_records_get_count(records, record_species), cell_count = 0;
    RK_AUTO_FREE rk_cell *blocks = nullptr;
    RK_AUTO_FREE rk_cell *cells = nullptr;
    RK_AUTO_FREE rk_vector *positions = nullptr;
    RK_AUTO_FREE rk_point *points = nullptr;
    RK_AUTO_FREE float *scores = nullptr;
    RK_TRY(RK_NEW(blocks, record_count));
    RK_TRY(RK_NEW(cells, record_count));
    RK_TRY(RK_NEW(points, record_count + BACKGROUND_SIZE));
    RK_TRY(RK_NEW(scores, record_count + BACKGROUND_SIZE));
    block_list training = {.blocks = blocks, .divisor = job->block_divisors[record_species]};
    for (size_t i = records->offsets[record_species]; i < records->offsets[record_species + 1]; i++) {
        rk_cell cell = rk_cell_from_point(records->points[i], RK_FOOTPRINT_RESOLUTION);
        if (job->record_folds[i] == refit->fold)
            cells[cell_count++] = cell;
        else
            training.blocks[training.count++] = cell / training.divisor;
    }
    training.count = rk_cells_deduplicate(training.blocks, training.count, nullptr);
    cell_count = rk_cells_deduplicate(cells, cell_count, nullptr);
    if (cell_count == 0)
        return RK_OK;

    for (size_t i = 0; i < cell_count; i++)
        points[i] = rk_cell_get_center(cells[i], RK_FOOTPRINT_RESOLUTION);
    RK_TRY(rk_footprint_compute_positions(ctx, rk_footprints_get(&job->full_model->footprints, species),
                                          &positions));
    size_t background_count = sample_background(job, species, positions, training, points + cell_count);
    RK_TRY(rk_scorer_score_points(ctx, refit->scorer, thread, points, cell_count + background_count, &species,
                                  1, scores, 0));
    for (size_t i = 0; i < cell_count; i++)
        job->score_sums[species].recall += scores[i] >= refit->thresholds[species].levels[RK_LEVEL_RANGE];
    size_t scored_count = remove_nan_scores(scores, cell_count);
    job->score_sums[species].auroc +=
        (double)cell_count * rk_compute_auroc(scores, scored_count, scores + cell_count,
                                              remove_nan_scores(scores + cell_count, background_count));
    job->held_out_counts[species] += cell_count;
    return RK_OK;
}

static rk_status evaluate_fold(rk_context *ctx, const holdout_job *job, size_t fold,
                               const rk_rule_options *rule) {
    RK_AUTO(rk_records) training = {};
    RK_AUTO(rk_model) model = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    rk_fit_request request = *job->request;
    request.records = &training;
    request.checkpoints = nullptr;
    RK_TRY(rk_exclude_record_fold(ctx, job->request->records, job->record_folds, fold, &training));
    RK_TRY(rk_model_fit(ctx, &request, &model));
    RK_TRY(rk_select_thresholds_for_fit(ctx, &request, &model, rule, &thresholds));
    RK_TRY(rk_scorer_new(ctx, &model, &scorer));
    fold_job refit = {.job = job, .fold = fold, .thresholds = thresholds.rows, .scorer = scorer};
    return rk_parallel_for(ctx, "Scoring held-out records", request.selected_count, score_held_out_cells,
                           &refit);
}

rk_status rk_evaluate_holdout(rk_context *ctx, const rk_fit_request *request, const rk_model *model,
                              const rk_rule_options *rule, rk_holdout_score *scores) {
    const rk_records *records = request->records;
    RK_AUTO(holdout_job) job = {.request = request, .full_model = model, .score_sums = scores};
    RK_TRY(rk_get_land_region(ctx, &job.land));
    RK_TRY(RK_NEW(job.record_folds, records->offsets[records->species.count]));
    RK_TRY(RK_NEW(job.block_divisors, records->species.count));
    RK_TRY(RK_NEW(job.held_out_counts, model->species.count));
    for (size_t i = 0; i < model->species.count; i++)
        scores[i] = (rk_holdout_score){};
    RK_TRY(rk_assign_record_folds(ctx, records, request->seed, job.record_folds, job.block_divisors));
    for (size_t fold = 0; fold < RK_RECORD_FOLD_COUNT; fold++)
        RK_TRY(evaluate_fold(ctx, &job, fold, rule));
    for (size_t i = 0; i < model->species.count; i++) {
        double cell_count = job.held_out_counts[i] ? (double)job.held_out_counts[i] : NAN;
        scores[i] = (rk_holdout_score){scores[i].recall / cell_count, scores[i].auroc / cell_count};
    }
    return RK_OK;
}
