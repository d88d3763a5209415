#include "io/raster/scores/imported_scores.h"

#include "base/memory.h"
#include "io/file.h"
#include "io/raster/layers/layer_discovery.h"
#include "io/raster/layers/layer_sampling.h"
#include "io/raster/layers/layer_statistics.h"
#include "io/raster/scores/raster_area.h"
#include "io/raster/scores/score_names.h"

#include <math.h>
#include <string.h>

/* The factor by which rounding may take a score above the maximum of its scale. */
constexpr double SCALE_TOLERANCE = 1.0001;

/* In both structs the interface must be the first member, because pointers are cast between them. */
typedef struct {
    rk_score_raster raster;
    const rk_layer_set *set;
    rk_layer *layer;
} species_raster;

typedef struct {
    rk_score_rasters rasters;
    rk_layer_set *set; /* in file order, which is the fastest to read */
    species_raster *species_rasters;
} imported_scores;

static rk_status sample_scores(rk_context *ctx, const rk_predictors *self, rk_sampling sampling,
                               const rk_point *points, size_t count, float *values, size_t) {
    const species_raster *item = (const species_raster *)self;
    return rk_layer_set_sample_layer(ctx, item->set, (size_t)(item->layer - item->set->layers), sampling,
                                     points, count, values);
}

static rk_status snap_to_centers(rk_context *ctx, const rk_predictors *self, rk_point *points, size_t count) {
    return rk_raster_grid_snap_to_centers(ctx, ((const species_raster *)self)->layer->grid, points, count);
}

static rk_status compute_area_km2(rk_context *ctx, const rk_score_raster *self, float threshold,
                                  double *out) {
    return rk_layer_compute_area_km2(ctx, ((const species_raster *)self)->layer, threshold, out);
}

static species_raster make_species_raster(const rk_layer_set *set, size_t index) {
    rk_layer *layer = &set->layers[index];
    rk_predictors predictors = {.names = {&layer->name, 1, 1},
                                .summaries = &layer->summary,
                                .is_categorical = &set->predictors.is_categorical[index],
                                .sample = sample_scores,
                                .extent = rk_raster_grid_get_normalized_extent(layer->grid),
                                .snap_to_cell_centers = snap_to_centers};
    return (species_raster){.raster = {.layer = predictors,
                                       .extent = layer->grid->extent,
                                       .cell_area_km2 = rk_raster_grid_get_pixel_area_km2(layer->grid),
                                       .compute_area_km2 = compute_area_km2},
                            .set = set,
                            .layer = layer};
}

static bool is_raster_entry(const char *name) {
    return rk_has_raster_extension(name) || strcmp(name, "hdr.adf") == 0;
}

bool rk_path_has_rasters(const char *path) {
    return rk_is_directory(path) ? rk_directory_has_entry(path, is_raster_entry)
                                 : rk_has_raster_extension(path);
}

static int compare_species_rasters(const void *a, const void *b) {
    const rk_layer *left = ((const species_raster *)a)->layer, *right = ((const species_raster *)b)->layer;
    int order = strcmp(left->name, right->name);
    return order ? order : RK_COMPARE(left, right);
}

/* A species may be present in two file formats, but its scores must be equal. */
static rk_status check_duplicate_species(rk_context *ctx, const rk_layer *a, const rk_layer *b) {
    bool are_equal = false;
    RK_TRY(rk_layer_compare_pixels(ctx, a, b, &are_equal));
    if (are_equal)
        return RK_OK;
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s (band %d) and %s (band %d) hold different scores for %s. Remove one, or choose with "
                   "--raster-names, where * is the species",
                   a->file->path, a->band, b->file->path, b->band, a->name);
}

static rk_status list_species(rk_context *ctx, imported_scores *scores) {
    size_t count = scores->set->layer_count;
    RK_TRY(RK_NEW(scores->set->predictors.is_categorical, count));
    RK_TRY(RK_NEW(scores->species_rasters, count));
    RK_TRY(RK_NEW(scores->rasters.items, count));
    for (size_t i = 0; i < count; i++)
        scores->species_rasters[i] = make_species_raster(scores->set, i);
    qsort(scores->species_rasters, count, sizeof *scores->species_rasters, compare_species_rasters);
    for (const species_raster *item = scores->species_rasters; item < scores->species_rasters + count; item++)
        if (item > scores->species_rasters && strcmp(item[-1].layer->name, item->layer->name) == 0)
            RK_TRY(check_duplicate_species(ctx, item[-1].layer, item->layer));
        else
            scores->rasters.items[scores->rasters.count++] = &item->raster;
    return RK_OK;
}

/* Sets the score range. `declared_max` is --raster-scale; if it is NaN, non-negative scores get the smallest
 * power of ten that contains them. */
static rk_status find_scale(rk_context *ctx, const char *path, double declared_max, imported_scores *scores) {
    double min = INFINITY, max = -INFINITY;
    for (size_t i = 0; i < scores->set->layer_count; i++) {
        min = fmin(min, scores->set->layers[i].summary.min);
        max = fmax(max, scores->set->layers[i].summary.max);
    }
    if (min > max)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s: no cell has a score. Check its NoData value", path);
    if (max > declared_max * SCALE_TOLERANCE)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has scores up to %g, above --raster-scale %g", path, max,
                       declared_max);
    double scale_max = !isnan(declared_max) ? declared_max
                       : min < 0            ? max
                       : max > 0            ? pow(10, ceil(log10(max / SCALE_TOLERANCE)))
                                            : 1;
    scores->rasters.min_score = (float)fmin(min, 0);
    scores->rasters.max_score = (float)(scale_max > min || min >= 0 ? fmax(scale_max, max) : 0);
    if (isnan(declared_max) && (min < 0 || scale_max != 1))
        rk_emit_note(
            ctx,
            "The scores run from %g to %g, so their scale is taken as %g to %g; --raster-scale sets its top.",
            min, max, scores->rasters.min_score, scores->rasters.max_score);
    return RK_OK;
}

static rk_status create_tile_cache(rk_context *ctx, imported_scores *scores) {
    rk_layer_set *set = scores->set;
    size_t byte_budget = rk_get_memory_budget(ctx) / 2, max_layer_bytes = 1;
    for (size_t i = 0; i < set->grid_count; i++)
        max_layer_bytes = RK_MAX(max_layer_bytes, (size_t)set->grids[i]->width *
                                                      (size_t)set->grids[i]->height * sizeof(float));
    scores->rasters.max_batch_species = RK_CLAMP(byte_budget / max_layer_bytes, 1, set->pool.capacity);
    return rk_tile_cache_new(ctx, set->layers, set->layer_count, byte_budget, &set->cache);
}

rk_status rk_score_rasters_open(rk_context *ctx, const char *path, const rk_score_raster_options *options,
                                rk_score_rasters **out) {
    imported_scores *scores = nullptr;
    RK_TRY(RK_NEW(scores, 1));
    *out = &scores->rasters;
    RK_TRY(rk_layer_set_new(ctx, &scores->set));
    scores->set->is_description_preferred = rk_is_description_preferred;
    scores->set->name_pattern = options->name_pattern;
    RK_TRY(rk_layer_set_discover(ctx, scores->set, &(rk_string_list){(char *[]){(char *)path}, 1, 1}));
    RK_TRY(rk_name_score_layers(ctx, scores->set, options->name_pattern));
    RK_TRY(rk_layer_set_summarize(ctx, scores->set));
    RK_TRY(list_species(ctx, scores));
    RK_TRY(find_scale(ctx, path, options->max_score, scores));
    return create_tile_cache(ctx, scores);
}

void rk_score_rasters_free(rk_score_rasters *rasters) {
    imported_scores *scores = (imported_scores *)rasters;
    if (!scores)
        return;
    rk_layer_set_free(scores->set);
    free(rasters->items);
    free(scores->species_rasters);
    free(scores);
}
