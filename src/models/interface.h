/* The interface that a model kind implements. Only src/models and test doubles include this header; other
 * code uses models/model.h and models/scorer.h.
 *
 * To add a kind, define an rk_model_kind, declare it at the end of this file, and list it in registry.c. */
#pragma once

#include "data/predictors.h"
#include "data/tensors.h"
#include "grid/cell_set.h"
#include "kernels/spatial.h"

typedef struct rk_fit_request rk_fit_request;
typedef struct rk_model rk_model;
typedef struct rk_model_kind rk_model_kind;
typedef struct rk_range_areas rk_range_areas;
typedef struct rk_scorer rk_scorer;

/* The maximum number of species in one call of score_block. */
constexpr size_t RK_BLOCK_SPECIES = 64;

/* The points that one thread scores at once, and the resulting scores. */
typedef struct {
    float scores[RK_BLOCK_SPECIES][RK_BLOCK_POINTS];
    rk_point points[RK_BLOCK_POINTS];
    size_t point_count;
    /* [point][predictor], to use instead of sampling the layers; or nullptr. Only kinds that are pointwise or
     * have get_species_layers read it. */
    const float *values;
    void *scratch; /* rk_model.scratch_bytes bytes, aligned to 64, for the kind's own use */
} rk_block;

/* The argument of score_cells, for a block whose points are the centers of cells in one tile. */
typedef struct {
    int resolution;
    const uint16_t *slots; /* each point's slot in the tile, ascending */
    rk_tile_bitset cells;  /* the slots that need a score */
    float min_threshold, max_threshold;
} rk_cell_query;

struct rk_model_kind {
    const char *name, *default_rule;

    /* Capabilities. models/kind.h and models/model.h describe those that have a query. */
    bool accepts_layers, accepts_categorical;
    bool supports_fine_resolution; /* narrow ranges are mapped at H3 resolution 6 by default */
    bool is_calibrated;
    bool has_optional_footprints; /* it can be imported, or fitted on tables, without footprints */
    bool is_pointwise, needs_background, fits_species_independently;
    bool uses_network_options;
    bool counts_distinct_points;      /* see rk_footprint_options */
    const struct rk_learner *learner; /* for a kind that wraps one learner; otherwise nullptr */

    /* Adds the fitted tensors to `model`, whose species, footprints, summaries and layers are set. */
    rk_status (*fit)(rk_context *ctx, const rk_fit_request *request, rk_model *model);
    /* Optional. Converts the tensors of a file of `format_version` to the current format. */
    rk_status (*migrate)(rk_context *ctx, int format_version, rk_tensors *tensors);
    /* Validates the tensors, and sets model->state and model->scratch_bytes. */
    rk_status (*open)(rk_context *ctx, rk_model *model);
    /* Releases a non-null model->state, which may be partly initialized. If nullptr, free is used. */
    void (*destroy)(void *state);
    /* Optional. Moves the scoring of an open model to the GPU, where scores must be bit-identical. */
    rk_status (*use_gpu)(rk_context *ctx, rk_model *model);

    /* Optional. Computes into block->scratch what all species share. Each call that samples the layers must
     * pass one point at or near each of the block's, in order: rk_scorer_score_altered_sites relies on it. */
    rk_status (*prepare_block)(rk_context *ctx, const rk_model *model, rk_block *block);
    /* Fills block->scores[i] for species[i] on a prepared block. Scores are in [0, 1], or NaN if a pointwise
     * model has none. A score must depend only on its species and point, bit for bit. */
    rk_status (*score_block)(rk_context *ctx, const rk_model *model, rk_block *block, const size_t *species,
                             size_t species_count);
    /* Optional, for a kind whose cost is mostly in prepare_block. Fills scores[i] for species[i] at point
     * number `point` of a prepared block, bit-identical to score_block. */
    void (*score_point)(const rk_model *model, rk_block *block, size_t point, const size_t *species,
                        size_t species_count, float *scores);
    /* Optional. Scores one species on a prepared block. It may approximate a score below
     * query->min_threshold by 0, and one above query->max_threshold by 1. */
    void (*score_cells)(const rk_model *model, rk_block *block, size_t species, const rk_cell_query *query,
                        float *scores);
    /* Optional, for a model with has_habitat. Sets is_habitat[i] at each point of a prepared block where
     * is_in_range[i] is true. */
    void (*find_habitat)(const rk_model *model, rk_block *block, size_t species, const bool *is_in_range,
                         bool *is_habitat);
    /* Optional. Implements rk_model_estimate_f1. */
    double (*estimate_f1)(const rk_model *model, size_t species, rk_range_areas areas);
    /* Optional. Returns true only if `species` scores below `threshold` at all of a prepared block's points.
     */
    bool (*is_block_below)(const rk_model *model, rk_block *block, size_t species, float threshold);

    /* Optional. Returns false only if `species` scores 0 throughout `cap`, after `confine` if there is one.
     */
    bool (*support_intersects_cap)(const rk_model *model, size_t species, rk_cap cap);
    /* Optional. They implement the rk_model_ functions of similar names. `confine` gets 1 to RK_BLOCK_POINTS
     * points. */
    void (*confine)(const rk_model *model, size_t species, const rk_point *points, size_t point_count,
                    float *scores);
    bool (*has_study_buffers)(const rk_model *model);
    bool (*is_constant)(const rk_model *model, size_t species);

    /* Optional, for a kind that reads each species' scores from its own raster. They return that raster, and
     * the H3 resolution that preserves its detail. */
    const rk_predictors *(*get_species_layers)(const rk_model *model, size_t species);
    int (*get_native_resolution)(const rk_model *model, size_t species);
};

/* Copies `point_count` points (1 to RK_BLOCK_POINTS) into the block of `thread`, prepares it, and sets *out
 * to it. It stays valid until that thread uses `scorer` again. */
rk_status rk_scorer_prepare_block(rk_context *ctx, rk_scorer *scorer, size_t thread, const rk_point *points,
                                  size_t point_count, rk_block **out);

extern const rk_model_kind rk_auto_kind, rk_sinr_kind, rk_hull_kind, rk_buffer_kind, rk_ensemble_kind;
