/* Initialization, dataset opening and error handling, shared by every use of GDAL. */
#pragma once

#include "base/context.h"
#include "io/gdal_handles.h"

/* Call before each GDAL operation. Clears this thread's GDAL error. The first call also applies
 * io/gdal_setup.h and stops GDAL from printing to stderr. */
void rk_gdal_begin(void);
/* Returns the first error that GDAL raised on this thread since rk_gdal_begin, or nullptr. */
const char *rk_gdal_get_first_error(void);

/* Limits GDAL's block cache to an eighth of the memory budget, and to 16 MiB. */
void rk_gdal_limit_cache(const rk_context *ctx);

/* Sets the error "PATH: cannot ACTION: GDAL's message", and evaluates to RK_ERROR_INPUT. */
#define rk_fail_gdal(ctx, action, path) (rk_set_gdal_error(ctx, action, path), (rk_status)RK_ERROR_INPUT)
void rk_set_gdal_error(rk_context *ctx, const char *action, const char *path);

/* Opens a local file, or one under /vsizip/ or /vsigzip/, read-only. `kind` is GDAL_OF_RASTER or
 * GDAL_OF_VECTOR. Returns RK_ERROR_SYSTEM if `path` is inaccessible, and RK_ERROR_INPUT if no driver reads
 * it. The caller closes *out. */
rk_status rk_gdal_open(rk_context *ctx, const char *path, unsigned kind, GDALDatasetH *out);

/* In pixels. All zero for a vector file. */
typedef struct {
    int width, height, band_count;
    GDALDataType type;
} rk_raster_dimensions;

/* Creates a dataset whose failed writes are all detected. `options` are the driver's creation options. The
 * caller closes *out, also on failure. */
rk_status rk_gdal_create(rk_context *ctx, const char *path, const char *driver_name,
                         rk_raster_dimensions dimensions, CSLConstList options, GDALDatasetH *out);
/* Returns RK_ERROR_SYSTEM if `succeeded` is false or GDAL raised an error on this thread since rk_gdal_begin,
 * which is the only way in which some drivers report a failed write. */
rk_status rk_gdal_check_write(rk_context *ctx, const char *path, bool succeeded);
/* Closes *dataset and sets it to nullptr. Returns RK_ERROR_SYSTEM if any write to it has failed. */
rk_status rk_gdal_finish(rk_context *ctx, const char *path, GDALDatasetH *dataset);
