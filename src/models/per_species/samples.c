#include "models/per_species/samples.h"

#include "base/memory.h"
#include "base/parallel.h"

constexpr int BATCH_SIZE = 2048;
constexpr int MAX_ATTEMPTS_PER_POINT = 500;
constexpr int CANDIDATES_PER_POINT = 10;
constexpr int MAX_UNRECORDED_CELLS = 20000000;

static bool is_from_tables(const rk_samples *samples) {
    return samples->request->records->sites;
}

static rk_status collect_presences(rk_context *ctx, void *user, size_t species, size_t) {
    const rk_samples *samples = user;
    const rk_fit_request *request = samples->request;
    RK_TRY(rk_records_extract_sites(ctx, request->records, species, request->layers,
                                    &samples->presences[species]));
    rk_remove_held_out_sites(request->background, &samples->presences[species]);
    return RK_OK;
}

rk_status rk_samples_collect(rk_context *ctx, const rk_fit_request *request, rk_tensors *tensors,
                             rk_samples *out) {
    out->request = request;
    if (!is_from_tables(out) && !request->background->region)
        RK_TRY(rk_buffers_build(ctx, request->records, request->selected_species, request->selected_count,
                                request->background->options->region_buffer_km, tensors));
    RK_TRY(rk_buffers_open(ctx, tensors, request->selected_count, &out->buffers));
    RK_TRY(RK_NEW(out->presences, request->records->species.count));
    RK_TRY(rk_parallel_for(ctx, nullptr, request->records->species.count, collect_presences, out));
    return request->background->negative_source == RK_NEGATIVES_TARGET_GROUP
               ? rk_samples_pool_groups(ctx, out)
               : RK_OK;
}

static rk_status sort_group(rk_context *ctx, void *user, size_t group, size_t) {
    const rk_samples *samples = user;
    return rk_sites_sort(ctx, &samples->groups[group],
                         rk_records_get_duplicate_policy(samples->request->records));
}

rk_status rk_samples_pool_groups(rk_context *ctx, rk_samples *samples) {
    const rk_fit_request *request = samples->request;
    size_t species_count = request->records->species.count;
    if (samples->groups)
        return RK_OK;
    RK_TRY(RK_NEW(samples->groups, species_count));
    for (size_t s = 0; s < species_count; s++) {
        rk_sites *group = &samples->groups[request->background->groups[s]];
        group->predictor_count = request->layers->names.count;
        RK_TRY(rk_sites_append(ctx, group, &samples->presences[s]));
    }
    return rk_parallel_for(ctx, nullptr, species_count, sort_group, samples);
}

void rk_samples_free(rk_samples *samples) {
    if (!samples->request)
        return;
    rk_sites_free_array(samples->presences, samples->request->records->species.count);
    rk_sites_free_array(samples->groups, samples->request->records->species.count);
    *samples = (rk_samples){};
}

size_t rk_samples_get_pool_index(const rk_samples *samples, rk_negative_source source,
                                 size_t selected_index) {
    size_t species = samples->request->selected_species[selected_index];
    if (source == RK_NEGATIVES_USER_BACKGROUND)
        return 0;
    if (samples->buffers.offsets || source == RK_NEGATIVES_UNRECORDED || source == RK_NEGATIVES_ABSENCES)
        return species;
    return source == RK_NEGATIVES_TARGET_GROUP ? samples->request->background->groups[species] : 0;
}

bool rk_is_point_in_sites(const void *sites, rk_point point) {
    return rk_sites_find(sites, point) < ((const rk_sites *)sites)->count;
}

/* The state of collecting one species' negatives into `sites`. */
typedef struct {
    const rk_samples *samples;
    const rk_background_config *config;
    const rk_predictors *layers;
    size_t selected_index, species;
    rk_random random;
    rk_sites *sites;
    const rk_buffer_grid *grid; /* an index of the species' buffer, or nullptr */
} negative_sampler;

static bool is_in_study_area(const negative_sampler *sampler, rk_point point) {
    if (sampler->grid)
        return rk_buffer_grid_contains(sampler->grid, point);
    if (sampler->samples->buffers.offsets)
        return rk_buffer_intersects_cap(rk_buffers_get(&sampler->samples->buffers, sampler->selected_index),
                                        (rk_cap){rk_vector_from_point(point), 0});
    return !sampler->config->region || rk_region_contains(sampler->config->region, point);
}

/* Returns the intersection of the study area's bounding box with the extent of the layers. */
static rk_box get_sampling_box(const negative_sampler *sampler) {
    rk_box area = sampler->config->region ? sampler->config->region_box
                                          : rk_buffer_get_bounding_box(rk_buffers_get(
                                                &sampler->samples->buffers, sampler->selected_index)),
           extent = sampler->layers->extent;
    return (rk_box){.west = fmax(area.west, extent.west),
                    .south = fmax(area.south, extent.south),
                    .east = fmin(area.east, extent.east),
                    .north = fmin(area.north, extent.north)};
}

/* An rk_cell_center_visitor, which adds the `points` that are in the study area and have every predictor. */
static rk_status add_points_in_study_area(rk_context *ctx, void *user, rk_point *points, size_t count) {
    const negative_sampler *sampler = user;
    size_t inside_count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_in_study_area(sampler, points[i]))
            points[inside_count++] = points[i];
    if (sampler->sites->count > MAX_UNRECORDED_CELLS &&
        sampler->config->negative_source == RK_NEGATIVES_UNRECORDED)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "the study region has over %d raster cells, too many for --background all; use random, "
            "coarser layers or a smaller --region",
            MAX_UNRECORDED_CELLS);
    return rk_sites_add_from_layers(ctx, sampler->sites, sampler->layers, RK_SAMPLE_CELL, points,
                                    inside_count);
}

static rk_status sample_uniformly(rk_context *ctx, negative_sampler sampler, size_t size) {
    rk_box box = get_sampling_box(&sampler);
    if (box.west >= box.east || box.south >= box.north)
        return RK_OK;
    rk_point points[BATCH_SIZE];
    rk_buffer_grid grid;
    if (sampler.samples->buffers.offsets) {
        rk_buffer_grid_init(rk_buffers_get(&sampler.samples->buffers, sampler.selected_index), box, &grid);
        sampler.grid = &grid;
    }
    for (size_t attempt_count = 0;
         sampler.sites->count < size && attempt_count < MAX_ATTEMPTS_PER_POINT * size;
         attempt_count += BATCH_SIZE) {
        rk_sample_points_in_box(&sampler.random, box, BATCH_SIZE, points);
        RK_TRY(add_points_in_study_area(ctx, &sampler, points, BATCH_SIZE));
    }
    sampler.sites->count = RK_MIN(sampler.sites->count, size);
    return RK_OK;
}

/* Selects `size` sites from a larger uniform sample, by systematic resampling in proportion to the bias
 * raster. */
static rk_status sample_by_effort(rk_context *ctx, negative_sampler sampler, size_t size) {
    RK_AUTO(rk_sites) candidates = {.predictor_count = sampler.sites->predictor_count};
    rk_sites *out = sampler.sites;
    RK_AUTO_FREE float *effort = nullptr;
    double total_effort = 0, cumulative_effort = 0;
    sampler.sites = &candidates;
    RK_TRY(sample_uniformly(ctx, sampler, CANDIDATES_PER_POINT * size));
    RK_TRY(RK_NEW(effort, candidates.count));
    RK_TRY(sampler.config->bias->sample(ctx, sampler.config->bias, RK_SAMPLE_CELL, candidates.points,
                                        candidates.count, effort, candidates.count));
    for (size_t i = 0; i < candidates.count; i++)
        total_effort += effort[i] = effort[i] > 0 ? effort[i] : 0;
    for (size_t i = 0; i < candidates.count && total_effort > 0; i++) {
        cumulative_effort += effort[i];
        while ((double)out->count + 0.5 < cumulative_effort / total_effort * (double)size)
            RK_TRY(rk_sites_add(ctx, out, candidates.points[i], rk_sites_get_values(&candidates, i)));
    }
    return RK_OK;
}

static rk_status sample_target_group(rk_context *ctx, negative_sampler *sampler) {
    const rk_sites *group = &sampler->samples->groups[sampler->config->groups[sampler->species]];
    size_t count = 0, size = sampler->config->options->max_point_count;
    RK_AUTO_FREE uint32_t *inside_indexes = nullptr;
    RK_TRY(RK_NEW(inside_indexes, group->count));
    if (sampler->samples->buffers.offsets)
        RK_TRY(rk_buffer_select_points(ctx,
                                       rk_buffers_get(&sampler->samples->buffers, sampler->selected_index),
                                       group->points, group->count, inside_indexes, &count));
    for (size_t i = 0; !sampler->samples->buffers.offsets && i < group->count; i++)
        if (is_from_tables(sampler->samples) || is_in_study_area(sampler, group->points[i]))
            inside_indexes[count++] = (uint32_t)i;
    /* Selection sampling (Knuth's Algorithm S), which preserves the order of the sites. */
    for (size_t i = 0; i < count && sampler->sites->count < size; i++)
        if (rk_random_below(&sampler->random, count - i) < size - sampler->sites->count)
            RK_TRY(rk_sites_add(ctx, sampler->sites, group->points[inside_indexes[i]],
                                rk_sites_get_values(group, inside_indexes[i])));
    return RK_OK;
}

rk_status rk_samples_collect_negatives(rk_context *ctx, const rk_samples *samples, rk_negative_source source,
                                       size_t selected_index, rk_sites *out) {
    const rk_fit_request *request = samples->request;
    const rk_background_config *config = request->background;
    size_t species = request->selected_species[selected_index], size = config->options->max_point_count;
    const char *stream_name = samples->buffers.offsets ? request->records->species.items[species] : "";
    negative_sampler sampler = {.samples = samples,
                                .config = config,
                                .layers = request->layers,
                                .selected_index = selected_index,
                                .species = species,
                                .random = rk_random_stream(request->seed, stream_name, "background"),
                                .sites = out};
    out->predictor_count = request->layers->names.count;
    switch (source) {
    case RK_NEGATIVES_RANDOM:
        RK_TRY(config->bias ? sample_by_effort(ctx, sampler, size) : sample_uniformly(ctx, sampler, size));
        break;
    case RK_NEGATIVES_USER_BACKGROUND:
        RK_TRY(rk_sites_append(ctx, out, &config->background));
        break;
    case RK_NEGATIVES_TARGET_GROUP:
        return sample_target_group(ctx, &sampler);
    case RK_NEGATIVES_UNRECORDED:
        RK_TRY(sampler.layers->visit_cell_centers(ctx, sampler.layers, get_sampling_box(&sampler),
                                                  add_points_in_study_area, &sampler));
        rk_sites_remove_if(out, rk_is_point_in_sites, &samples->presences[species]);
        break;
    case RK_NEGATIVES_ABSENCES:
        RK_TRY(rk_sites_append(ctx, out, &config->absences[species]));
        break;
    }
    rk_remove_held_out_sites(config, out);
    return rk_sites_sort(ctx, out, RK_KEEP_DUPLICATES);
}
