#include "models/auto/fitting.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "models/auto/state.h"

static_assert(RK_MAX_CLUSTERS <= RK_BLOCK_POINTS, "a species' clusters are sampled as one block");

typedef struct {
    rk_cluster cluster;
    rk_cluster_environment environment;
} fitted_cluster;

typedef struct {
    const rk_model *model;
    const rk_covariate_grids *grids;
    size_t seed, covariates_size;
    float log_effort_correction;
    char *scratch;          /* two rk_block_covariates for each thread */
    rk_cluster_list *lists; /* for each thread */
    rk_profile *profiles;
    rk_niche_term *terms;
    fitted_cluster **clusters; /* an array for each species */
    uint32_t *cluster_offsets; /* until store_clusters, element s + 1 is the cluster count of species s */
} fit_job;

static void fit_job_free(fit_job *job) {
    for (size_t s = 0; job->clusters && s < job->model->species.count; s++)
        free(job->clusters[s]);
    free(job->clusters);
    free(job->lists);
    free(job->scratch);
}

static rk_status fit_species(rk_context *ctx, void *data, size_t species, size_t thread) {
    const fit_job *job = data;
    rk_block_covariates *covariates = (void *)(job->scratch + 2 * thread * job->covariates_size);
    rk_block_covariates *niche_scratch = (void *)(job->scratch + (2 * thread + 1) * job->covariates_size);
    rk_cluster_list *list = &job->lists[thread];
    size_t column_count = job->grids->column_count;
    list->profile = &job->profiles[species];
    RK_TRY(rk_cluster_list_build(ctx, job->grids->land, rk_footprints_get(&job->model->footprints, species),
                                 rk_random_stream(job->seed, job->model->species.items[species], "terrain"),
                                 list));
    RK_TRY(rk_block_covariates_fill(ctx, job->grids, job->model, list->seeds, list->count, covariates));
    rk_cluster_list_add_effort(covariates, job->log_effort_correction, list);
    if (column_count)
        RK_TRY(rk_niche_fit(ctx, job->grids, job->model, covariates, niche_scratch,
                            rk_random_stream(job->seed, job->model->species.items[species], "background"),
                            list, job->terms + species * column_count));
    RK_TRY(RK_NEW(job->clusters[species], list->count));
    for (size_t s = 0; s < list->count; s++)
        job->clusters[species][s] = (fitted_cluster){list->clusters[s], list->environments[s]};
    job->cluster_offsets[species + 1] = (uint32_t)list->count;
    return RK_OK;
}

static rk_status serialize_species(rk_context *ctx, void *data, size_t species, rk_serializer *serializer) {
    const fit_job *job = data;
    size_t column_count = job->grids->column_count;
    RK_TRY(RK_SERIALIZE(serializer, job->profiles[species]));
    RK_TRY(rk_serialize_bytes(ctx, serializer, job->terms + species * column_count,
                              column_count * sizeof *job->terms));
    RK_TRY(RK_SERIALIZE(serializer, job->cluster_offsets[species + 1]));
    return RK_SERIALIZE_ARRAY(serializer, job->clusters[species], job->cluster_offsets[species + 1]);
}

static rk_status store_clusters(rk_context *ctx, const fit_job *job, rk_model *model) {
    size_t species_count = model->species.count;
    rk_cluster *clusters = nullptr;
    rk_cluster_environment *environments = nullptr;
    for (size_t s = 0; s < species_count; s++)
        job->cluster_offsets[s + 1] += job->cluster_offsets[s];
    RK_TRY(rk_tensors_add(ctx, &model->tensors, RK_CLUSTERS_TENSOR, RK_FLOAT32,
                          job->cluster_offsets[species_count], RK_TENSOR_COLUMNS(rk_cluster), &clusters));
    RK_TRY(rk_tensors_add(ctx, &model->tensors, RK_ENVIRONMENTS_TENSOR, RK_UINT32,
                          job->cluster_offsets[species_count], RK_TENSOR_COLUMNS(rk_cluster_environment),
                          &environments));
    for (size_t s = 0; s < species_count; s++)
        for (size_t i = 0; i < job->cluster_offsets[s + 1] - job->cluster_offsets[s]; i++) {
            *clusters++ = job->clusters[s][i].cluster;
            *environments++ = job->clusters[s][i].environment;
        }
    return RK_OK;
}

rk_status rk_auto_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model) {
    size_t species_count = model->species.count;
    for (rk_calibration_id id = 0; id < RK_CALIBRATION_COUNT; id++)
        RK_TRY(rk_calibration_store(ctx, id, &rk_fitted_calibrations[id], &model->tensors));
    float log_effort_correction = 0;
    RK_TRY(rk_covariate_grids_fit(ctx, request, model, &log_effort_correction));
    RK_TRY(rk_auto_state_open_grids(ctx, model));
    RK_AUTO(fit_job) job = {.model = model,
                            .grids = &((const rk_auto_state *)model->state)->grids,
                            .seed = request->seed,
                            .log_effort_correction = log_effort_correction};
    job.covariates_size = rk_block_covariates_get_size(job.grids, model);
    RK_TRY(RK_NEW_ALIGNED(job.scratch, 2 * rk_get_thread_count(ctx) * job.covariates_size));
    RK_TRY(RK_NEW(job.lists, rk_get_thread_count(ctx)));
    RK_TRY(RK_NEW(job.clusters, species_count));
    RK_TRY(rk_tensors_add(ctx, &model->tensors, RK_PROFILES_TENSOR, RK_FLOAT32, species_count,
                          RK_TENSOR_COLUMNS(rk_profile), &job.profiles));
    RK_TRY(rk_tensors_add(ctx, &model->tensors, RK_NICHES_TENSOR, RK_FLOAT32,
                          species_count * job.grids->column_count, RK_TENSOR_COLUMNS(rk_niche_term),
                          &job.terms));
    RK_TRY(rk_tensors_add(ctx, &model->tensors, RK_CLUSTER_OFFSETS_TENSOR, RK_UINT32, 1, species_count + 1,
                          &job.cluster_offsets));
    RK_TRY(
        rk_distributed_for(ctx, "Fitting", species_count, fit_species, serialize_species, &job, RK_TO_ALL));
    return store_clusters(ctx, &job, model);
}
