/* Scores a model of any kind. The scorer owns each thread's scratch memory, splits work into blocks, and
 * runs the kind's prepare, score and confine steps.
 *
 *     RK_AUTO_PTR(rk_scorer) scorer = nullptr;
 *     RK_TRY(rk_scorer_new(ctx, model, &scorer));
 *     RK_TRY(rk_scorer_score_points(ctx, scorer, 0, points, point_count, &species, 1, scores, point_count));
 *
 * `thread` is the thread index of an rk_task, or 0 outside parallel loops. Different threads may share one
 * scorer. Scoring fails only if reading a layer fails or the GPU does. */
#pragma once

#include "data/sites.h"
#include "grid/cell_set.h"
#include "kernels/spatial.h"
#include "models/model.h"

typedef struct rk_scorer rk_scorer;

/* `model` must be open, and must outlive the scorer. The caller frees *out. */
rk_status rk_scorer_new(rk_context *ctx, const rk_model *model, rk_scorer **out);
void rk_scorer_free(rk_scorer *scorer);
RK_DEFINE_CLEANUP(rk_scorer, rk_scorer_free);

/* Sets scores[i * stride + j] to the unconfined score of species[i] at points[j]. */
rk_status rk_scorer_score_points(rk_context *ctx, rk_scorer *scorer, size_t thread, const rk_point *points,
                                 size_t point_count, const size_t *species, size_t species_count,
                                 float *scores, size_t stride);

/* Like rk_scorer_score_points. If `sites` has predictor values and the model is thresholded at sites, those
 * values are used instead of the layers. */
rk_status rk_scorer_score_sites(rk_context *ctx, rk_scorer *scorer, size_t thread, const rk_sites *sites,
                                const size_t *species, size_t species_count, float *scores, size_t stride);

/* Sets scores[j] to the score that `species` would have at site j if the predictors there were
 * altered_values[j][predictor] instead of sites->values. Where the model also samples the layers around a
 * site, those samples are altered in the same way. */
rk_status rk_scorer_score_altered_sites(rk_context *ctx, rk_scorer *scorer, size_t thread,
                                        const rk_sites *sites, const float *altered_values, size_t species,
                                        float *scores);

/* One species to score in rk_scorer_score_block. */
typedef struct {
    size_t species;
    size_t tag; /* for the caller's own use */
    /* If true, a species that scores below min_threshold on the whole block may be skipped. On a tile, scores
     * below min_threshold may also be approximated by 0, and those above max_threshold by 1. */
    bool has_thresholds;
    float min_threshold, max_threshold;
    rk_tile_bitset cells; /* set by the scorer to the result of get_cells */
} rk_species_request;

/* A block of points, and the callbacks that supply species and receive their scores. */
typedef struct {
    const rk_point *points;
    size_t point_count; /* 1 to RK_BLOCK_POINTS */
    bool is_confined;   /* set scores outside a species' study area to 0 */
    void *user;         /* passed to the callbacks */
    /* Fills *out, which is zeroed, with the next species. Returns false if there are no more. */
    bool (*next_species)(void *user, rk_species_request *out);
    /* Receives scores[point_count] of a species that was not skipped. They are valid during the call. */
    rk_status (*consume)(rk_context *ctx, void *user, const rk_species_request *request, const float *scores);

    /* The rest is set only if the points are the centers of cells in one tile. */
    int resolution;
    const uint16_t *slots; /* each point's slot in the tile, ascending */
    /* Returns the slots for which the species with this `tag` needs scores. An empty set skips it. */
    rk_tile_bitset (*get_cells)(void *user, size_t tag);
} rk_block_request;

/* Scores any number of species on one block, doing the work that they share only once. */
rk_status rk_scorer_score_block(rk_context *ctx, rk_scorer *scorer, size_t thread,
                                const rk_block_request *request);

/* For a model with has_habitat, from `consume` only. Of the block's points, sets is_habitat[i] to whether
 * is_in_range[i] is true and the terrain or depth there suits `species`. */
void rk_scorer_find_habitat(rk_scorer *scorer, size_t thread, size_t species, const bool *is_in_range,
                            bool *is_habitat);
