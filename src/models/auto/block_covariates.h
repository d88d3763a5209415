/* The species-independent covariates at a block of 1 to RK_BLOCK_POINTS points. */
#pragma once

#include "kernels/spatial.h"
#include "models/auto/covariate_grids.h"

typedef struct {
    rk_point_geometry_rows geometry;
    rk_row land_fraction[RK_SMOOTHING_COUNT];
    rk_row effort[RK_SMOOTHING_COUNT]; /* all species' cells, weighted by a Gaussian that is 1 at the point */
    rk_row has_values; /* 1 where at least half of the niche columns have a value; otherwise 0 */
    rk_row roughness;  /* the mean, over the columns, of local variance divided by global variance */
    rk_predictor_rows predictors[]; /* one for each niche column, then scratch for each layer's samples */
} rk_block_covariates;

/* Returns the size in bytes of an rk_block_covariates with its predictors. It is a multiple of 64. */
size_t rk_block_covariates_get_size(const rk_covariate_grids *grids, const rk_model *model);

/* Fills only out->has_values and each column's `value`, by sampling model->layers. */
rk_status rk_block_covariates_sample_values(rk_context *ctx, const rk_covariate_grids *grids,
                                            const rk_model *model, const rk_point *points, size_t point_count,
                                            rk_block_covariates *out);
/* Fills all of *out. */
rk_status rk_block_covariates_fill(rk_context *ctx, const rk_covariate_grids *grids, const rk_model *model,
                                   const rk_point *points, size_t point_count, rk_block_covariates *out);
