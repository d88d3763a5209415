/* The covariates that do not depend on the species: land, sampling effort, and the choice of niche columns.
 */
#pragma once

#include "grid/region.h"
#include "models/auto/global_grid.h"
#include "models/model.h"

/* Land and effort are smoothed with Gaussians of these standard deviations. */
constexpr size_t RK_SMOOTHING_COUNT = 2;
extern const double RK_SMOOTHING_KM[RK_SMOOTHING_COUNT];

constexpr size_t RK_MAX_NICHE_COLUMNS = 256;

/* One input of the niche regressions: numeric layer number `layer`, or the indicator that this categorical
 * layer equals `class_value`. */
typedef struct {
    float layer, class_value;
} rk_niche_column;

typedef struct {
    const rk_region *land;
    rk_global_grid land_fraction[RK_SMOOTHING_COUNT];
    rk_global_grid effort[RK_SMOOTHING_COUNT]; /* footprint cells per km2 */
    const rk_niche_column *columns;
    size_t column_count;
} rk_covariate_grids;

/* Adds the tensors that rk_covariate_grids_open reads, using the records of all species, selected or not.
 * Sets *log_effort_correction as rk_effort_compute_log_correction does. Returns RK_ERROR_INPUT if the layers
 * need more than RK_MAX_NICHE_COLUMNS columns. */
rk_status rk_covariate_grids_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model,
                                 float *log_effort_correction);
/* Fills the zeroed *out, which borrows the model's tensors. Returns RK_ERROR_INPUT if one is invalid. */
rk_status rk_covariate_grids_open(rk_context *ctx, const rk_model *model, rk_covariate_grids *out);
