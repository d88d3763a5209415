/* Tests of writing ranges in each supported format. */
#include "support/gis_fixtures.h"

#include "io/vector/range_writer.h"

#include <cpl_conv.h>
#include <math.h>
#include <ogr_api.h>
#include <stdcountof.h>
#include <sys/stat.h>

static const char *const VECTOR_PATHS[] = {"out.gpkg", "out.geojson", "out.shp"};
static const char *const SPECIAL_CHARACTER_NAME = "Ñandú '); DROP TABLE ranges; -- \"<b>\" 豹";

/* Writes a box with a hole and an islet, an empty range, and `extra_count` ranges of ten small boxes. */
static rk_status write_ranges(const char *path, const char *name, int extra_count) {
    RK_AUTO(rk_shape) shape = {};
    RK_AUTO(rk_shape) other = {};
    rk_shape empty = {};
    RK_AUTO_PTR(rk_range_writer) writer = nullptr;
    size_t layer_count = 0;
    add_box(&shape, (rk_box){.west = 10, .south = 40, .east = 12, .north = 41}, false);
    add_box(&shape, (rk_box){.west = 10.5, .south = 40.25, .east = 11, .north = 40.5}, true);
    add_box(&shape, (rk_box){.west = 100.0 / 3, .south = 40.001, .east = 33.334, .north = 40.002}, false);
    for (int i = 0; i < 10; i++)
        add_box(&other, (rk_box){.west = 20 + i, .south = 40, .east = 20.5 + i, .north = 40.5}, false);
    RK_TRY(rk_range_format_get_max_layers(ctx, path, &layer_count));
    RK_TRY(rk_range_writer_open(ctx, path, layer_count, &writer));
    for (size_t layer = 0; layer < layer_count; layer++)
        RK_TRY(rk_range_writer_add(
            ctx, writer, layer,
            &(rk_range_feature){
                .species = name, .threshold = 1.25e-20, .area_km2 = 123456789.5, .shape = &shape}));
    RK_TRY(rk_range_writer_add(ctx, writer, RK_LAYER_RANGES,
                               &(rk_range_feature){.species = "None", .threshold = NAN, .shape = &empty}));
    for (int i = 0; i < extra_count; i++)
        RK_TRY(rk_range_writer_add(
            ctx, writer, RK_LAYER_RANGES,
            &(rk_range_feature){.species = "Other", .threshold = 1, .area_km2 = 1, .shape = &other}));
    return rk_range_writer_finish(ctx, writer);
}

static void assert_first_range(OGRLayerH layer, const char *name) {
    assert_string_equal(OSRGetAuthorityCode(OGR_L_GetSpatialRef(layer), nullptr), "4326");
    OGRFeatureH row = OGR_L_GetNextFeature(layer);
    OGRGeometryH geometry = OGR_F_GetGeometryRef(row);
    assert_string_equal(OGR_F_GetFieldAsString(row, OGR_F_GetFieldIndex(row, "species")), name);
    assert_near(OGR_F_GetFieldAsDouble(row, OGR_F_GetFieldIndex(row, "threshold")), 1.25e-20, 1e-33);
    assert_near(OGR_F_GetFieldAsDouble(row, OGR_F_GetFieldIndex(row, "area_km2")), 123456789.5, 0);
    assert_int_equal(OGR_G_GetGeometryType(geometry), wkbMultiPolygon);
    assert_true(OGR_G_IsValid(geometry));
    assert_near(OGR_G_Area(geometry), 2 - 0.125 + 0.001 * (33.334 - 100.0 / 3), 1e-13);
    OGR_F_Destroy(row);
}

TEST(every_vector_format_round_trips) {
    for (size_t i = 0; i < countof(VECTOR_PATHS); i++) {
        assert_ok(write_ranges(VECTOR_PATHS[i], SPECIAL_CHARACTER_NAME, 0));
        GDALDatasetH file = open_dataset(VECTOR_PATHS[i], GDAL_OF_VECTOR);
        OGRLayerH layer = GDALDatasetGetLayer(file, 0);
        assert_first_range(layer, SPECIAL_CHARACTER_NAME);
        OGRFeatureH row = OGR_L_GetNextFeature(layer);
        OGRGeometryH geometry = OGR_F_GetGeometryRef(row);
        assert_true(OGR_F_IsFieldNull(row, 1));
        /* A Shapefile has no empty polygon. */
        assert_true(i == 2 ? !geometry
                           : OGR_G_IsEmpty(geometry) && OGR_G_GetGeometryType(geometry) == wkbMultiPolygon);
        OGR_F_Destroy(row);
        GDALClose(file);
    }
    assert_string_equal(run_ok("echo *").out,
                        "out.cpg out.dbf out.geojson out.gpkg out.prj out.shp out.shx\n");
}

TEST(a_geopackage_has_three_layers) {
    assert_ok(write_ranges("out.gpkg", "Puma", 0));
    GDALDatasetH file = open_dataset("out.gpkg", GDAL_OF_VECTOR);
    assert_int_equal(GDALDatasetGetLayerCount(file), 3);
    for (int i = 0; i < 3; i++) {
        assert_string_equal(OGR_L_GetName(GDALDatasetGetLayer(file, i)),
                            ((char *[]){"ranges", "core", "possible"})[i]);
        assert_first_range(GDALDatasetGetLayer(file, i), "Puma");
    }
    GDALClose(file);
    rk_range_writer *writer = nullptr;
    assert_fails(rk_range_writer_open(ctx, "out.shp", 3, &writer), RK_ERROR_USAGE, "use .gpkg");
    assert_fails(write_ranges("out.kml", "Puma", 0), RK_ERROR_USAGE, "use .gpkg, .geojson, .shp or .tif");
}

TEST(output_is_deterministic) {
    run_ok("mkdir a b");
    const char *const paths[] = {"a/x.gpkg", "a/x.shp", "a/x.geojson", "a/x.tif",
                                 "b/x.gpkg", "b/x.shp", "b/x.geojson", "b/x.tif"};
    for (size_t i = 0; i < countof(paths); i++) {
        rk_context_begin(ctx, 1 + i / 4, 1 << 30);
        assert_ok(write_ranges(paths[i], "Puma", 20));
    }
    run_ok("diff -r a b");
}

TEST(a_shapefile_never_truncates_a_name) {
    char name[256] = {};
    memset(name, 'x', 254);
    assert_ok(write_ranges("out.shp", name, 1));
    GDALDatasetH file = open_dataset("out.shp", GDAL_OF_VECTOR);
    assert_first_range(GDALDatasetGetLayer(file, 0), name);
    GDALClose(file);
    name[254] = 'x';
    assert_fails(write_ranges("long.shp", name, 0), RK_ERROR_INPUT, "names of up to 254 bytes");
}

TEST(a_geotiff_has_a_binary_band_per_species) {
    assert_ok(write_ranges("out.tif", SPECIAL_CHARACTER_NAME, 1));
    assert_string_equal(run_ok("ls").out, "out.tif\n");
    GDALDatasetH file = open_dataset("out.tif", GDAL_OF_RASTER);
    double pixel_to_map[6];
    GDALGetGeoTransform(file, pixel_to_map);
    assert_near(pixel_to_map[0], 10, 1e-9);
    assert_near(pixel_to_map[3], 41, 1e-9);
    constexpr int WIDTH = 23 * 24 + 9;
    constexpr int HEIGHT = 24;
    assert_int_equal(GDALGetRasterXSize(file), WIDTH);
    assert_int_equal(GDALGetRasterYSize(file), HEIGHT);
    assert_string_equal(GDALGetDescription(GDALGetRasterBand(file, 1)), SPECIAL_CHARACTER_NAME);
    assert_string_equal(GDALGetMetadataItem(GDALGetRasterBand(file, 1), "threshold", nullptr), "1.25e-20");
    assert_near(GDALGetRasterNoDataValue(GDALGetRasterBand(file, 2), nullptr), 255, 0);
    const float *first = read_band(file, 0), *empty = read_band(file, 1), *other = read_band(file, 2);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int column = i % WIDTH, row = i / WIDTH;
        bool is_hole = column / 12 == 1 && row / 6 == 2, is_islet = i == WIDTH * HEIGHT - 1;
        assert_near(first[i], (column < 48 && !is_hole) || is_islet, 0);
        assert_near(empty[i], 0, 0);
        assert_near(other[i], column / 240 == 1 && column % 24 < 12 && row >= 12, 0);
    }
    GDALClose(file);
}

/* Writes `path` under twelve file size limits, up to one byte less than the complete size of `measured_path`.
 */
static void assert_every_short_write_fails(const char *path, const char *measured_path, int extra_count) {
    struct stat metadata;
    assert_ok(write_ranges(path, "Puma", extra_count));
    assert_int_equal(stat(measured_path, &metadata), 0);
    for (size_t i = 0; i < 12; i++) {
        run_ok("rm -f out.*");
        size_t size = (size_t)metadata.st_size,
               limit = i < 4 ? size - ((size_t)1 << 2 * i) : size * (i - 3) / 9;
        limit_file_size(limit);
        rk_status status = write_ranges(path, "Puma", extra_count);
        limit_file_size(0);
        require(status != RK_OK, "%s was truncated to %zu of %zu bytes without an error", measured_path,
                limit, size);
        assert_fails(status, RK_ERROR_SYSTEM, "cannot write out.");
    }
    run_ok("rm -f out.*");
}

TEST(a_full_disk_is_an_error) {
    for (int extra_count = 0; extra_count <= 30; extra_count += 30) {
        for (size_t i = 0; i < countof(VECTOR_PATHS); i++)
            assert_every_short_write_fails(VECTOR_PATHS[i], VECTOR_PATHS[i], extra_count);
        assert_every_short_write_fails("out.tif", "out.tif", extra_count);
    }
    assert_every_short_write_fails("out.shp", "out.dbf", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_vector_format_round_trips),
        SCRATCH_TEST(a_geopackage_has_three_layers),
        SCRATCH_TEST(output_is_deterministic),
        SCRATCH_TEST(a_shapefile_never_truncates_a_name),
        SCRATCH_TEST(a_geotiff_has_a_binary_band_per_species),
        SCRATCH_TEST(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
