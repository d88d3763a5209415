/* Coordinate reference systems (CRS), and transformations to and from longitude and latitude on WGS 84. */
#pragma once

#include "base/context.h"
#include "io/gdal_handles.h"

typedef enum { RK_TO_WGS84, RK_FROM_WGS84 } rk_crs_direction;

/* Returns `crs`, or nullptr if it is nullptr or one of the placeholders that GDAL gives a file without a CRS.
 */
OGRSpatialReferenceH rk_crs_filter_undefined(OGRSpatialReferenceH crs);

/* Compares two systems, ignoring axis order and coordinate epoch. */
bool rk_crs_is_same(OGRSpatialReferenceH a, OGRSpatialReferenceH b);

/* Parses a definition such as "EPSG:4326" or "4326" into a CRS with x before y, which the caller releases.
 * Returns RK_ERROR_INPUT, with *out nullptr, if GDAL does not recognize it. */
rk_status rk_crs_parse(rk_context *ctx, const char *definition, OGRSpatialReferenceH *out);

/* Creates the transformation between `crs` and WGS 84, which the caller destroys. *out is nullptr if `crs` is
 * nullptr or WGS 84 itself. Returns RK_ERROR_INPUT, naming `path`, if PROJ has no such transformation. */
rk_status rk_crs_create_transform(rk_context *ctx, const char *path, OGRSpatialReferenceH crs,
                                  rk_crs_direction direction, OGRCoordinateTransformationH *out);
