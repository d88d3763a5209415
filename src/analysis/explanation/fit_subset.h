/* A fit request restricted to a subset of its predictors, and optionally without one fold of locations. */
#pragma once

#include "evaluation/site_folds.h"
#include "models/model.h"

/* Set the members from full_request to `fold`, and zero the others. After rk_fit_subset_init it has pointers
 * to itself, so it must not be copied. */
typedef struct {
    rk_predictors layers; /* the first member, so that its callbacks can cast `self` to the subset */

    const rk_fit_request *full_request;
    /* The subset is the predictors in [first_predictor, end_predictor) or, if is_inverted, all the others. */
    size_t first_predictor, end_predictor;
    bool is_inverted;
    const rk_site_folds *folds; /* nullptr if no fold is held out */
    size_t fold;

    rk_fit_request request;  /* the restricted request; it points to `layers` and the members below */
    size_t *kept_predictors; /* the index in full_request->layers of each predictor of `layers` */
    rk_records records;
    size_t *training_offsets; /* these two back `records` if a fold of its points is removed */
    rk_point *training_points;
    rk_background_config background;
    rk_network_options network;
} rk_fit_subset;

/* Builds subset->request. The caller frees the subset, even on failure. */
rk_status rk_fit_subset_init(rk_context *ctx, rk_fit_subset *subset);
void rk_fit_subset_free(rk_fit_subset *subset);

/* Appends site number `site` of `source`, with only the kept predictors, to `destination`, which has that
 * many. */
rk_status rk_fit_subset_add_site(rk_context *ctx, const rk_fit_subset *subset, const rk_sites *source,
                                 size_t site, rk_sites *destination);

/* An rk_point_predicate whose `user` is an rk_fit_subset: returns whether `point` is in the held-out fold. */
bool rk_fit_subset_is_held_out(const void *user, rk_point point);
