#include "models/raster/raster_model.h"

#include "base/memory.h"
#include "models/interface.h"

#include <string.h>

/* A projected raster's extent is estimated from sample points on its edge, so it may be slightly too
 * small. */
constexpr double EXTENT_MARGIN_KM = 20;

typedef struct {
    const rk_score_rasters *rasters;
} raster_model;

static const rk_score_raster *get_raster(const rk_model *model, size_t species) {
    return ((const raster_model *)model->state)->rasters->items[species];
}

static const rk_predictors *get_species_layers(const rk_model *model, size_t species) {
    return &get_raster(model, species)->layer;
}

static rk_status score_block(rk_context *ctx, const rk_model *model, rk_block *block, const size_t *species,
                             size_t species_count) {
    for (size_t i = 0; i < species_count; i++) {
        const rk_predictors *layer = get_species_layers(model, species[i]);
        if (block->values)
            memcpy(block->scores[i], block->values, block->point_count * sizeof *block->values);
        else
            RK_TRY(layer->sample(ctx, layer, RK_SAMPLE_CELL, block->points, block->point_count,
                                 block->scores[i], 0));
    }
    return RK_OK;
}

static bool support_intersects_cap(const rk_model *model, size_t species, rk_cap cap) {
    cap.radius_km += EXTENT_MARGIN_KM;
    rk_box extent = get_raster(model, species)->extent, box = rk_cap_get_bounding_box(cap);
    return box.south <= extent.north && box.north >= extent.south &&
           ((box.west <= extent.east && box.east >= extent.west) || box.west + 360 <= extent.east);
}

int rk_score_raster_get_resolution(const rk_score_raster *raster) {
    int resolution = RK_TILE_DEPTH;
    while (resolution < RK_MAX_RESOLUTION && rk_get_mean_cell_area_km2(resolution) > raster->cell_area_km2)
        resolution++;
    return resolution;
}

static int get_native_resolution(const rk_model *model, size_t species) {
    return rk_score_raster_get_resolution(get_raster(model, species));
}

static const rk_model_kind RASTER_KIND = {
    .name = "raster",
    .default_rule = "lpt-r",
    .score_block = score_block,
    .support_intersects_cap = support_intersects_cap,
    .get_species_layers = get_species_layers,
    .get_native_resolution = get_native_resolution,
};

rk_status rk_raster_model_open(rk_context *ctx, const rk_score_rasters *rasters, rk_model *model) {
    raster_model *state = nullptr;
    RK_TRY(RK_NEW(state, 1));
    state->rasters = rasters;
    *model = (rk_model){.kind = &RASTER_KIND,
                        .min_score = rasters->min_score,
                        .max_score = rasters->max_score,
                        .max_batch_species = rasters->max_batch_species,
                        .presence_sampling = {.max_record_count = SIZE_MAX},

                        .state = state};
    for (size_t s = 0; s < rasters->count; s++) {
        const char *name = rasters->items[s]->layer.names.items[0];
        RK_TRY(rk_string_list_add(ctx, &model->species, name, strlen(name)));
    }
    return RK_OK;
}
