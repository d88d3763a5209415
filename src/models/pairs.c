#include "models/pairs.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "models/interface.h"
#include "models/scorer.h"

#include <math.h>

static const char STAGE[] = "Scoring";
constexpr size_t PAIRS_PER_TASK = 16 * (size_t)RK_BLOCK_POINTS;

typedef struct {
    uint32_t point;
    uint32_t offset; /* among that point's pairs */
} pair_location;

typedef struct {
    const rk_model *model;
    const rk_pairs *pairs;
    rk_scorer *scorer;
    const pair_location *sorted; /* by species, without the skipped pairs */
    size_t sorted_count;
} pair_job;

/* Scores the pairs of point number `point`, which is at `block_index` in the prepared `block`. */
static void score_point_pairs(const pair_job *job, rk_block *block, size_t block_index, size_t point) {
    const rk_pairs *pairs = job->pairs;
    size_t species[RK_BLOCK_SPECIES], pair_indexes[RK_BLOCK_SPECIES];
    float scores[RK_BLOCK_SPECIES];
    for (size_t next = pairs->offsets[point], end = pairs->offsets[point + 1]; next < end;) {
        size_t count = 0;
        for (; next < end && count < RK_BLOCK_SPECIES; next++)
            if (pairs->species[next] != RK_NO_SPECIES) {
                pair_indexes[count] = next;
                species[count++] = pairs->species[next];
            }
        job->model->kind->score_point(job->model, block, block_index, species, count, scores);
        for (size_t i = 0; i < count; i++)
            pairs->scores[pair_indexes[i]] = scores[i];
    }
}

/* Task `index` scores the pairs of one block of points. */
static rk_status score_by_point(rk_context *ctx, void *data, size_t index, size_t thread) {
    const pair_job *job = data;
    size_t first = index * RK_BLOCK_POINTS, count = RK_MIN(RK_BLOCK_POINTS, job->pairs->point_count - first);
    rk_point points[RK_BLOCK_POINTS] = {};
    rk_block *block = nullptr;
    for (size_t i = 0; i < count; i++)
        points[i] =
            isnan(job->pairs->points[first + i].longitude) ? (rk_point){} : job->pairs->points[first + i];
    RK_TRY(rk_scorer_prepare_block(ctx, job->scorer, thread, points, count, &block));
    for (size_t i = 0; i < count; i++)
        score_point_pairs(job, block, i, first + i);
    return RK_OK;
}

static size_t get_pair_index(const pair_job *job, size_t sorted_index) {
    return job->pairs->offsets[job->sorted[sorted_index].point] + job->sorted[sorted_index].offset;
}

/* Task `index` scores PAIRS_PER_TASK of the sorted pairs, in blocks that each have one species. */
static rk_status score_by_species(rk_context *ctx, void *data, size_t index, size_t thread) {
    const pair_job *job = data;
    const rk_pairs *pairs = job->pairs;
    rk_point points[RK_BLOCK_POINTS];
    float scores[RK_BLOCK_POINTS];
    size_t end = RK_MIN((index + 1) * PAIRS_PER_TASK, job->sorted_count);
    for (size_t next = index * PAIRS_PER_TASK; next < end;) {
        size_t first = next, species = pairs->species[get_pair_index(job, first)], count = 0;
        for (; next < end && count < RK_BLOCK_POINTS && pairs->species[get_pair_index(job, next)] == species;
             next++)
            points[count++] = pairs->points[job->sorted[next].point];
        RK_TRY(rk_scorer_score_points(ctx, job->scorer, thread, points, count, &species, 1, scores, 0));
        if (pairs->is_confined)
            rk_model_confine_scores(job->model, species, points, count, scores);
        for (size_t i = 0; i < count; i++)
            pairs->scores[get_pair_index(job, first + i)] = scores[i];
    }
    return RK_OK;
}

/* Counting sort of the pairs that are not skipped. The caller frees *sorted. */
static rk_status sort_by_species(rk_context *ctx, const rk_pairs *pairs, size_t species_count,
                                 pair_location **sorted, size_t *sorted_count) {
    RK_AUTO_FREE size_t *cursors = nullptr;
    RK_TRY(RK_NEW(cursors, species_count + 1));
    for (size_t i = 0; i < pairs->offsets[pairs->point_count]; i++)
        if (pairs->species[i] != RK_NO_SPECIES)
            cursors[pairs->species[i] + 1]++;
    for (size_t s = 0; s < species_count; s++)
        cursors[s + 1] += cursors[s];
    *sorted_count = cursors[species_count];
    RK_TRY(RK_NEW(*sorted, *sorted_count));
    for (size_t point = 0; point < pairs->point_count; point++)
        for (size_t i = pairs->offsets[point]; i < pairs->offsets[point + 1]; i++)
            if (pairs->species[i] != RK_NO_SPECIES)
                (*sorted)[cursors[pairs->species[i]]++] =
                    (pair_location){(uint32_t)point, (uint32_t)(i - pairs->offsets[point])};
    return RK_OK;
}

rk_status rk_model_score_pairs(rk_context *ctx, const rk_model *model, const rk_pairs *pairs) {
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    RK_TRY(rk_scorer_new(ctx, model, &scorer));
    pair_job job = {.model = model, .pairs = pairs, .scorer = scorer};
    if (model->kind->score_point)
        return rk_parallel_for(ctx, STAGE, rk_divide_up(pairs->point_count, RK_BLOCK_POINTS), score_by_point,
                               &job);
    RK_AUTO_FREE pair_location *sorted = nullptr;
    RK_TRY(sort_by_species(ctx, pairs, model->species.count, &sorted, &job.sorted_count));
    job.sorted = sorted;
    return rk_parallel_for(ctx, STAGE, rk_divide_up(job.sorted_count, PAIRS_PER_TASK), score_by_species,
                           &job);
}
