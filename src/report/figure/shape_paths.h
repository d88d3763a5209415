/* Converts polygons to cairo paths: projected, cropped to the frame, simplified, and seamless across the
 * antimeridian. */
#pragma once

#include "data/shape.h"
#include "report/figure/view.h"

#include <cairo.h>

typedef struct {
    cairo_path_data_t *data;
    size_t count, capacity;
} rk_path;

/* Zero-initialize it. `outline` omits the artificial edges along the antimeridian and at the poles. */
typedef struct {
    rk_path fill, outline;
} rk_shape_paths;

/* Appends the rings of `shape` to *out, except those under `min_ring_size` points across. The caller frees
 * *out, even on failure. */
rk_status rk_project_shape(rk_context *ctx, const rk_view *view, const rk_shape *shape, double min_ring_size,
                           rk_shape_paths *out);
void rk_shape_paths_free(rk_shape_paths *tracing);

/* Appends `path` to the current path. Rings are oriented for the nonzero winding rule, so polygons may
 * overlap. */
void rk_append_path(cairo_t *canvas, const rk_path *path);
