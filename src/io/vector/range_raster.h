/* Rasterizes ranges into a GeoTIFF with one binary band per species. The extent and band count are known only
 * at the end, so shapes are spooled to a temporary file until then. */
#pragma once

#include "io/vector/range_feature.h"

typedef struct rk_range_raster rk_range_raster;

/* Borrows `path`. The caller frees *out. */
rk_status rk_range_raster_new(rk_context *ctx, const char *path, rk_range_raster **out);
/* Accepts nullptr. */
void rk_range_raster_free(rk_range_raster *raster);
RK_DEFINE_CLEANUP(rk_range_raster, rk_range_raster_free);

/* Spools `feature` as the next band. Returns RK_ERROR_INPUT beyond GeoTIFF's band limit. */
rk_status rk_range_raster_add(rk_context *ctx, rk_range_raster *raster, const rk_range_feature *feature);
/* Writes the file, with pixels of `cell_degrees`. A pixel is 1 if its center is in the range, or if it
 * contains the center of a polygon under two pixels wide. */
rk_status rk_range_raster_write(rk_context *ctx, rk_range_raster *raster, double cell_degrees);
