/* The polygon layers of a vector file, and their features as valid shapes in longitude and latitude. */
#pragma once

#include "io/vector/geometry.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    OGRLayerH handle;
    OGRCoordinateTransformationH to_wgs84; /* nullptr if no transformation is needed */
    bool is_projected;
    int area_field; /* the index of area_km2 in rangekit's own output; otherwise -1 */
} rk_polygon_layer;

typedef struct {
    char *path;
    const char *requested_layer; /* may be set before opening; the default is "ranges" */
    GDALDatasetH dataset;
    rk_polygon_layer *layers; /* the requested layer if the file has it; otherwise all polygon layers */
    size_t layer_count;
    pthread_mutex_t mutex; /* guards the dataset and the transformations */
    atomic_size_t repaired_count, crossing_count, missing_geometry_count; /* since the last report */
} rk_polygon_source;

/* Opens a vector file, or a zip archive of one. Returns RK_ERROR_INPUT if it has no polygon layer. `source`
 * starts zeroed, and the caller frees it, also on failure. */
rk_status rk_polygon_source_open(rk_context *ctx, const char *path, rk_polygon_source *source);
void rk_polygon_source_free(rk_polygon_source *source);

/* Sets *out to the layer's next feature, or to nullptr at its end. The caller destroys *out, also on failure.
 */
rk_status rk_polygon_source_read_feature(rk_context *ctx, const rk_polygon_source *source, size_t layer_index,
                                         OGRFeatureH *out);

/* Takes the geometry from `feature`, and appends its polygons to `shape`: in WGS 84, valid and split at the
 * antimeridian. Thread-safe. Returns RK_ERROR_INPUT for coordinates that are out of range. */
rk_status rk_polygon_source_append_polygons(rk_context *ctx, rk_polygon_source *source, size_t layer_index,
                                            OGRFeatureH feature, rk_shape *shape);

/* Emits notes on the polygons skipped or repaired since the previous call. Call it outside parallel loops. */
void rk_polygon_source_report_repairs(rk_context *ctx, rk_polygon_source *source);
