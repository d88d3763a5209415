#include "io/raster/layers/layer_set.h"

#include "base/memory.h"

#include <string.h>

rk_status rk_layer_set_new(rk_context *ctx, rk_layer_set **out) {
    RK_TRY(RK_NEW(*out, 1));
    rk_file_pool_init(&(*out)->pool);
    rk_gdal_limit_cache(ctx);
    return RK_OK;
}

void rk_layer_set_free(rk_layer_set *set) {
    if (!set)
        return;
    rk_tile_cache_free(set->cache);
    for (size_t i = 0; i < set->layer_count; i++)
        rk_layer_free(&set->layers[i]);
    for (size_t i = 0; i < set->grid_count; i++)
        rk_raster_grid_free(set->grids[i]);
    for (size_t i = 0; i < set->file_count; i++) {
        GDALClose(set->files[i]->dataset);
        pthread_mutex_destroy(&set->files[i]->mutex);
        free(set->files[i]->path);
        free(set->files[i]);
    }
    pthread_mutex_destroy(&set->pool.mutex);
    rk_string_list_free(&set->source_paths);
    rk_string_list_free(&set->predictors.names);
    rk_legend_free(&set->predictors.legend);
    free(set->predictors.summaries);
    free(set->predictors.is_categorical);
    free(set->layers);
    free(set->grids);
    free(set->files);
    free(set);
}

void rk_layer_set_remove(rk_layer_set *set, size_t layer_index) {
    rk_layer *layer = &set->layers[layer_index];
    rk_layer_free(layer);
    memmove(layer, layer + 1, (--set->layer_count - layer_index) * sizeof *layer);
}

const rk_layer *rk_layer_set_find_finest(const rk_layer_set *set) {
    const rk_layer *finest = set->layers;
    for (const rk_layer *layer = finest; layer < set->layers + set->layer_count; layer++)
        if (rk_raster_grid_get_pixel_area_km2(layer->grid) <
            0.999 * rk_raster_grid_get_pixel_area_km2(finest->grid))
            finest = layer;
    return finest;
}
