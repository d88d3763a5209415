/* Makes longitude-latitude polygons valid, and splits them at the antimeridian. */
#pragma once

#include "data/shape.h"

typedef struct {
    const char *path;    /* for messages */
    bool was_projected;  /* its edges were densified, so any long edge is an antimeridian crossing */
    bool is_known_valid; /* copy the polygons unchanged */
    size_t invalid_count, crossing_count; /* incremented for each invalid polygon, and each that crosses */
} rk_polygon_repair;

/* Appends the polygons of `raw` to `shape`, and may modify raw's coordinates. They may cross the
 * antimeridian, extend beyond it or enclose a pole. Each result is valid, but they may overlap. Returns
 * RK_ERROR_INPUT if GEOS cannot repair one. */
rk_status rk_shape_add_repaired(rk_context *ctx, rk_shape *shape, rk_shape *raw, rk_polygon_repair *repair);

/* Appends to `out` the union of the valid polygons of `shape`, which were read from `path`. */
rk_status rk_shape_dissolve(rk_context *ctx, const rk_shape *shape, const char *path, rk_shape *out);
