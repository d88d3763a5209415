/* The command map: geometry, statuses, masks, privacy and output formats. */
#include "support/command_fixtures.h"

#include <h3/h3api.h>
#include <stdcountof.h>

static const char RANGES_PATH[] = "out/ranges.gpkg", SPECIES_TABLE_PATH[] = "out/species.csv";

TEST(every_model_maps_across_the_antimeridian_and_around_a_pole) {
    add_random_records("records.csv", "Seam s", (rk_box){177, -42, 183, -38}, 90);
    add_random_records("records.csv", "Pole p", (rk_box){-180, 86, 180, 90}, 90);
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        run_ok("rangekit map records.csv %s --resolution 4 --trust-coordinates -o out --force", MODELS[i]);
        assert_true(range_contains(RANGES_PATH, "Seam s", (rk_point){179.9, -40}));
        assert_true(range_contains(RANGES_PATH, "Seam s", (rk_point){-179.9, -40}));
        assert_false(range_contains(RANGES_PATH, "Seam s", (rk_point){0, 0}));
        for (const char *const *name = (const char *[]){"Seam s", "Pole p", nullptr}; *name; name++) {
            assert_near(read_table_number(SPECIES_TABLE_PATH, *name, "area_km2") /
                            read_range_area_km2(RANGES_PATH, *name),
                        1, 1e-3);
            assert_near(read_table_number(SPECIES_TABLE_PATH, *name, "omission"), 0, 0.2);
        }
    }
}

TEST(species_that_cannot_be_mapped_get_a_status_and_the_others_finish) {
    write_three_species();
    run_ok("echo 'Lost l,NA,NA' >> records.csv");
    write_box("africa.geojson", (rk_box){15, -20, 35, 10});
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        run_result result = run_ok(
            "rangekit map records.csv %s --resolution 4 --region africa.geojson -o out --force", MODELS[i]);
        assert_contains(result.err, "Gamma c");
        assert_contains(read_table_text(SPECIES_TABLE_PATH, "Gamma c", "status"), "empty");
        assert_contains(read_table_text(SPECIES_TABLE_PATH, "Lost l", "status"), "coordinates");
        assert_string_equal(read_table_text(SPECIES_TABLE_PATH, "Alpha a", "status"), "ok");
        assert_true(range_contains(RANGES_PATH, "Alpha a", (rk_point){22, 2}));
    }
}

TEST(a_species_outside_the_layers_does_not_stop_the_others) {
    write_three_species();
    write_raster("africa.tif", (test_raster){.width = 20, .height = 30, .left = 15, .top = 10});
    run_ok("rangekit map records.csv --layers africa.tif -o out");
    assert_true(range_contains(RANGES_PATH, "Alpha a", (rk_point){22, 2}));
    assert_true(range_contains(RANGES_PATH, "Gamma c", (rk_point){-61, -5}));
}

TEST(a_global_range_has_the_status_uninformative) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 1});
    run_result result =
        run_ok("rangekit map records.csv --model hull --value 0 --mask none --resolution 3 -o out");
    assert_contains(result.err, "Doubtful maps: 1.");
    assert_contains(read_table_text(SPECIES_TABLE_PATH, "Alpha a", "status"), "uninformative");
    assert_near(read_table_number(SPECIES_TABLE_PATH, "Alpha a", "area_km2"), 510065621.7, 1);
}

TEST(record_cells_are_exempt_from_a_mask_but_not_from_a_region) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 0}, {26, 0}, {20, 6}, {26, 6});
    write_box("box.geojson", (rk_box){19, 1, 23, 5});
    const double overlap_km2 = 3 * 4 * 12308 * cos(3 * RK_RADIANS_PER_DEGREE);
    run_ok("rangekit map records.csv --model hull --region box.geojson -o out");
    assert_near(read_range_area_km2(RANGES_PATH, "Alpha a"), overlap_km2, 0.02 * overlap_km2);
    assert_near(read_table_number(SPECIES_TABLE_PATH, "Alpha a", "omission"), 1, 0);
    run_ok("rangekit map records.csv --model hull --mask box.geojson -o out --force");
    assert_near(read_range_area_km2(RANGES_PATH, "Alpha a"), overlap_km2, 0.03 * overlap_km2);
    assert_near(read_table_number(SPECIES_TABLE_PATH, "Alpha a", "omission"), 0, 0);
    assert_string_equal(read_table_text(SPECIES_TABLE_PATH, "Alpha a", "mask"), "file");
}

TEST(land_and_sea_split_a_coastal_range) {
    const rk_point land = {15.5, -24}, sea = {13.5, -24};
    ADD_RECORDS("records.csv", "Coast c", {14.7, -24});
    const char *masks[] = {"none", "land", "sea"};
    for (size_t i = 0; i < countof(masks); i++) {
        run_ok("rangekit map records.csv --model buffer --buffer-km 200 --mask %s -o out --force", masks[i]);
        assert_true(range_contains(RANGES_PATH, "Coast c", land) == (i != 2));
        assert_true(range_contains(RANGES_PATH, "Coast c", sea) == (i != 1));
        assert_true(range_contains(RANGES_PATH, "Coast c", (rk_point){14.7, -24}));
    }
}

static rk_point move_within_cell(rk_point point) {
    rk_point center = rk_cell_get_center(rk_cell_from_point(point, 6), 6);
    return (rk_point){(center.longitude + point.longitude) / 2, (center.latitude + point.latitude) / 2};
}

/* An output that does not depend on a record's position within its cell cannot reveal that position. A
 * network does depend on it, so for SINR the test checks only that no coordinate is stored. */
TEST(no_output_contains_a_location_finer_than_a_cell) {
    rk_random random = {12};
    rk_point sites[30];
    for (size_t i = 0; i < countof(sites); i++) {
        sites[i].longitude = round(rk_random_between(&random, 20e6, 21e6)) / 1e6;
        sites[i].latitude = round(rk_random_between(&random, 1e6, 2e6)) / 1e6;
        ADD_RECORDS("records.csv", "Secret s", sites[i]);
        ADD_RECORDS("moved.csv", "Secret s", move_within_cell(sites[i]));
    }
    for (size_t m = 0; m < MODEL_COUNT; m++) {
        bool is_network = strstr(MODELS[m], "sinr");
        run_ok("rangekit map records.csv %s %s -o out --force 2>notes", MODELS[m],
               is_network ? "--resolution 3" : "");
        if (!is_network)
            run_ok("rangekit map moved.csv %s -o moved --force && cmp out/model.safetensors "
                   "moved/model.safetensors && "
                   "cmp out/ranges.gpkg moved/ranges.gpkg",
                   MODELS[m]);
        run_ok("cat notes out/* > all && rangekit info records.csv >> all");
        size_t size = 0;
        const char *all_outputs = read_file("all", &size);
        for (size_t i = 0; i < 2 * countof(sites); i++) {
            double coordinate = i % 2 ? sites[i / 2].longitude : sites[i / 2].latitude;
            float float_coordinate = (float)coordinate;
            char text[32];
            snprintf(text, sizeof text, "%.6f", coordinate);
            assert_null(memmem(all_outputs, size, &coordinate, sizeof coordinate));
            assert_null(memmem(all_outputs, size, &float_coordinate, sizeof float_coordinate));
            assert_null(memmem(all_outputs, size, text, strlen(text) - 1));
        }
    }
}

TEST(special_characters_in_names_survive_from_records_to_evaluation) {
    const char *names[][2] = {{"../../Up/a", "../../Up/a"},
                              {"\"O'Hara \"\"x\"\", y\"", "O'Hara \"x\", y"},
                              {"<script>1</script>", "<script>1</script>"},
                              {"=1+1", "=1+1"},
                              {"Été ñandú", "Été ñandú"},
                              {"X'); drop table ranges;--", "X'); drop table ranges;--"},
                              {"%s%n", "%s%n"}};
    for (size_t i = 0; i < countof(names); i++)
        ADD_RECORDS("records.csv", names[i][0], {20 + (double)i, 1});
    run_ok("rangekit map records.csv --model hull -o out");
    run_ok("rangekit threshold out/model.safetensors records.csv -o thresholds.csv");
    run_ok("rangekit ranges out/model.safetensors --thresholds thresholds.csv -o again.geojson");
    for (size_t i = 0; i < countof(names); i++) {
        assert_true(range_contains(RANGES_PATH, names[i][1], (rk_point){20 + (double)i, 1}));
        assert_true(range_contains("again.geojson", names[i][1], (rk_point){20 + (double)i, 1}));
    }
    assert_contains(run_ok("rangekit evaluate again.geojson --truth out/ranges.gpkg").out,
                    "F1 100.0, precision 100.0, recall 100.0, over 7 species");
    assert_int_equal(run("grep '^=' out/species.csv thresholds.csv").status, 1);
}

/* Sums the areas that the H3 library gives for a species' rows in a table of cells. */
static double sum_cell_areas_km2(const char *path, const char *species) {
    double total = 0, area = 0;
    for (const char *row = read_file(path, nullptr); (row = strstr(row, species)); total += area) {
        row += strlen(species) + 1;
        assert_int_equal(cellAreaKm2(strtoull(row, nullptr, 16), &area), E_SUCCESS);
    }
    return total;
}

static float read_pixel(GDALDatasetH raster, int band, rk_point point) {
    double geotransform[6];
    assert_int_equal(GDALGetGeoTransform(raster, geotransform), CE_None);
    int column = (int)((point.longitude - geotransform[0]) / geotransform[1]),
        row = (int)((point.latitude - geotransform[3]) / geotransform[5]);
    assert_true(column >= 0 && column < GDALGetRasterXSize(raster) && row >= 0 &&
                row < GDALGetRasterYSize(raster));
    return read_band(raster, band)[row * GDALGetRasterXSize(raster) + column];
}

TEST(every_format_contains_the_same_ranges) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 40});
    ADD_RECORDS("records.csv", "Beta b", {24, 42});
    run_ok("rangekit map records.csv --model buffer --buffer-km 150 --mask none -o out");
    run_ok("for format in gpkg geojson shp tif csv; do rangekit ranges out/model.safetensors --mask none "
           "--thresholds out/species.csv -o r.$format || exit 1; done");
    double area = read_range_area_km2(RANGES_PATH, "Beta b");
    assert_near(area, M_PI * 150 * 150, 0.01 * area);
    assert_near(read_range_area_km2("r.gpkg", "Beta b"), area, 1e-3);
    assert_near(read_range_area_km2("r.geojson", "Beta b"), area, 1e-3);
    assert_near(read_range_area_km2("r.shp", "Beta b"), area, 1e-3);
    assert_near(sum_cell_areas_km2("r.csv", "Beta b"), area, 0.003 * area);
    GDALDatasetH raster = open_dataset("r.tif", GDAL_OF_RASTER);
    double geotransform[6], pixel_count = 0;
    const float *band = read_band(raster, 1);
    assert_int_equal(GDALGetGeoTransform(raster, geotransform), CE_None);
    for (int i = 0; i < GDALGetRasterXSize(raster) * GDALGetRasterYSize(raster); i++)
        pixel_count += band[i];
    assert_string_equal(GDALGetDescription(GDALGetRasterBand(raster, 2)), "Beta b");
    assert_near(pixel_count * pow(geotransform[1] * RK_KM_PER_DEGREE, 2) * cos(42 * RK_RADIANS_PER_DEGREE),
                area, 0.01 * area);
    assert_true(read_pixel(raster, 0, (rk_point){20, 40}) == 1 &&
                read_pixel(raster, 1, (rk_point){20, 40}) == 0);
    GDALClose(raster);
}

TEST(suitability_is_a_band_of_scores_for_each_species) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 1});
    ADD_RECORDS("records.csv", "Beta b", {26, 1});
    run_ok("rangekit map records.csv --model buffer --buffer-km 222 --suitability -o out");
    GDALDatasetH raster = open_dataset("out/suitability.tif", GDAL_OF_RASTER);
    assert_near(read_pixel(raster, 0, (rk_point){21, 1}), 0.75, 0.02);
    assert_near(read_pixel(raster, 1, (rk_point){21, 1}), 0, 0);
    assert_near(read_pixel(raster, 1, (rk_point){26, 1}), 1, 0.02);
    GDALClose(raster);
    assert_contains(read_file("out/run.json", nullptr), "suitability.tif");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_model_maps_across_the_antimeridian_and_around_a_pole),
        SCRATCH_TEST(species_that_cannot_be_mapped_get_a_status_and_the_others_finish),
        SCRATCH_TEST(a_species_outside_the_layers_does_not_stop_the_others),
        SCRATCH_TEST(a_global_range_has_the_status_uninformative),
        SCRATCH_TEST(record_cells_are_exempt_from_a_mask_but_not_from_a_region),
        SCRATCH_TEST(land_and_sea_split_a_coastal_range),
        SCRATCH_TEST(no_output_contains_a_location_finer_than_a_cell),
        SCRATCH_TEST(special_characters_in_names_survive_from_records_to_evaluation),
        SCRATCH_TEST(every_format_contains_the_same_ranges),
        SCRATCH_TEST(suitability_is_a_band_of_scores_for_each_species),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
