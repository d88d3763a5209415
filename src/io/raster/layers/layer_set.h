/* The raster implementation of rk_predictors. Internal to src/io/raster; other code uses layers.h. */
#pragma once

#include "io/raster/layers/tile_cache.h"

typedef struct {
    rk_predictors predictors; /* must be first: pointers are cast between the two types */
    rk_layer *layers;
    size_t layer_count, layer_capacity;
    rk_raster_file **files;
    size_t file_count, file_capacity;
    rk_raster_grid **grids; /* without duplicates */
    size_t grid_count, grid_capacity;
    rk_string_list source_paths;
    rk_tile_cache *cache;
    rk_file_pool pool;
    /* Optional: whether to name a single-band file's layer by its band description. It receives
     * `name_pattern`. */
    bool (*is_description_preferred)(const char *pattern, const char *stem, const char *description);
    const char *name_pattern;
} rk_layer_set;

/* Creates an empty set, which the caller frees. */
rk_status rk_layer_set_new(rk_context *ctx, rk_layer_set **out);
/* Accepts nullptr. */
void rk_layer_set_free(rk_layer_set *set);
RK_DEFINE_CLEANUP(rk_layer_set, rk_layer_set_free);

/* Removes one layer, keeping the order of the others. */
void rk_layer_set_remove(rk_layer_set *set, size_t layer_index);

/* Returns the layer with the smallest pixels; the first, among those within 0.1% of each other. */
const rk_layer *rk_layer_set_find_finest(const rk_layer_set *set);
