#include "io/vector/range_writer.h"

#include "base/memory.h"
#include "base/strings.h"
#include "io/crs.h"
#include "io/vector/geometry.h"
#include "io/vector/range_raster.h"

#include <cpl_conv.h>
#include <math.h>
#include <stdcountof.h>
#include <string.h>

enum { SPECIES_FIELD, THRESHOLD_FIELD, AREA_FIELD, FIRST_RED_LIST_FIELD };

typedef enum { GEOPACKAGE, GEOJSON, SHAPEFILE, GEOTIFF } range_format;

/* Timestamps are constant, so that equal ranges give identical files. */
static const char *const FIXED_TIME = "2000-01-01T00:00:00.000Z";

static const struct {
    const char *driver;
    size_t layer_count;
    const char *layer_options[5];
} FORMATS[] = {
    [GEOPACKAGE] = {"GPKG", RK_LAYER_COUNT, {nullptr}},
    /* Rounding coordinates could make a polygon invalid. */
    [GEOJSON] = {"GeoJSON", 1, {"SIGNIFICANT_FIGURES=17"}},
    [SHAPEFILE] = {"ESRI Shapefile",
                   1,
                   {"ENCODING=UTF-8", "2GB_LIMIT=YES", "DBF_DATE_LAST_UPDATE=2000-01-01"}},
    [GEOTIFF] = {nullptr, 1, {nullptr}},
};

static const struct {
    const char *extension;
    range_format format;
} EXTENSIONS[] = {{".gpkg", GEOPACKAGE}, {".geojson", GEOJSON}, {".json", GEOJSON},
                  {".shp", SHAPEFILE},   {".tif", GEOTIFF},     {".tiff", GEOTIFF}};

static const char *const LAYER_NAMES[RK_MAX_NAMED_LAYERS] = {"ranges", "core", "possible"};

struct rk_range_writer {
    char *path;
    range_format format;
    size_t layer_count;
    GDALDatasetH dataset;
    OGRLayerH layers[RK_MAX_NAMED_LAYERS];
    rk_range_raster *raster; /* replaces `dataset` and `layers` for a GeoTIFF */
    double cell_degrees;
    const rk_red_list_options *red_list; /* or nullptr */
};

const char *rk_range_layer_get_name(rk_range_layer layer) {
    return LAYER_NAMES[layer];
}

static rk_status find_format(rk_context *ctx, const char *path, range_format *format) {
    for (size_t i = 0; i < countof(EXTENSIONS); i++)
        if (rk_has_extension(path, EXTENSIONS[i].extension)) {
            *format = EXTENSIONS[i].format;
            return RK_OK;
        }
    return rk_fail(ctx, RK_ERROR_USAGE,
                   "%s: the extension picks the format of ranges; use .gpkg, .geojson, .shp or .tif", path);
}

rk_status rk_range_format_get_max_layers(rk_context *ctx, const char *path, size_t *layer_count) {
    range_format format = GEOPACKAGE;
    RK_TRY(find_format(ctx, path, &format));
    *layer_count = FORMATS[format].layer_count;
    return RK_OK;
}

/* Sets or clears the options that the GeoPackage driver reads in any call. It needs no journal, because
 * staging makes outputs atomic. */
static void set_geopackage_options(bool is_enabled) {
    CPLSetThreadLocalConfigOption("OGR_CURRENT_DATE", is_enabled ? FIXED_TIME : nullptr);
    CPLSetThreadLocalConfigOption("OGR_SQLITE_JOURNAL", is_enabled ? "MEMORY" : nullptr);
    CPLSetThreadLocalConfigOption("OGR_SQLITE_SYNCHRONOUS", is_enabled ? "OFF" : nullptr);
}

static bool add_fields(OGRLayerH layer, range_format format) {
    /* A Shapefile stores numbers as fixed-point text, and thresholds can be tiny. Its string fields widen as
     * needed. */
    static const struct {
        const char *name;
        OGRFieldType type;
        int width, decimals;
    } FIELDS[] = {[SPECIES_FIELD] = {.name = "species", .type = OFTString, .width = 80},
                  [THRESHOLD_FIELD] = {.name = "threshold", .type = OFTReal, .width = 64, .decimals = 50},
                  [AREA_FIELD] = {.name = "area_km2", .type = OFTReal, .width = 24, .decimals = 9}};
    bool succeeded = true;
    for (size_t i = 0; i < countof(FIELDS) && succeeded; i++) {
        RK_AUTO_HANDLE(OGRFieldDefnH) field = OGR_Fld_Create(FIELDS[i].name, FIELDS[i].type);
        if (format == SHAPEFILE) {
            OGR_Fld_SetWidth(field, FIELDS[i].width);
            OGR_Fld_SetPrecision(field, FIELDS[i].decimals);
        }
        succeeded = OGR_L_CreateField(layer, field, false) == OGRERR_NONE;
    }
    return succeeded;
}

static rk_status create_layers(rk_context *ctx, rk_range_writer *writer, const char *const *names) {
    RK_AUTO_HANDLE(OGRSpatialReferenceH) wgs84 = nullptr;
    RK_TRY(rk_crs_parse(ctx, "EPSG:4326", &wgs84));
    RK_TRY(rk_gdal_create(ctx, writer->path, FORMATS[writer->format].driver, (rk_raster_dimensions){},
                          nullptr, &writer->dataset));
    bool succeeded =
        writer->format != GEOPACKAGE || GDALDatasetStartTransaction(writer->dataset, false) == OGRERR_NONE;
    for (size_t i = 0; i < writer->layer_count && succeeded; i++) {
        writer->layers[i] = GDALDatasetCreateLayer(writer->dataset, names[i], wgs84, wkbMultiPolygon,
                                                   (CSLConstList)FORMATS[writer->format].layer_options);
        succeeded = writer->layers[i] && add_fields(writer->layers[i], writer->format);
    }
    return rk_gdal_check_write(ctx, writer->path, succeeded);
}

rk_status rk_range_writer_open(rk_context *ctx, const char *path, size_t layer_count, rk_range_writer **out) {
    size_t max_layer_count = 0;
    RK_TRY(rk_range_format_get_max_layers(ctx, path, &max_layer_count));
    if (layer_count < 1 || layer_count > max_layer_count)
        return rk_fail(ctx, RK_ERROR_USAGE, "%s cannot hold %zu layers of ranges; use .gpkg", path,
                       layer_count);
    return rk_range_writer_open_named(ctx, path, LAYER_NAMES, layer_count, out);
}

rk_status rk_range_writer_open_named(rk_context *ctx, const char *path, const char *const *names,
                                     size_t layer_count, rk_range_writer **out) {
    RK_AUTO_PTR(rk_range_writer) writer = nullptr;
    RK_TRY(RK_NEW(writer, 1));
    RK_TRY(find_format(ctx, path, &writer->format));
    writer->layer_count = layer_count;
    RK_TRY(rk_format_string(ctx, &writer->path, "%s", path));
    writer->cell_degrees = 1.0 / 24;
    set_geopackage_options(true);
    rk_status status = writer->format == GEOTIFF ? rk_range_raster_new(ctx, writer->path, &writer->raster)
                                                 : create_layers(ctx, writer, names);
    set_geopackage_options(false);
    RK_TRY(status);
    *out = RK_MOVE(writer);
    return RK_OK;
}

void rk_range_writer_set_cell_degrees(rk_range_writer *writer, double cell_degrees) {
    writer->cell_degrees = cell_degrees;
}

rk_status rk_range_writer_add_red_list_fields(rk_context *ctx, rk_range_writer *writer,
                                              const rk_red_list_options *options) {
    rk_red_list_attribute attributes[RK_RED_LIST_FIELD_COUNT];
    bool succeeded = true;
    writer->red_list = options;
    rk_get_red_list_attributes(options, "", false, attributes);
    rk_gdal_begin();
    for (size_t layer = 0; layer < writer->layer_count; layer++)
        for (size_t i = 0; i < RK_RED_LIST_FIELD_COUNT; i++) {
            RK_AUTO_HANDLE(OGRFieldDefnH)
            field = OGR_Fld_Create(attributes[i].name, attributes[i].text ? OFTString : OFTInteger);
            succeeded &= OGR_L_CreateField(writer->layers[layer], field, false) == OGRERR_NONE;
        }
    return rk_gdal_check_write(ctx, writer->path, succeeded);
}

static void set_red_list_fields(OGRFeatureH row, const rk_red_list_options *options, const char *species,
                                rk_range_layer layer) {
    rk_red_list_attribute attributes[RK_RED_LIST_FIELD_COUNT];
    rk_get_red_list_attributes(options, species, layer == RK_LAYER_POSSIBLE, attributes);
    for (int i = 0; i < RK_RED_LIST_FIELD_COUNT; i++)
        if (attributes[i].text)
            OGR_F_SetFieldString(row, FIRST_RED_LIST_FIELD + i, attributes[i].text);
        else
            OGR_F_SetFieldInteger(row, FIRST_RED_LIST_FIELD + i, attributes[i].number);
}

static void set_nullable_field(OGRFeatureH row, int field, double value) {
    if (isnan(value))
        OGR_F_SetFieldNull(row, field);
    else
        OGR_F_SetFieldDouble(row, field, value);
}

rk_status rk_range_writer_add(rk_context *ctx, rk_range_writer *writer, rk_range_layer layer,
                              const rk_range_feature *feature) {
    if (layer >= writer->layer_count)
        return rk_fail(ctx, RK_ERROR_USAGE, "%s was opened without that layer of ranges (index %u)",
                       writer->path, layer);
    if (writer->raster)
        return rk_range_raster_add(ctx, writer->raster, feature);
    if (writer->format == SHAPEFILE && strlen(feature->species) > RK_SHAPEFILE_MAX_STRING_BYTES)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: a Shapefile contains names of up to %d bytes, and '%s' is longer. "
                       "Write a .gpkg instead.",
                       writer->path, RK_SHAPEFILE_MAX_STRING_BYTES, feature->species);
    rk_gdal_begin();
    RK_AUTO_HANDLE(OGRFeatureH) row = OGR_F_Create(OGR_L_GetLayerDefn(writer->layers[layer]));
    OGR_F_SetFieldString(row, SPECIES_FIELD, feature->species);
    set_nullable_field(row, THRESHOLD_FIELD, feature->threshold);
    set_nullable_field(row, AREA_FIELD, feature->area_km2);
    if (writer->red_list)
        set_red_list_fields(row, writer->red_list, feature->species, layer);
    OGR_F_SetGeometryDirectly(row, rk_geometry_from_shape(feature->shape));
    set_geopackage_options(true);
    bool succeeded = OGR_L_CreateFeature(writer->layers[layer], row) == OGRERR_NONE;
    set_geopackage_options(false);
    return rk_gdal_check_write(ctx, writer->path, succeeded);
}

rk_status rk_range_writer_finish(rk_context *ctx, rk_range_writer *writer) {
    if (writer->raster)
        return rk_range_raster_write(ctx, writer->raster, writer->cell_degrees);
    rk_gdal_begin();
    set_geopackage_options(true);
    rk_status status = rk_gdal_check_write(ctx, writer->path,
                                           writer->format != GEOPACKAGE ||
                                               GDALDatasetCommitTransaction(writer->dataset) == OGRERR_NONE);
    if (status == RK_OK)
        status = rk_gdal_finish(ctx, writer->path, &writer->dataset);
    set_geopackage_options(false);
    return status;
}

void rk_range_writer_free(rk_range_writer *writer) {
    if (!writer)
        return;
    GDALClose(writer->dataset);
    rk_range_raster_free(writer->raster);
    free(writer->path);
    free(writer);
}
