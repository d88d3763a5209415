#include "support/gis_fixtures.h"

#include "io/crs.h"
#include "io/vector/geometry.h"

#include <cpl_string.h>
#include <ogr_api.h>
#include <signal.h>
#include <stdcountof.h>
#include <sys/resource.h>

double encode_pixel_position(int band, int column, int row) {
    return 1000.0 * band + 100.0 * row + column;
}

static OGRSpatialReferenceH parse_crs(const char *text) {
    OGRSpatialReferenceH crs = nullptr;
    if (!text || text[0])
        assert_ok(rk_crs_parse(ctx, text ? text : "EPSG:4326", &crs));
    return crs;
}

static void fill_band(GDALRasterBandH band, int index, const test_raster *raster) {
    size_t pixel_count = (size_t)raster->width * (size_t)raster->height;
    double *cells = allocate_test_memory(pixel_count, sizeof *cells);
    for (size_t i = 0; i < pixel_count; i++)
        cells[i] = raster->cells ? raster->cells[index * pixel_count + i]
                                 : (raster->compute_value ? raster->compute_value : encode_pixel_position)(
                                       index, (int)i % raster->width, (int)i / raster->width);
    assert_int_equal(GDALRasterIO(band, GF_Write, 0, 0, raster->width, raster->height, cells, raster->width,
                                  raster->height, GDT_Float64, 0, 0),
                     CE_None);
    if (raster->nodata)
        GDALSetRasterNoDataValue(band, CPLAtof(raster->nodata));
    if (raster->scale) {
        GDALSetRasterScale(band, raster->scale);
        GDALSetRasterOffset(band, raster->offset);
    }
    if (raster->band_names)
        GDALSetDescription(band, raster->band_names[index]);
}

void write_raster(const char *path, test_raster raster) {
    rk_gdal_begin();
    int band_count = RK_MAX(raster.band_count, 1);
    GDALDatasetH source = GDALCreate(GDALGetDriverByName("MEM"), "", raster.width, raster.height, band_count,
                                     raster.type ? raster.type : GDT_Float32, nullptr);
    double width = raster.cell_width ? raster.cell_width : 1;
    double geotransform[] = {raster.left, width, 0,
                             raster.top,  0,     raster.cell_height ? -raster.cell_height : -width};
    GDALSetGeoTransform(source, geotransform);
    OGRSpatialReferenceH crs = parse_crs(raster.crs);
    GDALSetSpatialRef(source, crs);
    OSRDestroySpatialReference(crs);
    for (int i = 0; i < band_count; i++)
        fill_band(GDALGetRasterBand(source, i + 1), i, &raster);
    char **options = CSLTokenizeString(raster.options ? raster.options : "");
    GDALDatasetH copy = GDALCreateCopy(GDALGetDriverByName(raster.driver ? raster.driver : "GTiff"), path,
                                       source, false, options, nullptr, nullptr);
    require(copy, "%s: %s", path, CPLGetLastErrorMsg());
    CSLDestroy(options);
    GDALClose(copy);
    GDALClose(source);
}

float *read_band(GDALDatasetH raster, int band) {
    int width = GDALGetRasterXSize(raster), height = GDALGetRasterYSize(raster);
    float *cells = allocate_test_memory((size_t)width * (size_t)height, sizeof *cells);
    assert_int_equal(GDALRasterIO(GDALGetRasterBand(raster, band + 1), GF_Read, 0, 0, width, height, cells,
                                  width, height, GDT_Float32, 0, 0),
                     CE_None);
    return cells;
}

float read_raster_value(const char *path, int band, rk_point point) {
    GDALDatasetH raster = open_dataset(path, GDAL_OF_RASTER);
    double geotransform[6];
    float value = 0;
    GDALGetGeoTransform(raster, geotransform);
    int column = (int)floor((point.longitude - geotransform[0]) / geotransform[1]),
        row = (int)floor((point.latitude - geotransform[3]) / geotransform[5]);
    assert_int_equal(GDALRasterIO(GDALGetRasterBand(raster, band + 1), GF_Read, column, row, 1, 1, &value, 1,
                                  1, GDT_Float32, 0, 0),
                     CE_None);
    GDALClose(raster);
    return value;
}

GDALDatasetH open_dataset(const char *path, unsigned open_flags) {
    GDALDatasetH dataset = nullptr;
    assert_ok(rk_gdal_open(ctx, path, open_flags, &dataset));
    return dataset;
}

static rk_string_list split_at_spaces(const char *text) {
    char **items = CSLTokenizeString(text);
    return (rk_string_list){.items = items, .count = (size_t)CSLCount(items)};
}

rk_status try_open_layers(const char *paths, const char *required_names, const char *categorical,
                          rk_predictors **out) {
    rk_layer_options options = {split_at_spaces(paths), .categorical = (char *)categorical};
    rk_string_list names = split_at_spaces(required_names ? required_names : "");
    rk_status status = rk_layers_open(ctx, &options, required_names ? &names : nullptr, out);
    CSLDestroy(options.paths.items);
    CSLDestroy(names.items);
    return status;
}

rk_predictors *open_layers(const char *paths) {
    rk_predictors *layers = nullptr;
    assert_ok(try_open_layers(paths, nullptr, nullptr, &layers));
    require(layers, "no layers");
    return layers;
}

static void add_feature(OGRLayerH layer, const char *text) {
    char **tokens = CSLTokenizeString2(text, "|", CSLT_ALLOWEMPTYTOKENS), *wkt = tokens[0];
    OGRFeatureH feature = OGR_F_Create(OGR_L_GetLayerDefn(layer));
    OGRGeometryH geometry = nullptr;
    assert_int_equal(OGR_G_CreateFromWkt(&wkt, nullptr, &geometry), OGRERR_NONE);
    OGR_F_SetGeometryDirectly(feature, geometry);
    for (int i = 1; tokens[i]; i++)
        OGR_F_SetFieldString(feature, i - 1, tokens[i]);
    assert_int_equal(OGR_L_CreateFeature(layer, feature), OGRERR_NONE);
    OGR_F_Destroy(feature);
    CSLDestroy(tokens);
}

void write_polygons(const char *path, const char *layer_name, const char *crs, const char *fields,
                    const char *const *features, size_t feature_count) {
    rk_gdal_begin();
    const char *driver = rk_has_extension(path, ".gpkg")  ? "GPKG"
                         : rk_has_extension(path, ".shp") ? "ESRI Shapefile"
                                                          : "GeoJSON";
    GDALDatasetH dataset = file_exists(path)
                               ? open_dataset(path, GDAL_OF_VECTOR | GDAL_OF_UPDATE)
                               : GDALCreate(GDALGetDriverByName(driver), path, 0, 0, 0, GDT_Unknown, nullptr);
    OGRSpatialReferenceH spatial_reference = parse_crs(crs);
    OGRLayerH layer = GDALDatasetCreateLayer(dataset, layer_name, spatial_reference, wkbUnknown, nullptr);
    require(layer, "%s: %s", path, CPLGetLastErrorMsg());
    char **names = CSLTokenizeString2(fields, "|", 0);
    for (int i = 0; names[i]; i++) {
        OGRFieldDefnH field = OGR_Fld_Create(names[i], OFTString);
        assert_int_equal(OGR_L_CreateField(layer, field, false), OGRERR_NONE);
        OGR_Fld_Destroy(field);
    }
    for (size_t i = 0; i < feature_count; i++)
        add_feature(layer, features[i]);
    CSLDestroy(names);
    GDALClose(dataset);
    if (spatial_reference)
        OSRRelease(spatial_reference);
}

void add_box(rk_shape *shape, rk_box box, bool is_hole) {
    rk_point south_east = {box.east, box.south}, north_west = {box.west, box.north};
    rk_point corners[] = {{box.west, box.south},
                          is_hole ? north_west : south_east,
                          {box.east, box.north},
                          is_hole ? south_east : north_west};
    assert_ok(rk_shape_add_ring(ctx, shape, corners, countof(corners), is_hole));
}

void limit_file_size(size_t max_bytes) {
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = max_bytes ? max_bytes : limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &limit);
}

bool is_valid_in_geos(const rk_shape *shape) {
    rk_gdal_begin();
    RK_AUTO_HANDLE(OGRGeometryH) geometry = rk_geometry_from_shape(shape);
    return OGR_G_IsValid(geometry);
}
