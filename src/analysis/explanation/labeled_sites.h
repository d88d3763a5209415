/* The presence and background sites on which a species' model is explained, and its AUROC there. */
#pragma once

#include "models/per_species/samples.h"
#include "models/scorer.h"

/* Zero-initialize it. */
typedef struct {
    rk_sites sites; /* presences first, then background or absence sites */
    size_t presence_count;
} rk_labeled_sites;

/* Fills a zeroed *out with the training rows of the species at `selected_index` in the request of `samples`.
 * The caller frees *out, even on failure. Thread-safe. */
rk_status rk_labeled_sites_gather(rk_context *ctx, const rk_samples *samples, size_t selected_index,
                                  rk_labeled_sites *out);
void rk_labeled_sites_free(rk_labeled_sites *rows);

/* What one thread needs to score one species. */
typedef struct {
    const rk_model *model;
    rk_scorer *scorer; /* of `model` */
    size_t thread, species;
} rk_species_scorer;

/* Sets *out to the AUROC on `rows`, with their predictor values replaced by values[site][predictor]. It is
 * NaN if the species has no fitted model, or `rows` lacks presences or negatives. */
rk_status rk_labeled_sites_compute_auroc(rk_context *ctx, const rk_labeled_sites *rows,
                                         rk_species_scorer target, const float *values, double *out);
