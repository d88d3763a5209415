/* The tensors and the open state of a default model. */
#pragma once

#include "models/auto/calibration.h"

#define RK_PROFILES_TENSOR "auto.profiles"
#define RK_CLUSTER_OFFSETS_TENSOR "auto.first_site"
#define RK_CLUSTERS_TENSOR "auto.sites"
#define RK_ENVIRONMENTS_TENSOR "auto.site_environments"
#define RK_NICHES_TENSOR "auto.niches"
/* The number of columns of a tensor whose rows have this type. */
#define RK_TENSOR_COLUMNS(type) (sizeof(type) / RK_TENSOR_ITEM_SIZE)

/* The pointers are borrowed from the model's tensors. */
typedef struct {
    rk_covariate_grids grids;
    rk_calibration calibrations[RK_CALIBRATION_COUNT];
    const rk_profile *profiles;
    const uint32_t *cluster_offsets;
    const rk_cluster *clusters;
    const rk_cluster_environment *environments;
    const rk_niche_term *terms;
} rk_auto_state;

/* Allocates model->state and opens its grids, unless that is already done. Fitting needs only those. */
rk_status rk_auto_state_open_grids(rk_context *ctx, rk_model *model);
/* Validates the tensors, and fills all of model->state. Returns RK_ERROR_INPUT if a tensor is invalid. */
rk_status rk_auto_state_open(rk_context *ctx, rk_model *model);
/* Implements rk_model_kind.migrate. The added values are zeros, which leave every score unchanged. */
rk_status rk_auto_migrate_tensors(rk_context *ctx, int format_version, rk_tensors *tensors);
