/* Collects score samples at raster cells or table rows, with one parallel task for each species. */
#include "thresholds/score_samples.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "models/per_species/samples.h"
#include "models/scorer.h"
#include "thresholds/study_area.h"

/* Sites at distinct points, sorted, with the number of records at each. */
typedef struct {
    rk_sites sites;
    uint32_t *record_counts;
} recorded_sites;

static void recorded_sites_free(recorded_sites *recorded) {
    rk_sites_free(&recorded->sites);
    free(recorded->record_counts);
}

typedef struct {
    const rk_threshold_request *request;
    const rk_sample_consumer *consumer;
    rk_scorer *scorer;
    const recorded_sites
        *recorded; /* of all species, if a rule needs them and the species share their layers */
    const rk_sites *user_background; /* sorted; may be empty */
} sampling_job;

typedef struct {
    const sampling_job *job;
    size_t thread;
    size_t species, record_species; /* its indexes in the model and in the records */
    const rk_predictors *layers;
    rk_study_area study_area;
    const recorded_sites *recorded; /* of all species, on `layers` */
    const rk_sites *presences;
} species_task;

static bool needs_recorded_sites(const rk_sample_consumer *consumer) {
    return rk_sample_consumer_needs_pool(consumer, RK_POOL_RECORDED) ||
           rk_sample_consumer_needs_pool(consumer, RK_POOL_TARGET_GROUP);
}

/* Fills a zeroed *out from the records of the species in the range `species`, without held-out sites. */
static rk_status count_records_by_site(rk_context *ctx, const rk_threshold_request *request,
                                       const rk_predictors *layers, rk_span species, recorded_sites *out) {
    rk_sites *sites = &out->sites;
    sites->predictor_count = layers ? layers->names.count : request->model->predictors.count;
    for (size_t i = 0; i < species.count; i++)
        RK_TRY(rk_records_append_sites(ctx, request->records, species.first + i, layers, sites));
    rk_remove_held_out_sites(request->background_config, sites);
    RK_TRY(rk_sites_sort(ctx, sites, RK_KEEP_DUPLICATES));
    RK_TRY(RK_NEW(out->record_counts, sites->count));
    for (size_t i = 0, distinct_index = 0; i < sites->count; i++) {
        distinct_index += i && rk_compare_points(sites->points[i - 1], sites->points[i]) != 0;
        out->record_counts[distinct_index]++;
    }
    return rk_sites_sort(ctx, sites, RK_DROP_DUPLICATE_POINTS);
}

/* Appends up to `max_count` of `sites` to `out`, in random order. `is_eligible`, unless nullptr, filters
 * them. */
static rk_status sample_without_replacement(rk_context *ctx, const rk_sites *sites, const bool *is_eligible,
                                            rk_random random, size_t max_count, rk_sites *out) {
    RK_AUTO_FREE uint32_t *order = nullptr;
    size_t eligible_count = 0;
    RK_TRY(RK_NEW(order, sites->count));
    for (uint32_t i = 0; i < sites->count; i++)
        if (!is_eligible || is_eligible[i])
            order[eligible_count++] = i;
    rk_random_shuffle(&random, order, eligible_count);
    for (size_t i = 0; i < RK_MIN(eligible_count, max_count); i++)
        RK_TRY(rk_sites_add(ctx, out, sites->points[order[i]], rk_sites_get_values(sites, order[i])));
    return RK_OK;
}

static rk_status compute_min_effort(rk_context *ctx, const species_task *task, float *out) {
    const recorded_sites *all = task->recorded;
    RK_AUTO(recorded_sites) target = {};
    RK_AUTO_FREE float *ratios = nullptr;
    RK_TRY(count_records_by_site(ctx, task->job->request, task->layers, (rk_span){task->record_species, 1},
                                 &target));
    RK_TRY(RK_NEW(ratios, target.sites.count));
    for (size_t i = 0; i < target.sites.count; i++)
        ratios[i] = (float)all->record_counts[rk_sites_find(&all->sites, target.sites.points[i])] /
                    (float)target.record_counts[i];
    *out = rk_compute_min_target_effort(ratios, target.sites.count);
    return RK_OK;
}

/* Samples RK_POOL_RECORDED or RK_POOL_TARGET_GROUP inside the species' study area. */
static rk_status sample_recorded_sites(rk_context *ctx, const species_task *task, rk_pool pool,
                                       rk_random random, size_t max_count, rk_sites *out) {
    const recorded_sites *all = task->recorded;
    RK_AUTO_FREE bool *is_eligible = nullptr;
    float min_effort = 0;
    if (pool == RK_POOL_TARGET_GROUP)
        RK_TRY(compute_min_effort(ctx, task, &min_effort));
    RK_TRY(RK_NEW(is_eligible, all->sites.count));
    rk_study_area_test_points(&task->study_area, all->sites.points, all->sites.count, is_eligible);
    for (size_t i = 0; i < all->sites.count; i++)
        is_eligible[i] &= (float)all->record_counts[i] >= min_effort;
    return sample_without_replacement(ctx, &all->sites, is_eligible, random, max_count, out);
}

static rk_status score_sites(rk_context *ctx, const species_task *task, const rk_sites *sites,
                             rk_score_list *out) {
    const rk_rule_observer *observer = task->job->request->observer;
    RK_TRY(RK_NEW(out->values, sites->count));
    RK_TRY(rk_scorer_score_sites(ctx, task->job->scorer, task->thread, sites, &task->species, 1, out->values,
                                 0));
    out->count = sites->count;
    if (observer)
        RK_TRY(RK_NEW(out->cells, sites->count));
    for (size_t i = 0; observer && i < sites->count; i++)
        out->cells[i] = rk_cell_from_point(sites->points[i], observer->resolution);
    rk_score_list_remove_nan(out);
    return RK_OK;
}

static rk_status score_pool(rk_context *ctx, const species_task *task, rk_pool pool,
                            rk_score_samples *samples) {
    const sampling_job *job = task->job;
    size_t size = job->consumer->get_sample_size(job->consumer->user, pool, samples->presences.count);
    if (size == 0)
        return RK_OK;
    rk_random random = rk_random_stream(job->request->seed, job->request->model->species.items[task->species],
                                        "random cells");
    RK_AUTO(rk_sites) sites = {.predictor_count = task->presences->predictor_count};
    /* Oversamples, because presences are removed from these pools afterward. */
    if (pool == RK_POOL_UNOCCUPIED || pool == RK_POOL_RECORDED)
        size += task->presences->count;
    if (pool == RK_POOL_RECORDED || pool == RK_POOL_TARGET_GROUP)
        RK_TRY(sample_recorded_sites(ctx, task, pool, random, size, &sites));
    else if (job->user_background->count)
        RK_TRY(sample_without_replacement(ctx, job->user_background, nullptr, random, size, &sites));
    else
        RK_TRY(rk_study_area_sample_sites(ctx, &task->study_area, task->layers, random, size, &sites));
    if (pool != RK_POOL_BACKGROUND)
        rk_sites_remove_if(&sites, rk_is_point_in_sites, task->presences);
    return score_sites(ctx, task, &sites, &samples->pools[pool]);
}

static rk_status sample_species(rk_context *ctx, void *data, size_t index, size_t thread) {
    const sampling_job *job = data;
    const rk_threshold_request *request = job->request;
    const rk_background_config *background = request->background_config;
    size_t species = request->species[index], record_species = 0;
    if (!rk_string_list_find(&request->records->species, request->model->species.items[species],
                             &record_species))
        return RK_OK;
    RK_AUTO(recorded_sites) recorded_on_species_layers = {};
    RK_AUTO(rk_sites) presences = {};
    RK_AUTO(rk_score_samples) samples = {.resolution = request->observer ? request->observer->resolution : 0};
    species_task task = {
        .job = job,
        .thread = thread,
        .species = species,
        .record_species = record_species,
        .layers = rk_model_get_species_layers(request->model, species),
        .study_area = {.model = request->model, .species = species, .background_config = background},
        .recorded = job->recorded,
        .presences = &presences};
    if (rk_model_has_species_layers(request->model) && needs_recorded_sites(job->consumer)) {
        RK_TRY(count_records_by_site(ctx, request, task.layers, (rk_span){0, request->records->species.count},
                                     &recorded_on_species_layers));
        task.recorded = &recorded_on_species_layers;
    }
    RK_TRY(rk_records_extract_sites(ctx, request->records, record_species, task.layers, &presences));
    rk_remove_held_out_sites(background, &presences);
    RK_TRY(score_sites(ctx, &task, &presences, &samples.presences));
    if (samples.presences.count == 0)
        return RK_OK;
    rk_sort_floats(samples.presences.values, samples.presences.count);
    for (rk_pool pool = 0; pool < RK_POOL_COUNT; pool++)
        RK_TRY(score_pool(ctx, &task, pool, &samples));
    samples.record_count = samples.presences.count; /* each site counts as one record */
    return job->consumer->consume(ctx, job->consumer->user, index, &samples);
}

rk_status rk_sample_site_scores(rk_context *ctx, const rk_threshold_request *request,
                                const rk_sample_consumer *consumer) {
    const rk_model *model = request->model;
    const rk_background_config *background = request->background_config;
    RK_AUTO(rk_sites) user_background = {.predictor_count = model->predictors.count};
    RK_AUTO(recorded_sites) recorded = {};
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    if (background) {
        RK_TRY(rk_sites_append(ctx, &user_background, &background->background));
        rk_remove_held_out_sites(background, &user_background);
        RK_TRY(rk_sites_sort(ctx, &user_background, RK_KEEP_DUPLICATES));
    }
    bool has_layers = (model->layers && model->layers->sample) || rk_model_has_species_layers(model);
    if (!has_layers && user_background.count == 0 &&
        (rk_sample_consumer_needs_pool(consumer, RK_POOL_BACKGROUND) ||
         rk_sample_consumer_needs_pool(consumer, RK_POOL_UNOCCUPIED)))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--rule needs random background points; give --background FILE, or --layers");
    if (needs_recorded_sites(consumer) && !rk_model_has_species_layers(model))
        RK_TRY(count_records_by_site(ctx, request, model->layers,
                                     (rk_span){0, request->records->species.count}, &recorded));
    RK_TRY(rk_scorer_new(ctx, model, &scorer));
    sampling_job job = {.request = request,
                        .consumer = consumer,
                        .scorer = scorer,
                        .recorded = &recorded,
                        .user_background = &user_background};
    return rk_parallel_for(ctx, "Choosing thresholds", request->species_count, sample_species, &job);
}
