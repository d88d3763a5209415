/* Projects a model onto the layers of another scenario, such as a future climate, and compares each species'
 * present and projected ranges. It works on one batch of species at a time. */
#pragma once

#include "analysis/projection/range_change.h"
#include "data/shape.h"
#include "data/species_selection.h"
#include "models/per_species/samples.h"
#include "ranges/range_generation.h"

/* Limits memory use: the MESS reference of one species takes several hundred kilobytes. */
constexpr size_t RK_PROJECTION_BATCH_SIZE = 64;

/* It borrows everything. */
typedef struct {
    const rk_model *model; /* open on the present layers */
    const rk_predictors *scenario_layers;
    const rk_species_selection *selection; /* of the model's species */
    const rk_samples *samples;             /* the training data of the selected species, in the same order */
    const rk_thresholds *thresholds;       /* may lack some species */
    const rk_range_plan *plan;
    /* The maximum distance of gained cells from the present range; may be infinite. NaN keeps the model's
     * study area as the limit. */
    double dispersal_km;
} rk_projection_request;

/* The result for one species. */
typedef struct {
    const char *name;   /* borrowed from the model */
    const char *status; /* "ok", or the most serious warning; static */
    float threshold;    /* NaN if there is none; then the areas are NaN too */
    rk_mess_reference reference;
    rk_range_change change;
    rk_shape shapes[RK_CHANGE_CATEGORY_COUNT];
    double areas_km2[RK_CHANGE_CATEGORY_COUNT];
    double change_percent; /* net change due to the scenario; NaN if the present range is empty */
} rk_projected_species;

/* Zero-initialize it. */
typedef struct {
    rk_projection_request request;
    rk_model scenario_model;     /* a view of the model on the scenario layers */
    rk_range_plan scenario_plan; /* borrows the mask of the request's plan */
    float *thresholds;           /* by species of the model */
    char gain_limit[64];         /* what limits gain: "none", "study region", "place" or a distance in km */
    /* Totals over the batches so far: species with cells of RK_CHANGE_NOVEL, and of RK_CHANGE_UNKNOWN. */
    size_t novel_species_count, unknown_species_count;
    /* The current batch: `count` species, starting at index `first` of the selection. */
    size_t first, count;
    rk_projected_species *species;
} rk_projection;

/* Prepares the zeroed `out`, and notes what limits gain.
 * The caller frees *out, even on failure. */
rk_status rk_projection_init(rk_context *ctx, const rk_projection_request *request, rk_projection *out);
/* Replaces the current batch with the one that starts at index `first` of the selection. */
rk_status rk_projection_compute_batch(rk_context *ctx, rk_projection *projection, size_t first);
void rk_projection_free(rk_projection *projection);

/* Returns whether the summary statistics of `layers` equal those that `model` recorded when it was fitted. */
bool rk_are_training_layers(const rk_model *model, const rk_predictors *layers);
