/* A layer: one band of a raster file, read in tiles of floats. */
#pragma once

#include "data/predictors.h"
#include "io/raster/raster_file.h"
#include "io/raster/raster_grid.h"

/* Maps a class code in the file to the value that the model uses. */
typedef struct {
    float code, value;
} rk_class_mapping;

typedef struct {
    char *name;
    rk_raster_file *file; /* borrowed */
    rk_raster_grid *grid; /* borrowed */
    int band;             /* 1-based */
    bool has_mask;        /* the mask band must be read, because `nodata` does not cover it */
    float nodata;         /* before scaling; NaN if there is none */
    double scale, offset;
    int tile_width, tile_height; /* multiples of the file's block size, so that no block is decoded twice */
    size_t tile_column_count, tile_count;
    rk_layer_summary summary;         /* NaN if every pixel is NoData */
    bool has_inferred_nodata;         /* `nodata` was inferred from the values */
    rk_class_mapping *class_mappings; /* sorted by code; nullptr unless classes are matched by name */
    size_t class_mapping_count;
} rk_layer;

/* Initializes `layer` for the 1-based `band_number` of a file that the caller has acquired. The caller then
 * sets `name` and `grid`. Returns RK_ERROR_INPUT for complex values or oversized blocks. */
rk_status rk_layer_init(rk_context *ctx, rk_raster_file *file, int band_number, rk_layer *layer);
void rk_layer_free(rk_layer *layer);

/* Returns the row-major index of the tile that contains a pixel. */
static inline size_t rk_layer_get_tile_index(const rk_layer *layer, int column, int row) {
    return (size_t)(row / layer->tile_height) * layer->tile_column_count +
           (size_t)(column / layer->tile_width);
}

static inline bool rk_layer_has_same_tiling(const rk_layer *a, const rk_layer *b) {
    return a->tile_width == b->tile_width && a->tile_height == b->tile_height;
}

/* Whether decoding a tile of one layer also decodes the other's, so that they are best read together. */
static inline bool rk_layer_is_interleaved_with(const rk_layer *a, const rk_layer *b) {
    return a->file == b->file && a->file->is_interleaved && rk_layer_has_same_tiling(a, b);
}

/* Returns the length, at least 1, of the run of layers that are interleaved with layers[0]. */
static inline size_t rk_count_interleaved_layers(const rk_layer *layers, size_t layer_count) {
    size_t run_length = 1;
    while (run_length < layer_count && rk_layer_is_interleaved_with(layers, layers + run_length))
        run_length++;
    return run_length;
}

/* Returns a tile's pixels, clipped to the grid. Tile 0 is the largest. */
rk_window rk_layer_get_tile_window(const rk_layer *layer, size_t tile_index);

/* Reads `window` row-major into `pixels`: scaled, with classes remapped and NaN for NoData. Thread-safe.
 * Returns RK_ERROR_INPUT if the file is damaged. */
rk_status rk_layer_read_window(rk_context *ctx, const rk_layer *layer, rk_window window, float *pixels);

/* Binary search for `code` in sorted mappings. Returns nullptr if it is absent. */
const rk_class_mapping *rk_find_class_mapping(const rk_class_mapping *mappings, size_t mapping_count,
                                              float code);
/* Sorts by code. */
void rk_sort_class_mappings(rk_class_mapping *mappings, size_t mapping_count);
