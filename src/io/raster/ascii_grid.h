/* Validation of ESRI ASCII grids, beyond what GDAL checks. */
#pragma once

#include "io/gdal_support.h"

/* Returns RK_ERROR_INPUT if `dataset` is an ASCII grid with R's NA as a value, which GDAL would read as 0.
 * Accepts all other formats. */
rk_status rk_ascii_grid_check(rk_context *ctx, const char *path, GDALDatasetH dataset);
