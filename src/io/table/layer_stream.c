#include "io/table/layer_stream.h"

#include "base/memory.h"
#include "io/crs.h"
#include "io/gdal_handles.h"
#include "io/gdal_support.h"
#include "io/table/csv_writer.h"
#include "io/table/text_stream.h"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <math.h>
#include <ogr_api.h>
#include <string.h>
#include <time.h>

/* Replaces the coordinates of a point that cannot be transformed, so that it is dropped as out of range. */
static constexpr double OUT_OF_RANGE_DEGREES = 999;

typedef struct {
    rk_stream stream;
    OGRLayerH layer;
    OGRCoordinateTransformationH to_wgs84; /* nullptr if no transformation is needed */
    bool is_worksheet, has_geometry, uses_1904_epoch;
    GIntBig row_number;
    rk_csv *csv;
    rk_field pending; /* CSV text that is not yet read */
} layer_stream;

/* With GDAL's header detection disabled, a worksheet's first row is data. The header may be below a title. */
static void set_header_detection(bool is_enabled) {
    CPLSetThreadLocalConfigOption("OGR_XLSX_HEADERS", is_enabled ? nullptr : "DISABLE");
    CPLSetThreadLocalConfigOption("OGR_ODS_HEADERS", is_enabled ? nullptr : "DISABLE");
}

rk_status rk_open_layer_dataset(rk_context *ctx, const char *path, GDALDatasetH *out) {
    set_header_detection(false);
    rk_status status = rk_gdal_open(ctx, path, GDAL_OF_VECTOR, out);
    /* Worksheets load lazily, so load them while the option is set. */
    for (int i = 0; status == RK_OK && i < GDALDatasetGetLayerCount(*out); i++)
        OGR_L_GetLayerDefn(GDALDatasetGetLayer(*out, i));
    set_header_detection(true);
    RK_TRY(status);
    return CPLGetLastErrorType() >= CE_Failure ? rk_fail_gdal(ctx, "read it", path) : RK_OK;
}

OGRSpatialReferenceH rk_get_dataset_layer_crs(GDALDatasetH dataset, size_t layer_index) {
    return rk_crs_filter_undefined(OGR_L_GetSpatialRef(GDALDatasetGetLayer(dataset, (int)layer_index)));
}

/* GDAL assumes the 1900 date system, but a workbook created on a Mac may use the 1904 system. */
static bool uses_1904_epoch(GDALDatasetH workbook) {
    const char *path = GDALGetDescription(workbook);
    CPLXMLNode *root = CPLParseXMLFile(CPLSPrintf(
        STARTS_WITH(path, "/vsizip/") ? "%s/xl/workbook.xml" : "/vsizip/{%s}/xl/workbook.xml", path));
    CPLStripXMLNamespace(root, nullptr, true);
    bool is_1904 = CPLTestBool(CPLGetXMLValue(root, "=workbook.workbookPr.date1904", "0"));
    CPLDestroyXMLNode(root);
    return is_1904;
}

/* Adds the offset between the two date systems to a date in GDAL's format; other text is returned as is. The
 * result is in CPLSPrintf's ring buffer. */
static const char *shift_to_1904_epoch(const char *text) {
    constexpr int EPOCH_OFFSET_DAYS = 1462;
    constexpr ptrdiff_t DATE_LENGTH = 10;
    struct tm date = {};
    const char *time_of_day = strptime(text, "%Y/%m/%d", &date);
    if (!time_of_day || time_of_day - text != DATE_LENGTH || date.tm_year < 0)
        return text;
    date.tm_mday += EPOCH_OFFSET_DAYS;
    timegm(&date);
    return CPLSPrintf("%04d/%02d/%02d%.40s", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, time_of_day);
}

/* Writes an empty field for NaN. */
static void write_number(rk_csv *csv, double value) {
    if (isnan(value))
        rk_csv_write_string(csv, "");
    else
        rk_csv_write_exact(csv, value);
}

/* Each row ends with an empty field, so that even a one-column table has a separator to detect. */
static void end_row(rk_csv *csv) {
    rk_csv_write_string(csv, "");
    rk_csv_end_row(csv);
}

static rk_status write_point(rk_context *ctx, const layer_stream *layer, OGRGeometryH geometry) {
    double x = NAN, y = NAN;
    if (geometry && wkbFlatten(OGR_G_GetGeometryType(geometry)) == wkbMultiPoint &&
        OGR_G_GetGeometryCount(geometry) == 1)
        geometry = OGR_G_GetGeometryRef(geometry, 0);
    if (geometry && !OGR_G_IsEmpty(geometry)) {
        if (wkbFlatten(OGR_G_GetGeometryType(geometry)) != wkbPoint)
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s has a %s geometry, expected POINT; convert it to single points first",
                           layer->stream.name, OGR_G_GetGeometryName(geometry));
        x = OGR_G_GetX(geometry, 0);
        y = OGR_G_GetY(geometry, 0);
        if (layer->to_wgs84 && !OCTTransform(layer->to_wgs84, 1, &x, &y, nullptr))
            x = y = OUT_OF_RANGE_DEGREES;
    }
    write_number(layer->csv, x);
    write_number(layer->csv, y);
    return RK_OK;
}

static void write_attribute(const layer_stream *layer, OGRFeatureH feature, int index) {
    OGRFieldDefnH field = OGR_F_GetFieldDefnRef(feature, index);
    bool is_set = OGR_F_IsFieldSetAndNotNull(feature, index);
    if (is_set && OGR_Fld_GetType(field) == OFTReal) {
        write_number(layer->csv, OGR_F_GetFieldAsDouble(feature, index));
    } else if (is_set && OGR_Fld_GetType(field) == OFTInteger && OGR_Fld_GetSubType(field) == OFSTBoolean) {
        rk_csv_write_single_line(layer->csv, OGR_F_GetFieldAsInteger(feature, index) ? "true" : "false");
    } else {
        const char *text = OGR_F_GetFieldAsString(feature, index);
        rk_csv_write_single_line(layer->csv, layer->uses_1904_epoch ? shift_to_1904_epoch(text) : text);
    }
}

/* Writes nothing after the last feature. */
static rk_status write_next_feature(rk_context *ctx, layer_stream *layer) {
    CPLErrorReset();
    RK_AUTO_HANDLE(OGRFeatureH) feature = OGR_L_GetNextFeature(layer->layer);
    if (CPLGetLastErrorType() >= CE_Failure)
        return rk_fail_gdal(ctx, "read it", layer->stream.name);
    if (!feature)
        return RK_OK;
    /* GDAL may omit a worksheet's empty rows. Blank lines keep line numbers equal to row numbers. */
    for (layer->row_number++; layer->is_worksheet && layer->row_number < OGR_F_GetFID(feature);
         layer->row_number++)
        rk_csv_end_row(layer->csv);
    for (int i = 0; i < OGR_F_GetFieldCount(feature); i++)
        write_attribute(layer, feature, i);
    if (layer->has_geometry)
        RK_TRY(write_point(ctx, layer, OGR_F_GetGeometryRef(feature)));
    end_row(layer->csv);
    return RK_OK;
}

static rk_status read_layer(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity, size_t *size) {
    layer_stream *layer = (layer_stream *)stream;
    if (!layer->pending.length) {
        RK_TRY(write_next_feature(ctx, layer));
        RK_TRY(rk_csv_take_text(ctx, layer->csv, &layer->pending));
    }
    *size = rk_field_consume_bytes(&layer->pending, bytes, capacity);
    return RK_OK;
}

static void destroy_layer(rk_stream *stream) {
    layer_stream *layer = (layer_stream *)stream;
    OCTDestroyCoordinateTransformation(layer->to_wgs84);
    rk_csv_free(layer->csv);
}

static void write_header(const layer_stream *layer, OGRFeatureDefnH schema) {
    for (int i = 0; i < OGR_FD_GetFieldCount(schema); i++) {
        const char *name = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(schema, i));
        /* Renamed so that the geometry takes precedence: a point may have been moved since the attribute was
         * set. */
        if (layer->has_geometry && rk_field_match(rk_field_from_string(name), "longitude|latitude"))
            name = CPLSPrintf("%s attribute", name);
        rk_csv_write_single_line(layer->csv, name);
    }
    if (layer->has_geometry) {
        rk_csv_write_string(layer->csv, "longitude");
        rk_csv_write_string(layer->csv, "latitude");
    }
    end_row(layer->csv);
}

rk_status rk_layer_stream_open(rk_context *ctx, const char *name, GDALDatasetH dataset, size_t layer_index,
                               const char *encoding, rk_stream **out) {
    layer_stream *layer = nullptr;
    RK_TRY(RK_NEW(layer, 1));
    layer->stream = (rk_stream){.read = read_layer, .destroy = destroy_layer, .name = name};
    *out = &layer->stream;
    RK_TRY(rk_csv_open_in_memory(ctx, &layer->csv));
    layer->layer = GDALDatasetGetLayer(dataset, (int)layer_index);
    OGR_L_ResetReading(layer->layer);
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    layer->is_worksheet = strcmp(driver, "XLSX") == 0 || strcmp(driver, "ODS") == 0;
    layer->uses_1904_epoch = strcmp(driver, "XLSX") == 0 && uses_1904_epoch(dataset);
    if (layer->is_worksheet)
        return RK_OK;

    layer->has_geometry = OGR_L_GetGeomType(layer->layer) != wkbNone;
    OGRFeatureDefnH schema = OGR_L_GetLayerDefn(layer->layer);
    if (strcmp(driver, "ESRI Shapefile") == 0 && OGR_FD_GetFieldCount(schema) == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no attributes; put its .dbf file in the same directory",
                       name);
    write_header(layer, schema);
    RK_TRY(rk_csv_take_text(ctx, layer->csv, &layer->pending));
    RK_TRY(rk_crs_create_transform(ctx, name, rk_get_dataset_layer_crs(dataset, layer_index), RK_TO_WGS84,
                                   &layer->to_wgs84));
    /* GDAL has already converted the text of a layer that declares its encoding. */
    return rk_text_stream_wrap(ctx, OGR_L_TestCapability(layer->layer, OLCStringsAsUTF8) ? nullptr : encoding,
                               out);
}
