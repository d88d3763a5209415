/* Samples of a species' scores at its presences and at pseudo-absences: the input of the threshold rules.
 * cell_sampling.c and site_sampling.c collect them. */
#pragma once

#include "thresholds/thresholds.h"

typedef struct {
    float *values;
    size_t count;
    /* nullptr unless the request has an observer. For presences, the order need not match `values`. */
    rk_cell *cells;
} rk_score_list;

/* The samples of one species; zero-initialize it. No score is NaN. */
typedef struct {
    rk_score_list presences; /* in ascending order */
    size_t record_count;     /* in those presences */
    rk_score_list pools[RK_POOL_COUNT];
    int resolution; /* of the lists' cells */
} rk_score_samples;

void rk_score_samples_free(rk_score_samples *samples);

typedef struct {
    /* Returns the number of cells needed from `pool`. Whether it is 0 must not depend on `presence_count`. */
    size_t (*get_sample_size)(const void *user, rk_pool pool, size_t presence_count);
    /* Called on any thread for each requested species that has a scored presence. `species_index` is in
     * rk_threshold_request.species. A pool may have more scores than were requested. */
    rk_status (*consume)(rk_context *ctx, const void *user, size_t species_index,
                         const rk_score_samples *samples);
    const void *user;
} rk_sample_consumer;

static inline bool rk_sample_consumer_needs_pool(const rk_sample_consumer *consumer, rk_pool pool) {
    return consumer->get_sample_size(consumer->user, pool, 1) > 0;
}

/* Samples scores at the centers of H3 cells. Cells that species share are prepared once for each batch of
 * species. */
rk_status rk_sample_cell_scores(rk_context *ctx, const rk_threshold_request *request,
                                const rk_sample_consumer *consumer);
/* Samples scores at raster cells or table rows, for a model that is thresholded at sites. Returns
 * RK_ERROR_USAGE if a random pool is needed and there are neither layers nor background sites. */
rk_status rk_sample_site_scores(rk_context *ctx, const rk_threshold_request *request,
                                const rk_sample_consumer *consumer);

/* Removes NaN scores and their cells, preserving the order of the others. */
void rk_score_list_remove_nan(rk_score_list *list);

/* Returns the number of records that a cell needs to be in RK_POOL_TARGET_GROUP. For each of `count` > 0
 * presence cells, `ratios` has the records of all species divided by those of the target species. It sorts
 * `ratios`. */
float rk_compute_min_target_effort(float *ratios, size_t count);
