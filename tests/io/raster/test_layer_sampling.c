/* Tests of sampling layers at points. */
#include "support/gis_fixtures.h"

#include "base/parallel.h"
#include "base/random.h"

#include <cpl_string.h>
#include <math.h>
#include <stdcountof.h>

static float sample_file(const char *path, rk_sampling sampling, double longitude, double latitude) {
    rk_predictors *layers = open_layers(path);
    float value = 0;
    assert_ok(layers->sample(ctx, layers, sampling, &(rk_point){longitude, latitude}, 1, &value, 1));
    rk_layers_free(layers);
    return value;
}

static float sample_nearest(double longitude, double latitude) {
    return sample_file("a.tif", RK_SAMPLE_NEAREST, longitude, latitude);
}

static float sample_bilinear(double longitude, double latitude) {
    return sample_file("a.tif", RK_SAMPLE_BILINEAR, longitude, latitude);
}

TEST(bilinear_sampling_replaces_nodata_with_the_mean) {
    const double cells[] = {10, 20, NAN, NAN, 30, 60, NAN, NAN};
    write_raster("a.tif", (test_raster){.width = 4, .height = 2, .cells = cells});
    assert_near(sample_bilinear(0.5, -0.5), 10, 1e-5);
    assert_near(sample_bilinear(0.75, -1), (12.5 + 37.5) / 2, 1e-5);
    assert_near(sample_bilinear(0, -2), 30, 1e-5);
    assert_near(sample_bilinear(2, -1.5), (60 + 30) / 2.0, 1e-5);
    assert_true(isnan(sample_bilinear(3, -1)));
    assert_true(isnan(sample_bilinear(-0.1, -1)));
}

TEST(nearest_sampling_searches_within_two_pixels) {
    double cells[7 * 8];
    for (size_t i = 0; i < countof(cells); i++)
        cells[i] = NAN;
    cells[3 * 8 + 0] = 1;
    cells[3 * 8 + 4] = 2;
    write_raster("a.tif", (test_raster){.width = 8, .height = 7, .cells = cells});
    assert_near(sample_nearest(2.4, -3.5), 1, 0);
    assert_near(sample_nearest(2.6, -3.5), 2, 0);
    assert_near(sample_nearest(6.9, -5.9), 2, 0);
    assert_near(sample_nearest(-1.5, -3.5), 1, 0);
    assert_true(isnan(sample_nearest(7.1, -3.5)));
    assert_true(isnan(sample_nearest(4.5, -6.1)));
    assert_true(isnan(sample_nearest(-2.1, -3.5)));
    assert_true(isnan(sample_nearest(NAN, NAN)));
}

TEST(a_point_on_a_corner_samples_the_southeast_pixel) {
    write_raster("a.tif", (test_raster){.width = 60, .height = 60, .left = -3, .top = 3, .cell_width = 0.1});
    rk_predictors *layers = open_layers("a.tif");
    for (int i = 0; i < 60; i++) {
        float value = 0;
        rk_point corner = {(i - 30) / 10.0, (30 - i) / 10.0};
        assert_ok(layers->sample(ctx, layers, RK_SAMPLE_NEAREST, &corner, 1, &value, 1));
        assert_near(value, 101 * i, 0);
    }
    rk_layers_free(layers);
}

TEST(non_square_and_south_up_pixels_are_sampled) {
    write_raster(
        "a.tif",
        (test_raster){.width = 4, .height = 4, .left = 10, .top = 20, .cell_width = 2, .cell_height = -0.5});
    assert_near(sample_nearest(15, 20.6), 102, 0);
    assert_near(sample_bilinear(14, 21), 151.5, 1e-4);
}

TEST(rotated_grids_are_sampled) {
    write_raster("a.tif", (test_raster){.width = 4, .height = 4});
    GDALDatasetH file = open_dataset("a.tif", GDAL_OF_RASTER | GDAL_OF_UPDATE);
    /* Columns run north-east and rows south-east. */
    GDALSetGeoTransform(file, (double[]){10, 1, 1, 20, 1, -1});
    GDALClose(file);
    assert_near(sample_nearest(14, 21), 102, 0);
    assert_near(sample_bilinear(14, 20), 151.5, 1e-4);
}

TEST(global_layers_wrap_in_longitude) {
    test_raster world = {.width = 36, .height = 18, .left = -180, .top = 90, .cell_width = 10};
    write_raster("a.tif", world);
    assert_near(sample_bilinear(180, 85), 17.5, 1e-4);
    assert_near(sample_bilinear(-180, 85), 17.5, 1e-4);
    assert_near(sample_bilinear(177.5, 90), 0.75 * 35, 1e-4);
    assert_near(sample_nearest(179, -90), 1735, 0);
    world.left = 0;
    write_raster("a.tif", world);
    assert_near(sample_nearest(-5, 85), 35, 0);
    assert_near(sample_nearest(-175, 85), 18, 0);
    assert_near(sample_bilinear(0, 85), 17.5, 1e-4);
    write_raster("a.tif", (test_raster){.width = 20, .height = 2, .left = 170});
    assert_near(sample_nearest(-178.5, -0.5), 11, 0);
    assert_near(sample_bilinear(180, -0.5), 9.5, 1e-4);
    assert_true(isnan(sample_nearest(0, -0.5)));
}

TEST(every_nodata_encoding_is_recognized) {
    static const struct {
        GDALDataType type;
        double nodata_value;
        const char *declared_nodata;
    } CASES[] = {{GDT_Byte, 255, "255"},
                 {GDT_Int16, -32768, "-32768"},
                 {GDT_Int32, -2147483647, "-2147483647"},
                 {GDT_UInt32, 4294967295, "4294967295"},
                 {GDT_Float32, -9999.9, "-9999.9"},
                 {GDT_Float32, -3.4e38, "-3.40282e38"},
                 {GDT_Float32, NAN, "-1"},
                 {GDT_Float32, INFINITY, nullptr},
                 {GDT_Float64, -1.7e308, "-1.7e308"},
                 {GDT_Float64, -0.1, "-0.1"},
                 {GDT_Int16, -9999, nullptr}};
    for (size_t i = 0; i < countof(CASES); i++) {
        const double cells[] = {10, CASES[i].nodata_value, 30};
        write_raster("a.tif", (test_raster){.width = 3,
                                            .height = 1,
                                            .cells = cells,
                                            .type = CASES[i].type,
                                            .nodata = CASES[i].declared_nodata,
                                            .scale = 0.5,
                                            .offset = -1});
        assert_near(sample_nearest(1.4, -0.5), 4, 0);
        assert_near(sample_bilinear(1.5, -0.5), 9, 1e-5);
    }
    assert_contains(get_notes(), "a.tif declares no NoData value; -9999 in layer a is taken as missing");
}

TEST(masks_and_alpha_bands_are_applied) {
    const double cells[] = {10, 99, 30, 255, 0, 255};
    test_raster raster = {
        .width = 3, .height = 1, .band_count = 2, .cells = cells, .type = GDT_Byte, .options = "ALPHA=YES"};
    write_raster("a.tif", raster);
    assert_near(sample_bilinear(1.5, -0.5), 20, 1e-5);
    write_raster("a.tif", (test_raster){.width = 3, .height = 1, .cells = cells});
    GDALDatasetH file = open_dataset("a.tif", GDAL_OF_RASTER | GDAL_OF_UPDATE);
    assert_int_equal(GDALCreateDatasetMaskBand(file, GMF_PER_DATASET), CE_None);
    assert_int_equal(GDALRasterIO(GDALGetMaskBand(GDALGetRasterBand(file, 1)), GF_Write, 0, 0, 3, 1,
                                  (unsigned char[]){255, 0, 255}, 3, 1, GDT_Byte, 0, 0),
                     CE_None);
    GDALClose(file);
    assert_near(sample_bilinear(1.5, -0.5), 20, 1e-5);
}

constexpr size_t BLOCK_COUNT = 24;
constexpr size_t BLOCK_SIZE = 100;
constexpr size_t POINT_COUNT = BLOCK_COUNT * BLOCK_SIZE;

typedef struct {
    const rk_predictors *layers;
    rk_sampling sampling;
    const rk_point *points;
    float *values;
} sampling_job;

static rk_status sample_block(rk_context *context, void *job_data, size_t index, size_t) {
    const sampling_job *job = job_data;
    return job->layers->sample(context, job->layers, job->sampling, job->points + index * BLOCK_SIZE,
                               BLOCK_SIZE, job->values + index * BLOCK_SIZE, POINT_COUNT);
}

static float *sample_in_parallel(const char *paths, rk_sampling sampling, const rk_point *points) {
    rk_predictors *layers = open_layers(paths);
    sampling_job job = {.layers = layers,
                        .sampling = sampling,
                        .points = points,
                        .values = allocate_test_memory(POINT_COUNT * layers->names.count, sizeof(float))};
    assert_ok(rk_parallel_for(ctx, nullptr, BLOCK_COUNT, sample_block, &job));
    rk_layers_free(layers);
    return job.values;
}

static rk_point *make_random_points(rk_box box) {
    rk_random random = rk_random_stream(1, "", "points");
    rk_point *points = allocate_test_memory(POINT_COUNT, sizeof *points);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        points[i].longitude = rk_random_between(&random, box.west, box.east);
        points[i].latitude = rk_random_between(&random, box.south, box.north);
    }
    return points;
}

TEST(layers_in_different_crs_match_the_mercator_formula) {
    write_raster("a.tif", (test_raster){.width = 90, .height = 90, .left = 0, .top = 60, .cell_width = 0.5});
    write_raster(
        "b.tif",
        (test_raster){
            .width = 90, .height = 90, .left = 1e6, .top = 7e6, .cell_width = 2e4, .crs = "EPSG:3857"});
    rk_context_begin(ctx, 4, 1 << 30);
    rk_point *points = make_random_points((rk_box){.west = 10, .south = 43, .east = 24, .north = 52});
    float *values = sample_in_parallel("a.tif b.tif", RK_SAMPLE_BILINEAR, points);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        rk_point point = points[i];
        double x = 6378137 * point.longitude * M_PI / 180,
               y = 6378137 * log(tan(M_PI / 4 + point.latitude * M_PI / 360));
        assert_near(values[i], 2 * point.longitude - 0.5 + 100 * (2 * (60 - point.latitude) - 0.5), 0.01);
        assert_near(values[POINT_COUNT + i], (x - 1e6) / 2e4 - 0.5 + 100 * ((7e6 - y) / 2e4 - 0.5), 0.01);
    }
    assert_contains(get_notes(),
                    "b: cells of 20000 x 20000 in WGS 84 / Pseudo-Mercator; longitude 8.9832 to 25.153");
}

TEST(a_world_map_in_an_equal_area_projection_overlaps_everything) {
    write_raster(
        "a.tif",
        (test_raster){
            .width = 38, .height = 20, .left = -19e6, .top = 1e7, .cell_width = 1e6, .crs = "ESRI:54009"});
    write_raster("b.tif", (test_raster){.width = 3, .height = 3, .left = 170, .top = -40});
    rk_layers_free(open_layers("a.tif b.tif"));
    assert_near(sample_nearest(1, 1), 919, 0);
}

constexpr int RASTER_SIZE = 330;

static double compute_island_value(int band, int column, int row) {
    bool is_sea = sin(column / 9.0) + cos(row / 7.0) > 0.5 || (column > 120 && row > 250);
    return is_sea ? NAN : 1000.0 * band + (column * 7 + row * 13) % 101;
}

/* A brute-force reference for RK_SAMPLE_NEAREST. */
static double find_nearest_value(int band, rk_point point) {
    double x = point.longitude * 10, y = -point.latitude * 10, nearest_value = NAN, min_distance = INFINITY;
    for (int row = (int)floor(y) - 2; row <= (int)floor(y) + 2; row++)
        for (int column = (int)floor(x) - 2; column <= (int)floor(x) + 2; column++) {
            double distance = hypot(column + 0.5 - x, row + 0.5 - y),
                   value = compute_island_value(band, column, row);
            if (RK_MIN(row, column) >= 0 && RK_MAX(row, column) < RASTER_SIZE && !isnan(value) &&
                distance < min_distance) {
                min_distance = distance;
                nearest_value = value;
            }
        }
    return nearest_value;
}

TEST(values_are_independent_of_layout_memory_and_threads) {
    test_raster raster = {.width = RASTER_SIZE,
                          .height = RASTER_SIZE,
                          .band_count = 2,
                          .cell_width = 0.1,
                          .compute_value = compute_island_value};
    write_raster("strips.tif", raster);
    raster.options = "TILED=YES BLOCKXSIZE=64 BLOCKYSIZE=64 INTERLEAVE=BAND";
    write_raster("tiles.tif", raster);
    rk_point *points = make_random_points((rk_box){.west = -0.5, .south = -33.5, .east = 33.5, .north = 0.5});
    rk_context_begin(ctx, 1, 1 << 30);
    float *nearest_values = sample_in_parallel("strips.tif", RK_SAMPLE_NEAREST, points);
    for (size_t i = 0; i < (size_t)2 * POINT_COUNT; i++) {
        double expected = find_nearest_value((int)(i / POINT_COUNT), points[i % POINT_COUNT]);
        assert_true(isnan(expected) ? isnan(nearest_values[i]) : nearest_values[i] == expected);
    }
    float *bilinear_values = sample_in_parallel("tiles.tif", RK_SAMPLE_BILINEAR, points);
    /* A memory budget that caches only two tiles. */
    rk_context_begin(ctx, 4, 300000);
    assert_memory_equal(sample_in_parallel("tiles.tif", RK_SAMPLE_NEAREST, points), nearest_values,
                        sizeof(float[2][POINT_COUNT]));
    assert_memory_equal(sample_in_parallel("strips.tif", RK_SAMPLE_BILINEAR, points), bilinear_values,
                        sizeof(float[2][POINT_COUNT]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(bilinear_sampling_replaces_nodata_with_the_mean),
        SCRATCH_TEST(nearest_sampling_searches_within_two_pixels),
        SCRATCH_TEST(a_point_on_a_corner_samples_the_southeast_pixel),
        SCRATCH_TEST(non_square_and_south_up_pixels_are_sampled),
        SCRATCH_TEST(rotated_grids_are_sampled),
        SCRATCH_TEST(global_layers_wrap_in_longitude),
        SCRATCH_TEST(every_nodata_encoding_is_recognized),
        SCRATCH_TEST(masks_and_alpha_bands_are_applied),
        SCRATCH_TEST(layers_in_different_crs_match_the_mercator_formula),
        SCRATCH_TEST(a_world_map_in_an_equal_area_projection_overlaps_everything),
        SCRATCH_TEST(values_are_independent_of_layout_memory_and_threads),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
