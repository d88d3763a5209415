/* Scores a batch of species on the H3 cells of their maps. Each tile is prepared once for all the species
 * whose support (the area where scores can be positive) intersects it. */
#pragma once

#include "models/scorer.h"
#include "ranges/mask.h"

/* Where and how maps are scored. */
typedef struct {
    rk_mask mask;
    size_t resolution;     /* the value of --resolution, or RK_UNSET */
    bool is_exhaustive;    /* no score is approximated or skipped */
    bool is_distributed;   /* each rank scans only its partition of the tiles */
    bool includes_habitat; /* generated ranges have their habitat; requires rk_model.has_habitat */

    rk_shape allowed_shape, study_shape; /* the polygons of the mask's regions, or empty */
    struct rk_outliner *outliner;        /* nullptr unless outlines are smooth */
} rk_range_plan;

/* One species to score. */
typedef struct {
    size_t species;                 /* index in the model */
    const rk_cell_set *cell_filter; /* the only cells to score; nullptr for the species' whole support */
    bool includes_zero_scores;      /* also score the cells outside its support */
    /* If true, a score below min_threshold may be skipped or approximated by 0, and one above max_threshold
     * by 1. */
    bool has_thresholds;
    float min_threshold, max_threshold;
} rk_scan_target;

/* One target's scores on `count` cells of a tile. */
typedef struct {
    size_t target_index, tile, count;
    const uint16_t *slots; /* the slot of each score, ascending */
    const float *scores;
    rk_tile_bitset allowed; /* never empty; scores at other slots must be ignored */
    rk_scorer *scorer;      /* has the tile prepared on `thread` */
    size_t thread;
} rk_scanned_tile;

/* For an rk_scan_visitor, if the model has_habitat: returns the cells of `range` whose terrain or depth suits
 * `species`. `range` is a subset of scanned->allowed. */
rk_tile_bitset rk_scanned_tile_find_habitat(const rk_scanned_tile *scanned, size_t species,
                                            rk_tile_bitset range);

/* Called on any thread, in any order. */
typedef rk_status rk_scan_visitor(rk_context *ctx, void *user, const rk_scanned_tile *scanned);

/* Returns whether a scan covers all the allowed cells of `target`. If not, the others are outside its
 * support. */
bool rk_scan_is_exhaustive(const rk_model *model, const rk_range_plan *plan, const rk_scan_target *target);

/* Calls `visit` for each target on each tile where it has allowed cells. `stage` labels the progress reports,
 * or is nullptr. */
rk_status rk_scan_tiles(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                        const rk_scan_target *targets, size_t target_count, const char *stage,
                        rk_scan_visitor *visit, void *user);
