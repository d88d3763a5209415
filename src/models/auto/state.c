#include "models/auto/state.h"

#include "base/memory.h"

rk_status rk_auto_state_open_grids(rk_context *ctx, rk_model *model) {
    rk_auto_state *state = nullptr;
    if (model->state)
        return RK_OK;
    RK_TRY(RK_NEW(state, 1));
    model->state = state;
    return rk_covariate_grids_open(ctx, model, &state->grids);
}

rk_status rk_auto_state_open(rk_context *ctx, rk_model *model) {
    RK_TRY(rk_auto_state_open_grids(ctx, model));
    rk_auto_state *state = model->state;
    const rk_tensors *tensors = &model->tensors;
    size_t species_count = model->species.count;
    for (rk_calibration_id id = 0; id < RK_CALIBRATION_COUNT; id++)
        RK_TRY(rk_calibration_open(ctx, tensors, id, &state->calibrations[id]));
    RK_TRY(rk_tensors_get_values(ctx, tensors, RK_PROFILES_TENSOR, RK_FLOAT32, species_count,
                                 RK_TENSOR_COLUMNS(rk_profile), &state->profiles));
    RK_TRY(rk_tensors_get_values(ctx, tensors, RK_NICHES_TENSOR, RK_FLOAT32,
                                 species_count * state->grids.column_count, RK_TENSOR_COLUMNS(rk_niche_term),
                                 &state->terms));
    RK_TRY(rk_tensors_get_offsets(ctx, tensors, RK_CLUSTER_OFFSETS_TENSOR, species_count, RK_MAX_CLUSTERS,
                                  &state->cluster_offsets));
    size_t cluster_count = state->cluster_offsets[species_count];
    RK_TRY(rk_tensors_get_values(ctx, tensors, RK_CLUSTERS_TENSOR, RK_FLOAT32, cluster_count,
                                 RK_TENSOR_COLUMNS(rk_cluster), &state->clusters));
    return rk_tensors_get_values(ctx, tensors, RK_ENVIRONMENTS_TENSOR, RK_UINT32, cluster_count,
                                 RK_TENSOR_COLUMNS(rk_cluster_environment), &state->environments);
}

rk_status rk_auto_migrate_tensors(rk_context *ctx, int format_version, rk_tensors *tensors) {
    constexpr size_t OLD_PROFILE_COLUMNS = offsetof(rk_profile, terrain) / RK_TENSOR_ITEM_SIZE;
    const rk_cluster *clusters = nullptr;
    rk_cluster_environment *environments = nullptr;
    if (format_version > 1)
        return RK_OK;
    RK_TRY(rk_tensors_get_values(ctx, tensors, RK_CLUSTERS_TENSOR, RK_FLOAT32, RK_ANY_LENGTH,
                                 RK_TENSOR_COLUMNS(rk_cluster), &clusters));
    RK_TRY(rk_tensors_add(ctx, tensors, RK_ENVIRONMENTS_TENSOR, RK_UINT32,
                          rk_tensors_find(tensors, RK_CLUSTERS_TENSOR)->row_count,
                          RK_TENSOR_COLUMNS(rk_cluster_environment), &environments));
    RK_TRY(rk_tensors_insert_zeros(ctx, tensors, RK_PROFILES_TENSOR, OLD_PROFILE_COLUMNS, OLD_PROFILE_COLUMNS,
                                   RK_TENSOR_COLUMNS(rk_terrain_profile), RK_TENSOR_COLUMNS(rk_profile)));
    return rk_calibration_migrate_from_version_1(ctx, tensors);
}
