/* Tests of layer discovery, naming and validation. */
#include "support/gis_fixtures.h"

#include <cpl_string.h>
#include <math.h>
#include <stdcountof.h>

static const test_raster SMALL_RASTER = {.width = 4, .height = 3, .left = 10, .top = 50};

/* Writes SMALL_RASTER with `shift` added to each value. */
static void write_small_raster(const char *path, const char *driver, double shift) {
    double cells[12];
    for (int i = 0; i < 12; i++)
        cells[i] = encode_pixel_position(0, i % 4, i / 4) + shift;
    test_raster raster = SMALL_RASTER;
    raster.driver = driver;
    raster.cells = cells;
    write_raster(path, raster);
}

static void assert_names(const rk_predictors *layers, const char *expected) {
    RK_AUTO(rk_string_buffer) names = {};
    assert_ok(rk_string_list_summarize(ctx, &layers->names, 100, &names));
    assert_string_equal(names.chars, expected);
}

static void assert_discovered_names(const char *paths, const char *expected) {
    rk_predictors *layers = open_layers(paths);
    assert_names(layers, expected);
    rk_layers_free(layers);
}

static void assert_open_fails(const char *paths, const char *required_names, const char *substring) {
    rk_predictors *layers = nullptr;
    assert_fails(try_open_layers(paths, required_names, nullptr, &layers), RK_ERROR_INPUT, substring);
    assert_null(layers);
}

TEST(a_mixed_directory_yields_each_layer_once) {
    run_ok("mkdir in in/old; touch in/README.txt in/._a.tif in/future.nc");
    write_small_raster("in/a.TIF", nullptr, 1);
    write_small_raster("in/b.1.asc", "AAIGrid", 2);
    write_small_raster("in/c.bil", "EHdr", 3);
    write_small_raster("in/d.grd", "RRASTER", 4);
    run_ok("cp in/a.TIF in/a.TIF.ovr; ls in >before");
    rk_predictors *layers = open_layers("in/ ./in/c.bil in");
    assert_names(layers, "a, b.1, c, d");
    float values[4];
    assert_ok(layers->sample(ctx, layers, RK_SAMPLE_NEAREST, &(rk_point){12.5, 48.5}, 1, values, 1));
    for (int i = 0; i < 4; i++)
        assert_near(values[i], 103 + i, 0);
    RK_AUTO(rk_string_buffer) files = {};
    assert_ok(rk_string_list_summarize(ctx, rk_layers_get_source_paths(layers), 100, &files));
    assert_contains(files.chars, "in/d.gri");
    assert_contains(files.chars, "in/c.hdr");
    rk_layers_free(layers);
    assert_contains(get_notes(), "not read as layers: future.nc, old\n");
    assert_null(strstr(get_notes(), "grids"));
    run_ok("ls in | cmp - before");
}

TEST(the_formats_of_other_programs_are_read) {
    const char *const FILES[][2] = {{"in/a.img", "HFA"},  {"in/b.rst", "RST"},  {"in/c.sdat", "SAGA"},
                                    {"in/d.grd", "GSBG"}, {"in/e.flt", "EHdr"}, {"in/f.envi", "ENVI"}};
    run_ok("mkdir in");
    for (size_t i = 0; i < countof(FILES); i++)
        write_small_raster(FILES[i][0], FILES[i][1], (double)i);
    rk_predictors *layers = open_layers("in");
    assert_names(layers, "a, b, c, d, e, f");
    float values[6];
    assert_ok(layers->sample(ctx, layers, RK_SAMPLE_NEAREST, &(rk_point){12.5, 49.5}, 1, values, 1));
    for (int i = 0; i < 6; i++)
        assert_near(values[i], 2 + i, 0);
    rk_layers_free(layers);
    assert_null(strstr(get_notes(), "not read"));
}

TEST(bands_are_named_by_description_or_number) {
    test_raster stack = SMALL_RASTER;
    stack.band_count = 2;
    write_raster("plain.tif", stack);
    assert_discovered_names("plain.tif", "plain_1, plain_2");
    stack.band_names = (const char *[]){"Band 1", "Band 2"};
    write_raster("generic.tif", stack);
    assert_discovered_names("generic.tif", "generic_1, generic_2");
    stack.band_names = (const char *[]){"rain", "heat"};
    stack.driver = "RRASTER";
    write_raster("named.grd", stack);
    rk_predictors *layers = open_layers("named.grd");
    assert_names(layers, "heat, rain");
    assert_near(layers->summaries[0].min, 1000, 0);
    rk_layers_free(layers);
}

TEST(a_zip_archive_is_read_without_extraction) {
    write_small_raster("/vsimem/a.tif", nullptr, 0);
    write_small_raster("/vsimem/b.tif", nullptr, 1);
    assert_int_equal(CPLCopyFile("/vsizip/all.zip/bio/a.tif", "/vsimem/a.tif"), 0);
    assert_int_equal(CPLCopyFile("/vsizip/all.zip/bio/b.tif", "/vsimem/b.tif"), 0);
    rk_predictors *layers = open_layers("all.zip");
    assert_names(layers, "a, b");
    assert_int_equal(rk_layers_get_source_paths(layers)->count, 1);
    assert_string_equal(rk_layers_get_source_paths(layers)->items[0], "all.zip");
    rk_layers_free(layers);
}

static void write_mosaic(const char *path, const char *size, const char *source) {
    write_text(path,
               CPLSPrintf("<VRTDataset %s><GeoTransform>10,1e-5,0,50,0,-1e-5</GeoTransform>"
                          "<VRTRasterBand dataType='Float32' band='1'><SimpleSource><SourceFilename "
                          "relativeToVRT='1'>%s</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
                          size, source));
}

TEST(mosaic_sources_are_not_separate_layers) {
    run_ok("mkdir in");
    write_small_raster("in/piece.tif", nullptr, 0);
    write_mosaic("in/mosaic.vrt", "rasterXSize='4' rasterYSize='3'", "piece.tif");
    assert_discovered_names("in", "mosaic");
    run_ok("rm in/piece.tif");
    assert_open_fails("in", nullptr, "piece.tif");
}

TEST(constant_empty_and_duplicate_layers_are_removed_with_a_note) {
    const double constant[12] = {7, 7, 7, 7, 7, 0, 7, 7, 7, 7, 7, 7}, all_nodata[12] = {};
    const double swapped[12] = {1, 0, 2, 3, 100, 101, 102, 103, 200, 201, 202, 203};
    run_ok("mkdir in");
    write_small_raster("in/a.tif", nullptr, 0);
    write_small_raster("in/a.asc", "AAIGrid", 0);
    write_small_raster("in/copy.bil", "EHdr", 0);
    test_raster raster = SMALL_RASTER;
    raster.cells = swapped;
    write_raster("in/same_summary.tif", raster);
    raster.nodata = "0";
    raster.cells = constant;
    write_raster("in/flat.tif", raster);
    raster.cells = all_nodata;
    write_raster("in/none.tif", raster);
    assert_discovered_names("in", "a, same_summary");
    assert_contains(get_notes(), "layer a is in both in/a.asc and in/a.tif");
    assert_contains(get_notes(), "layer copy is left out: it is the same as a");
    assert_contains(get_notes(), "layer flat is left out: it is 7 everywhere");
    assert_contains(get_notes(), "layer none is left out: no cell of in/none.tif has a value");
    assert_open_fails("in/flat.tif", nullptr, "every layer is constant or empty");
    assert_open_fails("in", "none", "no cell of layer none has a value");

    rk_predictors *layers = nullptr;
    assert_ok(try_open_layers("in", "flat copy a", nullptr, &layers));
    assert_names(layers, "flat, copy, a");
    assert_near(layers->summaries[0].mean, 7, 0);
    rk_layers_free(layers);
}

TEST(different_layers_with_one_name_are_rejected) {
    run_ok("mkdir now future");
    write_small_raster("now/bio1.tif", nullptr, 0);
    write_small_raster("future/bio1.tif", nullptr, 2);
    assert_open_fails("now future", nullptr,
                      "future/bio1.tif and now/bio1.tif both contain a layer called bio1");
    assert_open_fails("now future", "bio1", "both contain a layer called bio1");
}

TEST(a_missing_layer_error_lists_expected_and_found_names) {
    write_small_raster("bio1.tif", nullptr, 0);
    write_small_raster("bio_2.tif", nullptr, 1);
    assert_open_fails("bio1.tif bio_2.tif", "bio2 bio1", "missing: bio2.");
    assert_open_fails("bio1.tif bio_2.tif", "bio2 bio1", "Expected: bio2, bio1\nFound: bio1, bio_2");
    assert_open_fails("", "bio1", "Found: none");
    rk_predictors *layers = nullptr;
    assert_ok(try_open_layers("", nullptr, "soil", &layers));
    assert_null(layers);
}

TEST(categorical_layer_names_are_case_sensitive) {
    write_small_raster("rain.tif", nullptr, 0);
    write_small_raster("soil.tif", nullptr, 1);
    rk_predictors *layers = nullptr;
    assert_fails(try_open_layers("rain.tif soil.tif", nullptr, "Soil", &layers), RK_ERROR_USAGE,
                 "did you mean 'soil'");
    assert_ok(try_open_layers("rain.tif soil.tif", nullptr, " soil ,", &layers));
    assert_true(!layers->is_categorical[0] && layers->is_categorical[1]);
    float values[2];
    assert_ok(layers->sample(ctx, layers, RK_SAMPLE_BILINEAR, &(rk_point){11.75, 48.5}, 1, values, 1));
    assert_near(values[0], 101.25, 1e-4);
    assert_near(values[1], 102, 0);
    rk_layers_free(layers);
}

TEST(layers_that_do_not_overlap_name_the_file_and_both_extents) {
    write_small_raster("europe.tif", nullptr, 0);
    write_raster("fiji.tif", (test_raster){.width = 10, .height = 5, .left = 175, .top = -15});
    assert_open_fails("europe.tif fiji.tif", nullptr,
                      "fiji.tif (longitude 175 to -175, latitude -20 to -15) does not overlap "
                      "europe.tif (longitude 10 to 14, latitude 47 to 50)");
    write_raster("tonga.tif", (test_raster){.width = 4, .height = 4, .left = -177, .top = -18});
    assert_discovered_names("fiji.tif tonga.tif", "fiji, tonga");
    assert_contains(get_notes(), "the layers lie on 2 grids");
    assert_contains(get_notes(),
                    "tonga: cells of 1 x 1 in WGS 84; longitude -177 to -173, latitude -22 to -18");
}

TEST(without_a_coordinate_system_only_degrees_are_accepted) {
    const char *format = "ncols 2\nnrows 1\nxllcorner %d\nyllcorner %d\ncellsize %d\n1 2\n";
    write_text("degrees.asc", CPLSPrintf(format, 10, 50, 1));
    assert_discovered_names("degrees.asc", "degrees");
    assert_contains(get_notes(), "degrees.asc names no coordinate system; its grid is taken as longitude");
    write_text("metres.asc", CPLSPrintf(format, 400000, 5000000, 100));
    assert_open_fails("metres.asc", nullptr,
                      "x from 400000 to 400200 with y from 5000000 to 5000100 cannot be degrees");
}

TEST(errors_name_the_invalid_file) {
    rk_predictors *layers = nullptr;
    assert_fails(try_open_layers("absent", nullptr, nullptr, &layers), RK_ERROR_SYSTEM,
                 "cannot read absent: No such file");
    assert_null(layers);
    run_ok("mkdir in; touch in/bio.nc");
    assert_open_fails("in", nullptr, "in contains no raster (found: bio.nc)");
    write_text("in/text.tif", "not a raster");
    assert_open_fails("in", nullptr, "in/text.tif: cannot open it");
    write_raster("complete.tif", (test_raster){.width = 80, .height = 80});
    run_ok("head -c 15000 complete.tif >short.tif");
    assert_open_fails("short.tif", nullptr, "short.tif: cannot read its cells");
    write_text("short.asc", "ncols 2\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n");
    assert_open_fails("short.asc", nullptr, "short.asc: cannot read its cells");
    write_text("r.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 NA");
    assert_open_fails("r.asc", nullptr, "r.asc has NA for missing values");
    const char *const RAW_FORMATS[][3] = {
        {"EHdr", "a.bil", "a.bil"}, {"RRASTER", "b.grd", "b.gri"}, {"ENVI", "c.bsq", "c.bsq"}};
    for (size_t i = 0; i < countof(RAW_FORMATS); i++) {
        write_raster(RAW_FORMATS[i][1],
                     (test_raster){.width = 80, .height = 80, .driver = RAW_FORMATS[i][0]});
        run_ok("head -c 20000 %s >part; mv part %s", RAW_FORMATS[i][2], RAW_FORMATS[i][2]);
        assert_open_fails(RAW_FORMATS[i][1], nullptr, "incomplete");
    }
    write_text("nowhere.vrt", "<VRTDataset rasterXSize='2' rasterYSize='2'><VRTRasterBand/></VRTDataset>");
    assert_open_fails("nowhere.vrt", nullptr, "is not georeferenced");
    write_mosaic("huge.vrt", "rasterXSize='1000000' rasterYSize='1000000'", "complete.tif");
    assert_open_fails("huge.vrt", nullptr, "huge.vrt: 1000000 x 1000000 cells are more than the limit");
}

TEST(summaries_cover_valid_cells_only) {
    const double cells[] = {2, 4, 4, -1, 4, 5, NAN, 5, 7, 9};
    write_raster(
        "a.tif",
        (test_raster){.width = 5, .height = 2, .cells = cells, .nodata = "-1", .scale = 1, .offset = 1e6});
    rk_predictors *layers = open_layers("a.tif");
    assert_near(layers->summaries->mean, 1e6 + 5, 1e-9);
    assert_near(layers->summaries->standard_deviation, 2, 1e-9);
    assert_near(layers->summaries->min, 1e6 + 2, 0);
    assert_near(layers->summaries->max, 1e6 + 9, 0);
    rk_layers_free(layers);
}

TEST(a_large_layer_with_an_empty_sample_is_scanned_fully) {
    write_small_raster("island.tif", nullptr, 1);
    /* The tiles sampled for this layer's summary do not include the island. */
    write_text(
        "huge.vrt",
        "<VRTDataset rasterXSize='4200' rasterYSize='4200'><GeoTransform>0,0.01,0,0,0,-0.01</GeoTransform>"
        "<VRTRasterBand dataType='Float32' band='1'><NoDataValue>0</NoDataValue>"
        "<SimpleSource><SourceFilename>island.tif</SourceFilename><SrcRect xOff='0' yOff='0' xSize='4' "
        "ySize='3'/><DstRect xOff='126' yOff='0' xSize='4' ySize='3'/></SimpleSource>"
        "</VRTRasterBand></VRTDataset>");
    rk_predictors *layers = open_layers("huge.vrt");
    assert_true(layers->summaries->min < layers->summaries->max);
    rk_layers_free(layers);
}

static double compute_western_value(int band, int column, int row) {
    return column < 3 ? encode_pixel_position(band, column, row) : NAN;
}

TEST(records_without_a_value_are_counted_by_layer) {
    write_raster("all.tif", (test_raster){.width = 10, .height = 2});
    write_raster("land.tif", (test_raster){.width = 10, .height = 2, .compute_value = compute_western_value});
    rk_predictors *layers = open_layers("all.tif land.tif");
    rk_point points[] = {{1.5, -1}, {4.5, -1}, {5.5, -1}, {9.5, -0.5}, {40, 40}};
    rk_records records = {.species = {.count = 1}, .offsets = (size_t[]){0, 5}, .points = points};
    assert_ok(rk_layers_check_record_coverage(ctx, layers, &records));
    assert_string_equal(get_notes(), "1 of 5 records have no value within two cells in all\n"
                                     "3 of 5 records have no value within two cells in land\n");
    records.points += 2;
    records.offsets[1] = 2;
    assert_fails(
        rk_layers_check_record_coverage(ctx, layers, &records), RK_ERROR_INPUT,
        "land.tif: layer land has a value at none of the records. It spans longitude 0 to 10, latitude -2 "
        "to 0; the records span longitude 5.5 to 9.5, latitude -1 to -0.5");
    rk_layers_free(layers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_mixed_directory_yields_each_layer_once),
        SCRATCH_TEST(the_formats_of_other_programs_are_read),
        SCRATCH_TEST(bands_are_named_by_description_or_number),
        SCRATCH_TEST(a_zip_archive_is_read_without_extraction),
        SCRATCH_TEST(mosaic_sources_are_not_separate_layers),
        SCRATCH_TEST(constant_empty_and_duplicate_layers_are_removed_with_a_note),
        SCRATCH_TEST(different_layers_with_one_name_are_rejected),
        SCRATCH_TEST(a_missing_layer_error_lists_expected_and_found_names),
        SCRATCH_TEST(categorical_layer_names_are_case_sensitive),
        SCRATCH_TEST(layers_that_do_not_overlap_name_the_file_and_both_extents),
        SCRATCH_TEST(without_a_coordinate_system_only_degrees_are_accepted),
        SCRATCH_TEST(errors_name_the_invalid_file),
        SCRATCH_TEST(summaries_cover_valid_cells_only),
        SCRATCH_TEST(a_large_layer_with_an_empty_sample_is_scanned_fully),
        SCRATCH_TEST(records_without_a_value_are_counted_by_layer),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
