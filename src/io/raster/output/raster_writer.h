/* Writes GeoTIFFs that share a grid and band names, from a callback that computes values at points. It stays
 * within the memory budget, and its output does not depend on that budget or on the thread count. */
#pragma once

#include "data/predictors.h"
#include "io/raster/output/raster_kind.h"

constexpr size_t RK_MAX_RASTER_OUTPUTS = 4;
constexpr size_t RK_MAX_PATCH_PIXELS = 1024;

typedef struct {
    const char *path;
    rk_raster_kind kind;
    const rk_string_list *legend; /* the label of each pixel value from 0, or nullptr */
} rk_raster_output;

typedef struct {
    rk_raster_output outputs[RK_MAX_RASTER_OUTPUTS]; /* terminated by a null path, unless full */
    const rk_string_list *band_names;
    size_t max_bands_per_fill; /* 0 for no limit */
    /* From rk_layers_open. The output has the finest layer's grid, clipped to the layers' common extent, and
     * is NoData where no layer has a value. If nullptr, the grid is that of rk_raster_grid_new_covering for
     * `box` and `cell_degrees`. */
    const rk_predictors *layers;
    rk_box box;
    double cell_degrees;
} rk_raster_writer_config;

/* One unit of work: the centers of at most RK_MAX_PATCH_PIXELS nearby pixels, and a range of bands. */
typedef struct {
    const rk_point *points;
    size_t point_count, first_band, band_count;
    size_t thread_index; /* below rk_get_thread_count */
} rk_raster_patch;

/* Both callbacks run on several threads. Their band indexes are relative to patch.first_band. */
typedef struct {
    /* Fills values[(output * band_count + band) * point_count + point], with NaN for NoData. */
    rk_status (*compute_values)(rk_context *ctx, void *user_data, rk_raster_patch patch, float *values);
    /* Optional: clears is_included[band] for the bands that are NoData in the whole patch. */
    void (*exclude_bands)(void *user_data, rk_raster_patch patch, bool *is_included);
    void *user_data;
} rk_raster_source;

typedef struct rk_raster_writer rk_raster_writer;

/* Creates the files, and borrows what `config` points to. The caller frees *out, also on failure. */
rk_status rk_raster_writer_open(rk_context *ctx, const rk_raster_writer_config *config,
                                rk_raster_writer **out);
/* Computes and writes `band_count` bands from the 0-based `first_band`, reporting progress under `stage`. */
rk_status rk_raster_writer_fill(rk_context *ctx, rk_raster_writer *writer, rk_raster_source source,
                                size_t first_band, size_t band_count, const char *stage);
/* Closes the files. Returns RK_ERROR_SYSTEM if any write has failed. */
rk_status rk_raster_writer_finish(rk_context *ctx, rk_raster_writer *writer);
/* Accepts nullptr. */
void rk_raster_writer_free(rk_raster_writer *writer);
RK_DEFINE_CLEANUP(rk_raster_writer, rk_raster_writer_free);

/* Opens a writer, fills all bands and finishes it. */
rk_status rk_write_rasters(rk_context *ctx, const rk_raster_writer_config *config, rk_raster_source source,
                           const char *stage);
