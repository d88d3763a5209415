/* Implements rk_submodels_fit. Negatives that several species share are collected only once. */
#include "base/memory.h"
#include "distributed/communicator.h"
#include "models/per_species/fit_checkpoints.h"
#include "models/per_species/snapping.h"
#include "models/per_species/submodels.h"

#include <stdio.h>
#include <string.h>

/* Species are fitted in batches, between which a checkpoint may be saved. */
constexpr int BATCH_SIZE_PER_THREAD = 64;

/* The negatives of `species_count` species, of which `first_selected_index` is the first. `variables` and
 * `rows` point into `classes` and `values`. */
typedef struct {
    size_t species_count, first_selected_index;
    rk_sites sites;
    rk_variable *variables;
    float *classes, *values;
    rk_learner_rows rows;
} negative_pool;

typedef struct {
    const rk_samples *samples;
    rk_submodel_config config;
    size_t predictor_count;
    int snapping_resolution; /* 0 if presences are not snapped */
    rk_sites *snapped_presences;
    const rk_sites *presences; /* by species of the records; snapped if the learner requires it */
    negative_pool *pools;
    rk_learner_fit *fits;
    size_t batch_start; /* the first selected species of the current batch */
    /* By predictor, the classes that occur at the presences of any species; and their storage. */
    rk_variable *presence_variables;
    float *presence_classes;
} fit_job;

static void negative_pool_free(negative_pool *pool) {
    rk_sites_free(&pool->sites);
    free(pool->variables);
    free(pool->classes);
    free(pool->values);
}

static void fit_job_free(fit_job *job) {
    const rk_fit_request *request = job->samples->request;
    for (size_t i = 0; job->pools && i < request->records->species.count; i++)
        negative_pool_free(&job->pools[i]);
    for (size_t s = 0; job->fits && s < request->selected_count; s++)
        rk_learner_fit_free(&job->fits[s]);
    rk_sites_free_array(job->snapped_presences, request->records->species.count);
    free(job->pools);
    free(job->fits);
    free(job->presence_variables);
    free(job->presence_classes);
}

static size_t count_categorical_layers(const rk_predictors *layers) {
    size_t count = 0;
    for (size_t v = 0; v < layers->names.count; v++)
        count += layers->is_categorical[v];
    return count;
}

/* Sets *variables to the schema of `layers`, with the classes that occur in `site_sets` or in
 * `known_variables`, which may be nullptr. *classes is their storage. The caller frees both, even on
 * failure. */
static rk_status collect_classes(rk_context *ctx, const rk_predictors *layers, const rk_sites *site_sets,
                                 size_t set_count, const rk_variable *known_variables,
                                 rk_variable **variables, float **classes) {
    size_t capacity = 0;
    for (size_t s = 0; s < set_count; s++)
        capacity += site_sets[s].count * count_categorical_layers(layers);
    for (size_t v = 0; known_variables && v < layers->names.count; v++)
        capacity += known_variables[v].class_count;
    RK_TRY(RK_NEW(*variables, layers->names.count));
    RK_TRY(RK_NEW(*classes, capacity));
    float *next = *classes;
    for (size_t v = 0; v < layers->names.count; v++) {
        size_t count = 0;
        for (; known_variables && count < known_variables[v].class_count; count++)
            next[count] = known_variables[v].classes[count];
        for (size_t s = 0; s < set_count && layers->is_categorical[v]; s++)
            for (size_t i = 0; i < site_sets[s].count; i++)
                next[count++] = rk_sites_get_values(&site_sets[s], i)[v];
        (*variables)[v] = (rk_variable){layers->names.items[v], rk_deduplicate_classes(next, count), next};
        next += (*variables)[v].class_count;
    }
    return RK_OK;
}

/* Transposes `sites` into learner rows, with classes as indexes. `out` points into *values, which the caller
 * frees. */
static rk_status encode_rows(rk_context *ctx, const rk_variable *variables, const rk_sites *sites,
                             float **values, rk_learner_rows *out) {
    RK_TRY(RK_NEW_ALIGNED(*values, sites->count * sites->predictor_count));
    for (size_t v = 0; v < sites->predictor_count; v++)
        for (size_t i = 0; i < sites->count; i++) {
            float value = rk_sites_get_values(sites, i)[v];
            (*values)[v * sites->count + i] =
                variables[v].class_count ? (float)rk_variable_find_class(&variables[v], value) : value;
        }
    *out = (rk_learner_rows){
        .values = *values, .count = sites->count, .stride = sites->count, .points = sites->points};
    return RK_OK;
}

static rk_status fill_pool(rk_context *ctx, const fit_job *job, negative_pool *pool) {
    RK_TRY(rk_samples_collect_negatives(ctx, job->samples, job->config.negative_source,
                                        pool->first_selected_index, &pool->sites));
    if (pool->sites.count == 0)
        return RK_OK;
    RK_TRY(collect_classes(ctx, job->samples->request->layers, &pool->sites, 1, job->presence_variables,
                           &pool->variables, &pool->classes));
    return encode_rows(ctx, pool->variables, &pool->sites, &pool->values, &pool->rows);
}

static rk_status fill_pool_if_shared(rk_context *ctx, void *user, size_t index, size_t) {
    const fit_job *job = user;
    return job->pools[index].species_count > 1 ? fill_pool(ctx, job, &job->pools[index]) : RK_OK;
}

/* Returns why a species with these `presences` and `negatives` cannot be fitted, or nullptr if it can. */
static const char *find_failure_reason(const fit_job *job, const rk_sites *presences,
                                       const rk_sites *negatives) {
    if (presences->count == 0)
        return job->samples->request->background->is_held_out ? "one fold holds all of its usable records"
                                                              : "no record has a value of every predictor";
    if (negatives->count == 0)
        return job->config.negative_source == RK_NEGATIVES_ABSENCES
                   ? "no absence of it has a value of every predictor"
                   : "no background place in its study region has a value of every predictor";
    if (job->config.negative_source != RK_NEGATIVES_TARGET_GROUP)
        return nullptr;
    size_t other_site_count = 0;
    for (size_t i = 0; i < negatives->count && other_site_count < job->config.min_other_site_count; i++)
        other_site_count += !rk_is_point_in_sites(presences, negatives->points[i]);
    return other_site_count < job->config.min_other_site_count
               ? "the other species of its group have too few sites to serve as background"
               : nullptr;
}

static bool is_species_enabled(const fit_job *job, size_t selected_index) {
    return !job->config.is_enabled || job->config.is_enabled[selected_index];
}

static rk_status snap_presences(rk_context *ctx, void *user, size_t species, size_t) {
    const fit_job *job = user;
    return rk_snap_sites(ctx, &job->samples->presences[species], job->samples->request->layers,
                         job->snapping_resolution, &job->snapped_presences[species]);
}

/* Returns a warning if snapping has merged most of a species' presences into a few sites; otherwise
 * nullptr. */
static const char *find_snapping_warning(const rk_sites *presences, const rk_sites *snapped_presences) {
    constexpr int MIN_SNAPPED_COUNT = 10;
    return snapped_presences->count < MIN_SNAPPED_COUNT && 2 * snapped_presences->count < presences->count
               ? "blurred: its records crowd into a few cells; see --exact-sites"
               : nullptr;
}

static rk_status fit_species(rk_context *ctx, void *user, size_t index, size_t) {
    const fit_job *job = user;
    size_t selected_index = job->batch_start + index;
    const rk_fit_request *request = job->samples->request;
    size_t species = request->selected_species[selected_index];
    const rk_sites *presences = &job->samples->presences[species];
    negative_pool *pool =
        &job->pools[rk_samples_get_pool_index(job->samples, job->config.negative_source, selected_index)];
    rk_learner_fit *fit = &job->fits[selected_index];
    RK_AUTO_FREE float *values = nullptr;

    if (!is_species_enabled(job, selected_index)) {
        fit->failure_reason = "it was left out";
        return rk_submodel_prepend_header(ctx, (rk_schema){}, fit);
    }
    /* A pool that is not shared exists only during this fit, which limits peak memory. */
    RK_AUTO(negative_pool) private_pool = {.first_selected_index = selected_index};
    if (pool->species_count == 1) {
        pool = &private_pool;
        RK_TRY(fill_pool(ctx, job, pool));
    }
    rk_training_set training_set = {
        .schema = {pool->variables, job->predictor_count},
        .negatives = pool->rows,
        .options = job->config.options,
        .random =
            rk_random_stream(request->seed, request->records->species.items[species], job->config.name)};
    fit->failure_reason = find_failure_reason(job, presences, &pool->sites);
    if (!fit->failure_reason) {
        fit->warning = find_snapping_warning(presences, &job->presences[species]);
        RK_TRY(encode_rows(ctx, pool->variables, &job->presences[species], &values, &training_set.presences));
        RK_TRY(job->config.learner->fit(ctx, &training_set, fit));
    }
    /* One invalid submodel would prevent the whole model from opening, so it is recorded as a failure
     * instead. */
    if (!fit->failure_reason &&
        !job->config.learner->is_valid(training_set.schema, fit->parameters, fit->parameter_count))
        fit->failure_reason = "the fit overflowed; check the predictors for huge values";
    return rk_submodel_prepend_header(ctx, training_set.schema, fit);
}

static rk_status serialize_species_fit(rk_context *ctx, void *user, size_t index, rk_serializer *serializer) {
    const fit_job *job = user;
    return rk_learner_fit_serialize(ctx, &job->fits[job->batch_start + index], serializer);
}

static rk_status fit_in_batches(rk_context *ctx, fit_job *job) {
    const rk_fit_request *request = job->samples->request;
    rk_checkpoints *checkpoints = request->checkpoints;
    size_t selected_count = request->selected_count, saved_count = 0;
    size_t batch_size = BATCH_SIZE_PER_THREAD * rk_get_thread_count(ctx) * rk_comm_get_size(ctx);
    RK_TRY(rk_comm_broadcast(ctx, &batch_size, sizeof batch_size));
    if (checkpoints)
        RK_TRY(rk_load_fit_checkpoints(ctx, checkpoints, job->config.name, job->fits, &saved_count));
    for (job->batch_start = saved_count; job->batch_start < selected_count; job->batch_start += batch_size) {
        size_t end = RK_MIN(job->batch_start + batch_size, selected_count);
        char stage[96] = "Fitting species";
        if (batch_size < selected_count)
            snprintf(stage, sizeof stage, "Fitting species %zu-%zu of %zu", job->batch_start + 1, end,
                     selected_count);
        RK_TRY(rk_distributed_for(ctx, stage, end - job->batch_start, fit_species, serialize_species_fit, job,
                                  RK_TO_ALL));
        if (checkpoints && checkpoints->is_due(checkpoints)) {
            RK_TRY(rk_save_fit_checkpoint(ctx, checkpoints, job->config.name, job->fits, saved_count, end));
            saved_count = end;
        }
    }
    return RK_OK;
}

rk_status rk_submodels_fit(rk_context *ctx, const rk_samples *samples, rk_submodel_config config,
                           rk_tensors *tensors, const char **reasons) {
    const rk_fit_request *request = samples->request;
    size_t species_count = request->records->species.count, selected_count = request->selected_count;
    RK_AUTO(fit_job) job = {
        .samples = samples, .config = config, .predictor_count = request->layers->names.count};
    RK_TRY(RK_NEW(job.pools, species_count));
    RK_TRY(RK_NEW(job.fits, selected_count));
    if (config.learner->memorizes_presences)
        RK_TRY(rk_get_snapping_resolution(ctx, request, &job.snapping_resolution));
    if (job.snapping_resolution) {
        RK_TRY(RK_NEW(job.snapped_presences, species_count));
        RK_TRY(rk_parallel_for(ctx, nullptr, species_count, snap_presences, &job));
    }
    job.presences = job.snapped_presences ? job.snapped_presences : samples->presences;
    RK_TRY(collect_classes(ctx, request->layers, job.presences, species_count, nullptr,
                           &job.presence_variables, &job.presence_classes));
    for (size_t s = 0; s < selected_count; s++) {
        negative_pool *pool = &job.pools[rk_samples_get_pool_index(samples, config.negative_source, s)];
        if (is_species_enabled(&job, s) && pool->species_count++ == 0)
            pool->first_selected_index = s;
    }
    RK_TRY(rk_parallel_for(ctx, nullptr, species_count, fill_pool_if_shared, &job));
    RK_TRY(fit_in_batches(ctx, &job));
    for (size_t s = 0; s < selected_count; s++)
        reasons[s] = job.fits[s].failure_reason    ? job.fits[s].failure_reason
                     : job.fits[s].constant_reason ? job.fits[s].constant_reason
                                                   : job.fits[s].warning;
    return rk_submodels_store(ctx, config.name, job.fits, selected_count, tensors);
}
