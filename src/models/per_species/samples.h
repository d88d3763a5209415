/* Collects the presences and negatives of each species, from layers or from predictor tables.
 *
 * A `selected_index` is an index in request->selected_species. */
#pragma once

#include "models/model.h"
#include "models/per_species/buffers.h"

typedef struct {
    const rk_fit_request *request;
    rk_sites *presences; /* by species of the records; sorted, with one per raster cell or distinct row */
    rk_sites *groups;    /* by target group: its distinct sites, sorted; or nullptr */
    rk_buffers buffers;  /* by selected species */
} rk_samples;

/* Collects the presences into *out, initially zeroed, which borrows `request`. If the records are sampled
 * from layers and there is no study region, it adds the buffers to `tensors`. The caller frees *out, even on
 * failure. */
rk_status rk_samples_collect(rk_context *ctx, const rk_fit_request *request, rk_tensors *tensors,
                             rk_samples *out);
/* Fills samples->groups, which RK_NEGATIVES_TARGET_GROUP requires. rk_samples_collect calls it if that is the
 * request's source of negatives. A second call does nothing. */
rk_status rk_samples_pool_groups(rk_context *ctx, rk_samples *samples);
void rk_samples_free(rk_samples *samples);

/* Returns an index below the species count of the records. Species with the same index get the same negatives
 * from `source`. */
size_t rk_samples_get_pool_index(const rk_samples *samples, rk_negative_source source, size_t selected_index);
/* Fills *out, initially zeroed, with the sorted negatives of one species. The caller frees it, even on
 * failure. Returns RK_ERROR_INPUT if RK_NEGATIVES_UNRECORDED gives too many cells. Thread-safe. */
rk_status rk_samples_collect_negatives(rk_context *ctx, const rk_samples *samples, rk_negative_source source,
                                       size_t selected_index, rk_sites *out);

/* An rk_point_predicate: whether `sites`, a sorted rk_sites, has a site at `point`. */
bool rk_is_point_in_sites(const void *sites, rk_point point);
