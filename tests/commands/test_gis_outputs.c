/* Checks that the rasters and vector files of every command are valid for a GIS. */
#include "support/command_fixtures.h"

#include "grid/cell.h"

#include <glob.h>
#include <ogr_api.h>
#include <stdcountof.h>

static void assert_crs(const char *path, OGRSpatialReferenceH crs, const char *expected_code) {
    const char *actual = crs ? OSRGetAuthorityCode(crs, nullptr) : nullptr;
    require(actual && strcmp(actual, expected_code) == 0, "%s is not in EPSG:%s", path, expected_code);
}

static void check_raster(const char *path) {
    GDALDatasetH dataset = open_dataset(path, GDAL_OF_RASTER);
    assert_crs(path, GDALGetSpatialRef(dataset), strstr(path, "utm") ? "32760" : "4326");
    assert_string_equal(GDALGetMetadataItem(dataset, "COMPRESSION", "IMAGE_STRUCTURE"), "DEFLATE");
    size_t positive_count = 0,
           pixel_count = (size_t)GDALGetRasterXSize(dataset) * (size_t)GDALGetRasterYSize(dataset);
    for (int index = 0; index < GDALGetRasterCount(dataset); index++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, index + 1);
        int width = 0, height = 0, has_nodata = 0;
        double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
        GDALGetBlockSize(band, &width, &height);
        require(has_nodata && width == height && *GDALGetDescription(band),
                "%s lacks NoData, tiles or a band's name", path);
        /* Readers other than GDAL need every tile to be stored. */
        require(!(GDALGetDataCoverageStatus(band, 0, 0, GDALGetRasterXSize(dataset),
                                            GDALGetRasterYSize(dataset), 0, nullptr) &
                  GDAL_DATA_COVERAGE_STATUS_EMPTY),
                "%s is sparse", path);
        const float *pixels = read_band(dataset, index);
        for (size_t i = 0; i < pixel_count; i++)
            positive_count += pixels[i] > 0 && pixels[i] != nodata;
    }
    require(positive_count, "%s has no value above 0", path);
    GDALClose(dataset);
}

static void check_vector(const char *path) {
    GDALDatasetH dataset = open_dataset(path, GDAL_OF_VECTOR);
    size_t geometry_count = 0;
    for (int index = 0; index < GDALDatasetGetLayerCount(dataset); index++) {
        OGRLayerH layer = GDALDatasetGetLayer(dataset, index);
        assert_crs(path, OGR_L_GetSpatialRef(layer), "4326");
        for (OGRFeatureH row; (row = OGR_L_GetNextFeature(layer)); OGR_F_Destroy(row)) {
            OGRGeometryH geometry = OGR_F_GetGeometryRef(row);
            if (!geometry || OGR_G_IsEmpty(geometry))
                continue;
            OGREnvelope box;
            OGR_G_GetEnvelope(geometry, &box);
            require(OGR_G_IsValid(geometry), "%s has an invalid geometry in %s", path, OGR_L_GetName(layer));
            require(box.MinX >= -180 && box.MaxX <= 180 && box.MinY >= -90 && box.MaxY <= 90,
                    "%s has coordinates outside the globe", path);
            geometry_count++;
        }
    }
    require(geometry_count, "%s has no geometry", path);
    GDALClose(dataset);
}

static size_t check_matching_files(const char *pattern, void (*check)(const char *path)) {
    glob_t matches = {};
    assert_int_equal(glob(pattern, GLOB_BRACE, nullptr, &matches), 0);
    size_t count = matches.gl_pathc;
    for (size_t i = 0; i < count; i++)
        check(matches.gl_pathv[i]);
    globfree(&matches);
    return count;
}

static double compute_gradient(int band, int column, int row) {
    return band ? row : column;
}

#define RANGE_OPTIONS "--layers current.tif --mask none --resolution 3 "

TEST(every_output_has_a_crs_and_valid_geometry) {
    static const char *const BAND_NAMES[] = {"heat", "rain"};
    write_raster("current.tif", (test_raster){.width = 20,
                                              .height = 16,
                                              .band_count = 2,
                                              .left = 175,
                                              .top = -13,
                                              .cell_width = 0.5,
                                              .band_names = BAND_NAMES,
                                              .compute_value = compute_gradient});
    write_raster("future.tif", (test_raster){.width = 30,
                                             .height = 30,
                                             .band_count = 2,
                                             .left = 500000,
                                             .top = 8400000,
                                             .cell_width = 20000,
                                             .crs = "EPSG:32760",
                                             .scale = 0.5,
                                             .offset = 3,
                                             .band_names = BAND_NAMES,
                                             .compute_value = compute_gradient});
    add_random_records("records.csv", "Alpha a", (rk_box){179, -18, 181, -16}, 30);
    add_random_records("records.csv", "Beta b", (rk_box){177, -18, 178, -17}, 20);
    run_ok("rangekit map records.csv --model bayes --background-size 300 --no-report -o map " RANGE_OPTIONS);
    run_ok("mkdir out utm && for format in gpkg geojson shp tif; do rangekit ranges map/model.safetensors "
           "--thresholds map/species.csv -o out/ranges.$format " RANGE_OPTIONS "|| exit 1; done");
    run_ok("for format in gpkg geojson shp; do rangekit ranges map --thresholds map/species.csv --red-list "
           "-o out/red-list.$format " RANGE_OPTIONS "|| exit 1; done");
    run_ok(
        "rangekit predict map/model.safetensors --layers current.tif -o out/scores.tif && rangekit predict "
        "map/model.safetensors --layers future.tif -o utm/predicted.tif && rangekit project "
        "map/model.safetensors records.csv --onto future.tif --background-size 300 -o utm " RANGE_OPTIONS
        "&& rangekit richness map/ranges.gpkg --resolution 3 -o out/richness.tif && rangekit simulate "
        "--species 2 --records 50 -o simulated");
    assert_int_equal(check_matching_files("*/*.tif", check_raster), 8);
    assert_int_equal(check_matching_files("*/*.{gpkg,geojson,shp}", check_vector), 9);
}

TEST(richness_counts_the_ranges_that_contain_each_cell) {
    add_random_records("records.csv", "Alpha a", (rk_box){21, 0, 25, 3}, 60);
    add_random_records("records.csv", "Beta b", (rk_box){22, 1, 22.5, 1.5}, 30);
    run_ok("rangekit map records.csv --model hull --suitability --no-report -o map && rangekit richness "
           "map/ranges.gpkg -o cells.csv && rangekit richness map/model.safetensors --thresholds "
           "map/species.csv -o from_model.csv && cmp cells.csv from_model.csv && rangekit richness map -o "
           "richness.tif");
    assert_contains(run_ok("rangekit evaluate map --truth map/ranges.gpkg").out, "mean F1 100.0");
    check_raster("map/suitability.tif");
    static const rk_point POINTS_BY_RICHNESS[] = {{20.7, 2}, {24, 2}, {22.25, 1.25}};
    for (size_t count = 0; count < countof(POINTS_BY_RICHNESS); count++) {
        char cell[RK_CELL_STRING_SIZE];
        rk_cell_format(rk_cell_from_point(POINTS_BY_RICHNESS[count], 5), 5, cell);
        assert_near(read_raster_value("richness.tif", 0, POINTS_BY_RICHNESS[count]), count, 0);
        assert_near(strstr(read_file("cells.csv", nullptr), cell)
                        ? read_table_number("cells.csv", cell, "richness")
                        : 0,
                    count, 0);
    }
    assert_exit(run("rangekit richness map/ranges.gpkg -o cells.gpkg"), 2, ".tif for a raster");
}

TEST(coarse_richness_keeps_small_islands) {
    ADD_RECORDS("records.csv", "Alpha a", {-5.7, -15.95}, {-5.72, -15.97}, {-128.32, -24.37});
    run_ok(
        "rangekit map records.csv --no-report -o map && rangekit richness map --resolution 3 -o cells.csv && "
        "rangekit richness map/model.safetensors --thresholds map/species.csv --resolution 3 -o "
        "from_model.csv && "
        "cmp cells.csv from_model.csv");
    char cell[RK_CELL_STRING_SIZE];
    rk_cell_format(rk_cell_from_point((rk_point){-5.7, -15.95}, 6) / 343, 3, cell);
    assert_near(read_table_number("cells.csv", cell, "richness"), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_output_has_a_crs_and_valid_geometry),
        SCRATCH_TEST(richness_counts_the_ranges_that_contain_each_cell),
        SCRATCH_TEST(coarse_richness_keeps_small_islands),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
