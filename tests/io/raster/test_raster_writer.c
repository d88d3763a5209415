/* Tests of the GeoTIFF writer's grids, contents and failures. */
#include "support/gis_fixtures.h"

#include "io/raster/output/raster_writer.h"

#include <math.h>
#include <stdcountof.h>
#include <sys/stat.h>

static char *NAMES[] = {"Puma concolor", "<b>&amp; \"Bubo\" é", "=1+1"};
static const rk_string_list BANDS = {NAMES, countof(NAMES), 0};

/* The bands are longitude, latitude and their product. Fails if the writer requests more than two bands at
 * once. */
static rk_status compute_coordinate_bands(rk_context *context, void *, rk_raster_patch patch, float *scores) {
    if (patch.point_count < 1 || patch.band_count > 2 || patch.thread_index >= rk_get_thread_count(context))
        return rk_fail(context, RK_ERROR_USAGE, "asked for %zu points and %zu bands", patch.point_count,
                       patch.band_count);
    for (size_t i = 0; i < patch.point_count * patch.band_count; i++) {
        rk_point point = patch.points[i % patch.point_count];
        scores[i] =
            (float)(double[]){point.longitude, point.latitude,
                              point.longitude * point.latitude}[patch.first_band + i / patch.point_count];
    }
    return RK_OK;
}

static const rk_raster_writer_config DEFAULT_CONFIG = {.band_names = &BANDS, .max_bands_per_fill = 2};

static rk_status write_on_box(const char *path, rk_box box, double cell_degrees,
                              rk_raster_writer_config config) {
    config.outputs[0].path = path;
    config.box = box;
    config.cell_degrees = cell_degrees;
    return rk_write_rasters(ctx, &config, (rk_raster_source){.compute_values = compute_coordinate_bands},
                            "Writing");
}

static GDALDatasetH write_on_layers(const char *paths) {
    rk_predictors *layers = open_layers(paths);
    rk_raster_writer_config config = DEFAULT_CONFIG;
    config.layers = layers;
    assert_ok(write_on_box("out.tif", (rk_box){}, 0, config));
    rk_layers_free(layers);
    return open_dataset("out.tif", GDAL_OF_RASTER);
}

static void assert_grid(GDALDatasetH raster, int width, int height, double left, double top,
                        double pixel_size) {
    double pixel_to_map[6];
    GDALGetGeoTransform(raster, pixel_to_map);
    assert_int_equal(GDALGetRasterXSize(raster), width);
    assert_int_equal(GDALGetRasterYSize(raster), height);
    for (int i = 0; i < 6; i++)
        assert_near(pixel_to_map[i], ((double[]){left, pixel_size, 0, top, 0, -pixel_size})[i], 1e-9);
}

TEST(a_box_gets_a_named_tiled_band_per_species) {
    assert_ok(write_on_box("out.tif", (rk_box){.west = -10.03, .south = 20, .east = 20, .north = 47.01}, 0.1,
                           DEFAULT_CONFIG));
    assert_string_equal(run_ok("ls").out, "out.tif\n");
    GDALDatasetH raster = open_dataset("out.tif", GDAL_OF_RASTER);
    assert_grid(raster, 301, 271, -10.1, 47.1, 0.1);
    assert_string_equal(OSRGetAuthorityCode(GDALGetSpatialRef(raster), nullptr), "4326");
    assert_string_equal(GDALGetMetadataItem(raster, "COMPRESSION", "IMAGE_STRUCTURE"), "DEFLATE");
    for (int band = 0; band < 3; band++) {
        GDALRasterBandH handle = GDALGetRasterBand(raster, band + 1);
        assert_string_equal(GDALGetDescription(handle), NAMES[band]);
        assert_true(isnan(GDALGetRasterNoDataValue(handle, nullptr)));
        float *pixels = read_band(raster, band);
        for (int row = 0; row < 271; row++)
            for (int column = 0; column < 301; column++) {
                double x = -10.05 + 0.1 * column, y = 47.05 - 0.1 * row;
                assert_near(*pixels++, ((double[]){x, y, x * y})[band], 1e-4);
            }
    }
    GDALClose(raster);
}

static double compute_northern_value(int band, int column, int row) {
    return row < 2 ? encode_pixel_position(band, column, row) : NAN;
}

static double compute_western_value(int band, int column, int row) {
    return column < 6 ? encode_pixel_position(band, column, row) : NAN;
}

TEST(scores_take_the_finest_grid_within_the_common_extent) {
    write_raster(
        "coarse.tif",
        (test_raster){
            .width = 20, .height = 4, .left = 1, .top = 49, .compute_value = compute_northern_value});
    write_raster(
        "fine.tif",
        (test_raster){
            .width = 10, .height = 20, .top = 50, .cell_width = 0.5, .compute_value = compute_western_value});
    GDALDatasetH raster = write_on_layers("coarse.tif fine.tif");
    assert_grid(raster, 8, 8, 1, 49, 0.5);
    float *pixels = read_band(raster, 0);
    for (int i = 0; i < 64; i++)
        assert_true(i / 8 >= 4 && i % 8 >= 4 ? isnan(pixels[i]) : pixels[i] == 1.25 + 0.5 * (i % 8));
    assert_contains(get_notes(), "grid of layer fine");
    GDALClose(raster);
}

TEST(a_projected_grid_keeps_its_crs) {
    write_raster("world.tif", (test_raster){.width = 36, .height = 18, .top = 90, .cell_width = 10});
    write_raster(
        "utm.tif",
        (test_raster){
            .width = 5, .height = 3, .left = 497500, .top = 1500, .cell_width = 1000, .crs = "EPSG:32617"});
    GDALDatasetH raster = write_on_layers("world.tif utm.tif");
    assert_grid(raster, 5, 3, 497500, 1500, 1000);
    assert_string_equal(OSRGetAuthorityCode(GDALGetSpatialRef(raster), nullptr), "32617");
    /* The middle cell is at the zone's origin. */
    assert_near(read_band(raster, 0)[7], -81, 1e-5);
    assert_near(read_band(raster, 1)[7], 0, 1e-5);
    GDALClose(raster);
}

TEST(cells_beyond_the_outline_of_a_world_map_are_nodata) {
    write_raster("a.tif", (test_raster){.width = 40,
                                        .height = 20,
                                        .left = -2e7,
                                        .top = 1e7,
                                        .cell_width = 1e6,
                                        .crs = "+proj=sinu +R=6371000"});
    GDALDatasetH raster = write_on_layers("a.tif");
    const float *pixels = read_band(raster, 0);
    for (int row = 0; row < 20; row++)
        for (int column = 0; column < 40; column++, pixels++) {
            double longitude = (column - 19.5) / 6.371 / cos((9.5 - row) / 6.371) * 180 / M_PI;
            assert_true(fabs(longitude) > 180 ? isnan(*pixels) : fabs(*pixels - longitude) < 1e-4);
        }
    GDALClose(raster);
}

TEST(global_grids_with_different_origins_lose_no_column) {
    write_raster("a.tif", (test_raster){.width = 720, .height = 4, .cell_width = 0.5});
    write_raster("b.tif",
                 (test_raster){.width = 36, .height = 18, .left = -180, .top = 90, .cell_width = 10});
    GDALDatasetH raster = write_on_layers("a.tif b.tif");
    assert_grid(raster, 720, 4, 0, 0, 0.5);
    assert_near(read_band(raster, 0)[719], -0.25, 0);
    GDALClose(raster);
}

TEST(output_is_independent_of_memory_and_threads) {
    write_raster("a.tif", (test_raster){.width = 530,
                                        .height = 260,
                                        .cell_width = 0.1,
                                        .compute_value = compute_northern_value});
    rk_context_begin(ctx, 1, 1 << 20);
    GDALClose(write_on_layers("a.tif"));
    run_ok("mv out.tif first.tif");
    rk_context_begin(ctx, 3, 1 << 30);
    GDALClose(write_on_layers("a.tif"));
    assert_true(are_files_equal("first.tif", "out.tif"));
}

TEST(invalid_configurations_are_rejected) {
    rk_box world = {.west = -180, .south = -90, .east = 180, .north = 90};
    rk_raster_writer_config config = DEFAULT_CONFIG;
    config.band_names = &(rk_string_list){.count = 65536};
    assert_fails(write_on_box("out.tif", world, 1, config), RK_ERROR_INPUT, "Choose fewer with --species");
    config.band_names = &(rk_string_list){.count = 60000};
    assert_fails(write_on_box("out.tif", world, 0.01, config), RK_ERROR_INPUT, "need --memory");
    assert_fails(write_on_box("out.tif", world, 1e-9, DEFAULT_CONFIG), RK_ERROR_INPUT, "more than the limit");
    assert_fails(write_on_box("out.tif", world, 0, DEFAULT_CONFIG), RK_ERROR_USAGE,
                 "no grid has cells of 0 degrees");
    assert_fails(write_on_box("no/out.tif", world, 1, DEFAULT_CONFIG), RK_ERROR_SYSTEM,
                 "cannot write no/out.tif");
    config = DEFAULT_CONFIG;
    config.max_bands_per_fill = 3;
    assert_fails(write_on_box("out.tif", world, 1, config), RK_ERROR_USAGE, "3 bands");
}

TEST(a_full_disk_is_an_error) {
    rk_box box = {.west = 0, .south = 0, .east = 30, .north = 3};
    struct stat metadata;
    assert_ok(write_on_box("complete.tif", box, 0.1, DEFAULT_CONFIG));
    assert_int_equal(stat("complete.tif", &metadata), 0);
    for (size_t i = 0; i < 12; i++) {
        rk_context_begin(ctx, 1 + i % 2, 1 << 30);
        limit_file_size((size_t)metadata.st_size - 1 - i / 2 * (size_t)metadata.st_size / 6);
        rk_status status = write_on_box("out.tif", box, 0.1, DEFAULT_CONFIG);
        limit_file_size(0);
        assert_fails(status, RK_ERROR_SYSTEM, "cannot write out.tif");
        remove("out.tif");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_box_gets_a_named_tiled_band_per_species),
        SCRATCH_TEST(scores_take_the_finest_grid_within_the_common_extent),
        SCRATCH_TEST(a_projected_grid_keeps_its_crs),
        SCRATCH_TEST(cells_beyond_the_outline_of_a_world_map_are_nodata),
        SCRATCH_TEST(global_grids_with_different_origins_lose_no_column),
        SCRATCH_TEST(output_is_independent_of_memory_and_threads),
        SCRATCH_TEST(invalid_configurations_are_rejected),
        SCRATCH_TEST(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
