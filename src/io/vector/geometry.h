/* Conversions between rk_shape and OGR geometries. */
#pragma once

#include "data/shape.h"
#include "io/gdal_support.h"

/* Returns a polygon without holes, shifted east by `shift_degrees`. The caller destroys it. */
OGRGeometryH rk_geometry_from_ring(const rk_point *points, size_t point_count, double shift_degrees);
/* Returns a multipolygon, which the caller destroys. */
OGRGeometryH rk_geometry_from_shape(const rk_shape *shape);

/* Appends the polygons of a linear `geometry` unchanged, including those in nested collections. Points and
 * lines are skipped. */
rk_status rk_shape_add_geometry(rk_context *ctx, rk_shape *shape, OGRGeometryH geometry);
