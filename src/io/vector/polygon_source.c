#include "io/vector/polygon_source.h"

#include "base/memory.h"
#include "base/strings.h"
#include "io/crs.h"
#include "io/vector/polygon_repair.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* A straight edge in a projection is curved in degrees, so edges are densified to this many segments across
 * the geometry's extent. */
constexpr double SEGMENTS_PER_EXTENT = 200;

static bool may_hold_polygons(OGRLayerH layer) {
    OGRwkbGeometryType type = wkbFlatten(OGR_L_GetGeomType(layer));
    return type == wkbUnknown || type == wkbGeometryCollection || OGR_GT_IsSurface(type) ||
           OGR_GT_IsSubClassOf(type, wkbMultiSurface);
}

static rk_status add_layer(rk_context *ctx, rk_polygon_source *source, OGRLayerH handle) {
    OGRSpatialReferenceH crs = rk_crs_filter_undefined(OGR_L_GetSpatialRef(handle));
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(handle);
    bool is_rangekit_output =
        OGR_FD_GetFieldIndex(fields, "species") >= 0 && OGR_FD_GetFieldIndex(fields, "threshold") >= 0;
    rk_polygon_layer *layer = &source->layers[source->layer_count++];
    *layer =
        (rk_polygon_layer){.handle = handle,
                           .is_projected = crs && !OSRIsGeographic(crs),
                           .area_field = is_rangekit_output ? OGR_FD_GetFieldIndex(fields, "area_km2") : -1};
    return rk_crs_create_transform(ctx, source->path, crs, RK_TO_WGS84, &layer->to_wgs84);
}

/* Returns the length of the prefix of an archive entry's path that names a dataset, or -1 if there is none.
 * Shapefiles are opened by their directory, because large downloads are split into several. */
static int get_dataset_path_length(const char *entry) {
    const char *name = CPLGetFilename(entry), *database = strstr(entry, ".gdb/");
    if (name[0] == '.' || strncmp(entry, "__MACOSX/", 9) == 0)
        return -1;
    if (database)
        return (int)(database - entry) + 4;
    if (rk_has_extension(name, ".shp"))
        return (int)(name - entry);
    return rk_has_extension(name, ".gpkg") || rk_has_extension(name, ".geojson") ? (int)strlen(entry) : -1;
}

static rk_status open_archive(rk_context *ctx, rk_polygon_source *source) {
    RK_AUTO(rk_string_buffer) path = {};
    rk_gdal_begin();
    RK_TRY(rk_string_buffer_printf(ctx, &path, "/vsizip/%s/", source->path));
    RK_AUTO_CSL char **entries = VSIReadDirRecursive(path.chars);
    const char *found = "";
    int found_length = -1;
    for (size_t i = 0; entries && entries[i]; i++) {
        int length = get_dataset_path_length(entries[i]);
        if (length < 0)
            continue;
        if (found_length >= 0 && (length != found_length || strncmp(found, entries[i], (size_t)length) != 0))
            return rk_fail(ctx, RK_ERROR_INPUT, "%s contains both %s and %s. Unzip it and name one.",
                           source->path, found, entries[i]);
        found = entries[i];
        found_length = length;
    }
    if (found_length < 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s is incomplete, or contains no .shp, .gpkg, .geojson or .gdb",
                       source->path);
    RK_TRY(rk_string_buffer_append(ctx, &path, found, (size_t)found_length));
    RK_TRY(rk_gdal_open(ctx, CPLCleanTrailingSlash(path.chars), GDAL_OF_VECTOR, &source->dataset));
    return RK_OK;
}

rk_status rk_polygon_source_open(rk_context *ctx, const char *path, rk_polygon_source *source) {
    pthread_mutex_init(&source->mutex, nullptr);
    RK_TRY(rk_format_string(ctx, &source->path, "%s", path));
    RK_TRY(rk_has_extension(path, ".zip") && access(path, R_OK) == 0
               ? open_archive(ctx, source)
               : rk_gdal_open(ctx, path, GDAL_OF_VECTOR, &source->dataset));
    int layer_count = GDALDatasetGetLayerCount(source->dataset);
    RK_TRY(RK_NEW(source->layers, (size_t)layer_count));
    OGRLayerH requested = GDALDatasetGetLayerByName(
        source->dataset, source->requested_layer ? source->requested_layer : "ranges");
    for (int i = 0; i < layer_count; i++) {
        OGRLayerH layer = GDALDatasetGetLayer(source->dataset, i);
        if ((!requested || layer == requested) && may_hold_polygons(layer))
            RK_TRY(add_layer(ctx, source, layer));
    }
    if (!source->layer_count)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no layer of polygons. Points and lines enclose no area.",
                       path);
    return RK_OK;
}

void rk_polygon_source_free(rk_polygon_source *source) {
    for (size_t i = 0; i < source->layer_count; i++)
        OCTDestroyCoordinateTransformation(source->layers[i].to_wgs84);
    GDALClose(source->dataset);
    pthread_mutex_destroy(&source->mutex);
    free(source->layers);
    free(source->path);
}

rk_status rk_polygon_source_read_feature(rk_context *ctx, const rk_polygon_source *source, size_t layer_index,
                                         OGRFeatureH *out) {
    rk_gdal_begin();
    *out = OGR_L_GetNextFeature(source->layers[layer_index].handle);
    if (rk_gdal_get_first_error())
        return rk_fail_gdal(ctx, "read all its rows, so it may be damaged or incomplete", source->path);
    return rk_poll_cancel(ctx);
}

static rk_status transform_to_wgs84(rk_context *ctx, rk_polygon_source *source, const rk_polygon_layer *layer,
                                    OGRGeometryH geometry) {
    if (layer->is_projected) {
        OGREnvelope box;
        OGR_G_GetEnvelope(geometry, &box);
        double span = fmax(box.MaxX - box.MinX, box.MaxY - box.MinY);
        if (span > 0 && isfinite(span))
            OGR_G_Segmentize(geometry, span / SEGMENTS_PER_EXTENT);
    }
    pthread_mutex_lock(&source->mutex);
    OGRErr error = OGR_G_Transform(geometry, layer->to_wgs84);
    OGR_G_AssignSpatialReference(geometry, nullptr);
    pthread_mutex_unlock(&source->mutex);
    return error ? rk_fail_gdal(ctx, "convert its polygons to longitude and latitude", source->path) : RK_OK;
}

static rk_status check_coordinate_range(rk_context *ctx, const rk_polygon_source *source, OGRFeatureH feature,
                                        const rk_shape *shape) {
    for (size_t i = 0; i < shape->point_count; i++) {
        rk_point point = shape->points[i];
        if (!(fabs(point.longitude) <= 540 && fabs(point.latitude) <= 90.5))
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s: feature %lld has a vertex at %.10g, %.10g, which is not a longitude and a latitude. "
                "Give the file its true coordinate system (a Shapefile's .prj, or ogr2ogr -a_srs).",
                source->path, OGR_F_GetFID(feature), point.longitude, point.latitude);
    }
    return RK_OK;
}

/* Whether a feature is rangekit's output with its area unchanged. Such ranges are valid, and so large that
 * validating them would dominate the run time. */
static bool is_unedited_output(const rk_polygon_layer *layer, OGRFeatureH feature, const rk_shape *shape) {
    if (layer->area_field < 0 || layer->to_wgs84)
        return false;
    double stored_km2 = OGR_F_GetFieldAsDouble(feature, layer->area_field);
    rk_box box = rk_compute_bounding_box(shape->points, shape->point_count);
    return box.west >= -180 && box.east <= 180 &&
           fabs(rk_shape_compute_area_km2(shape) - stored_km2) <= 0.02 * stored_km2;
}

rk_status rk_polygon_source_append_polygons(rk_context *ctx, rk_polygon_source *source, size_t layer_index,
                                            OGRFeatureH feature, rk_shape *shape) {
    const rk_polygon_layer *layer = &source->layers[layer_index];
    RK_AUTO(rk_shape) raw = {};
    RK_AUTO_HANDLE(OGRGeometryH) geometry = OGR_F_StealGeometry(feature);
    /* GDAL returns no geometry if it cannot parse one. In rangekit's output, a missing geometry is an empty
     * range. */
    source->missing_geometry_count += !geometry && layer->area_field < 0;
    if (!geometry)
        return RK_OK;
    /* The layer's CRS object must not be shared between threads. */
    OGR_G_AssignSpatialReference(geometry, nullptr);
    OGR_G_FlattenTo2D(geometry);
    if (OGR_G_HasCurveGeometry(geometry, false)) {
        OGRGeometryH linear = OGR_G_GetLinearGeometry(geometry, 1, nullptr);
        OGR_G_DestroyGeometry(geometry);
        geometry = linear;
    }
    if (layer->to_wgs84)
        RK_TRY(transform_to_wgs84(ctx, source, layer, geometry));
    RK_TRY(rk_shape_add_geometry(ctx, &raw, geometry));
    RK_TRY(check_coordinate_range(ctx, source, feature, &raw));
    rk_polygon_repair repair = {.path = source->path,
                                .was_projected = layer->is_projected,
                                .is_known_valid = is_unedited_output(layer, feature, &raw)};
    RK_TRY(rk_shape_add_repaired(ctx, shape, &raw, &repair));
    source->repaired_count += repair.invalid_count;
    source->crossing_count += repair.crossing_count;
    return RK_OK;
}

void rk_polygon_source_report_repairs(rk_context *ctx, rk_polygon_source *source) {
    size_t repaired_count = atomic_exchange(&source->repaired_count, 0),
           crossing_count = atomic_exchange(&source->crossing_count, 0);
    size_t missing_count = atomic_exchange(&source->missing_geometry_count, 0);
    if (missing_count)
        rk_emit_note(ctx, "%s: skipped %zu row%s whose geometry is missing or malformed", source->path,
                     missing_count, missing_count == 1 ? "" : "s");
    if (repaired_count)
        rk_emit_note(ctx, "%s: repaired %zu invalid polygon%s", source->path, repaired_count,
                     repaired_count == 1 ? "" : "s");
    if (crossing_count)
        rk_emit_note(ctx, "%s: %zu polygon%s taken to cross the antimeridian", source->path, crossing_count,
                     crossing_count == 1 ? " was" : "s were");
}
