/* Approximate scoring of a tile's cells, which computes exact scores only where a range could have a
 * boundary. docs/default-model.md describes the method. */
#pragma once

#include "models/auto/features.h"
#include "models/interface.h"

/* The inputs and scratch memory for scoring one species on a prepared block. */
typedef struct {
    const rk_calibration *calibration;
    rk_species_view species;
    const rk_block_covariates *covariates;
    const rk_environment_rows *environment; /* of the species' realm */
    const rk_niche_sums *niche;             /* at all of the block's points */

    /* Scratch. */
    rk_block_covariates *gathered_covariates; /* without its `predictors` array */
    rk_environment_rows *gathered_environment;
    rk_features *features;
} rk_species_scoring;

/* Fills logits[point_count] from scoring->features. */
void rk_compute_logits(const rk_species_scoring *scoring, size_t point_count, float *logits);

/* Implements rk_model_kind.score_cells: fills scores[point_count]. */
void rk_score_coarse_to_fine(const rk_species_scoring *scoring, const rk_cell_query *query,
                             size_t point_count, float *scores);
