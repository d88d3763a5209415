/* Writes a tiled, compressed GeoTIFF with one band per species, one tile at a time. Failed writes return
 * RK_ERROR_SYSTEM. */
#pragma once

#include "base/strings.h"
#include "io/raster/output/raster_kind.h"
#include "io/raster/raster_grid.h"

/* The caller sets every member but `dataset`. The pointers are borrowed. */
typedef struct {
    const char *path;
    rk_raster_kind kind;
    const rk_raster_grid *grid;
    rk_window window; /* the part of `grid` to write */
    int tile_size;    /* pixels per side; a multiple of 16 */
    GDALDatasetH dataset;
} rk_geotiff;

/* Returns RK_ERROR_INPUT unless `band_count` is from 1 to 65535. `path` is for the message. */
rk_status rk_geotiff_check_band_count(rk_context *ctx, const char *path, size_t band_count);

/* Creates the file. Returns RK_ERROR_INPUT if its tile index would exceed a quarter of the memory budget. The
 * caller frees `file`, also on failure. */
rk_status rk_geotiff_create(rk_context *ctx, rk_geotiff *file, const rk_string_list *band_names);
/* Closes the dataset, if rk_geotiff_finish has not, ignoring errors. */
void rk_geotiff_free(rk_geotiff *file);

/* Stores legend->items[N], the label of pixel value N, as the metadata item value_N. */
void rk_geotiff_set_legend(const rk_geotiff *file, const rk_string_list *legend);

size_t rk_geotiff_count_tile_columns(const rk_geotiff *file);
size_t rk_geotiff_count_tiles(const rk_geotiff *file);
/* Returns a tile's pixels on the grid, clipped to the file's window. Tile indexes are row-major. */
rk_window rk_geotiff_get_tile_window(const rk_geotiff *file, size_t tile_index);

/* Writes tile_size x tile_size `pixels` of the file's data type, also for a clipped tile. `band_index` is
 * 0-based. Not thread-safe. */
rk_status rk_geotiff_write_tile(rk_context *ctx, const rk_geotiff *file, size_t band_index, size_t tile_index,
                                void *pixels);
/* Converts `pixels` in place to the file's data type, with NaN as NoData, and writes them. */
rk_status rk_geotiff_write_float_tile(rk_context *ctx, const rk_geotiff *file, size_t band_index,
                                      size_t tile_index, float *pixels);

/* Fills the tiles that were not written, and closes the dataset. */
rk_status rk_geotiff_finish(rk_context *ctx, rk_geotiff *file);
