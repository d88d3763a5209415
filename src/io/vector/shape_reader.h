/* Reads all polygons of a vector file as one shape, for a mask or a filter. */
#pragma once

#include "data/shape.h"
#include "grid/region.h"

/* The polygons are in WGS 84, valid and split at the antimeridian. Returns RK_ERROR_INPUT if there are none.
 * The caller frees *out, which is empty on failure. */
rk_status rk_shape_read(rk_context *ctx, const char *path, rk_shape *out);
/* rk_shape_read, indexed for point queries. The caller frees *out. */
rk_status rk_region_read(rk_context *ctx, const char *path, rk_region **out);

/* Whether `path` is a vector file with a polygon layer. If the layer declares no geometry type, its first
 * feature decides. Clears the context's error. */
bool rk_file_has_polygons(rk_context *ctx, const char *path);
