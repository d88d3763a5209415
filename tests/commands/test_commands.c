/* The commands predict, evaluate, simulate and info, and edited threshold tables. */
#include "support/command_fixtures.h"

#include "base/statistics.h"

#include <stdcountof.h>

/* Each score falls from 1 to 0 over 4 degrees from the species' record. */
static void fit_two_buffers(void) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 1});
    ADD_RECORDS("records.csv", "Beta b", {23, 1});
    run_ok("rangekit fit records.csv --model buffer --buffer-km 222.4 -o model");
}

TEST(predict_preserves_row_order) {
    fit_two_buffers();
    write_text("points.csv", "site,lat,lon\nz,1,22\n\"a,b\",1,-60\nblank,,\nz2,2,20\n");
    run_ok("rangekit predict model --points points.csv -o scores.csv");
    assert_string_equal(run_ok("cut -c 1-3 scores.csv").out, "sit\nz,0\n\"a,\nbla\nz2,\n");
    assert_near(read_table_number("scores.csv", "z", "Alpha a"), 0.5, 0.01);
    assert_near(read_table_number("scores.csv", "z", "Beta b"), 0.75, 0.01);
    assert_near(read_table_number("scores.csv", "z2", "Alpha a"), 0.75, 0.01);
    assert_contains(read_file("scores.csv", nullptr), "\"a,b\",0,0\nblank,NA,NA\n");
    write_box("west.geojson", (rk_box){10, -5, 21, 5});
    assert_contains(
        run_ok("rangekit predict model --points points.csv --species 'Beta b' --region west.geojson").out,
        "site,Beta b\nz,0\n");
}

TEST(predict_streams_more_rows_than_one_batch) {
    fit_two_buffers();
    run_ok("awk 'BEGIN { print \"id,lon,lat\"; for (i = 1; i <= 23000; i++) print i \",\" (i %% 7 ? 60 : 20) "
           "\",1\" }' > points.csv");
    run_result correct_count =
        run_ok("rangekit predict model --points points.csv | "
               "awk -F, '$1 == NR - 1 && ($1 %% 7 ? $2 == 0 : $2 > 0.98) { n++ } END { print n }'");
    assert_string_equal(correct_count.out, "23000\n");
}

TEST(predicted_raster_has_pixel_center_scores_for_every_model) {
    write_three_species();
    write_raster("grid.tif", (test_raster){.width = 12, .height = 8, .left = 16, .top = 6});
    write_text("points.csv", "id,lon,lat\ninside,21.5,2.5\nedge,24.5,0.5\n");
    for (size_t i = 0; i < MODEL_COUNT; i++) {
        run_ok("rangekit fit records.csv %s -o model --force", MODELS[i]);
        run_ok("rangekit predict model --points points.csv > scores.csv");
        run_ok("rangekit predict model --layers grid.tif -o scores.tif --force");
        GDALDatasetH raster = open_dataset("scores.tif", GDAL_OF_RASTER);
        assert_true(GDALGetRasterXSize(raster) == 12 && GDALGetRasterCount(raster) == 3);
        const float *band = read_band(raster, 0);
        assert_true(band[3 * 12 + 5] > 0.5);
        assert_near(band[3 * 12 + 5], read_table_number("scores.csv", "inside", "Alpha a"), 1e-7);
        assert_near(band[5 * 12 + 8], read_table_number("scores.csv", "edge", "Alpha a"), 1e-7);
        GDALClose(raster);
    }
}

TEST(edited_thresholds_are_matched_by_name) {
    fit_two_buffers();
    write_text("thresholds.csv", "threshold,species\n0.75,Beta  b\n0.1,Other o\n");
    run_result result = run_ok("rangekit ranges model --thresholds thresholds.csv -o r.gpkg");
    assert_contains(result.err, "not in the model (1): Other o");
    assert_contains(result.err, "not mapped (1): Alpha a");
    assert_near(read_range_area_km2("r.gpkg", "Beta b"), M_PI * 111.2 * 111.2, 500);
}

TEST(evaluate_matches_hand_computed_overlaps) {
    const char *truth[] = {
        "POLYGON((20 -2,28 -2,28 2,20 2,20 -2))|Half", "POLYGON((20 -2,28 -2,28 2,20 2,20 -2))|Inner",
        "POLYGON((20 -2,28 -2,28 2,20 2,20 -2))|Missed", "POLYGON((20 -2,28 -2,28 2,20 2,20 -2))|Unmapped"};
    const char *maps[] = {"POLYGON((24 -2,32 -2,32 2,24 2,24 -2))|Half",
                          "POLYGON((20 -2,22 -2,22 2,20 2,20 -2))|Inner",
                          "POLYGON((0 10,1 10,1 11,0 10))|Missed", "POLYGON((0 10,1 10,1 11,0 10))|Extra"};
    write_polygons("truth.gpkg", "experts", "EPSG:4326", "binomial", truth, countof(truth));
    write_polygons("maps.gpkg", "ranges", "EPSG:4326", "species", maps, countof(maps));
    run_result result = run_ok("rangekit evaluate maps.gpkg --truth truth.gpkg -o scores.csv");
    assert_near(read_table_number("scores.csv", "Half", "f1"), 0.5, 0.01);
    assert_near(read_table_number("scores.csv", "Inner", "f1"), 0.4, 0.015);
    assert_near(read_table_number("scores.csv", "Inner", "precision"), 1, 0);
    assert_near(read_table_number("scores.csv", "Inner", "recall"), 0.25, 0.01);
    assert_near(read_table_number("scores.csv", "Missed", "f1"), 0, 0);
    assert_true(isnan(read_table_number("scores.csv", "Unmapped", "f1")));
    assert_near(strtod(result.out + strlen("mean F1"), nullptr), 30, 0.7);
    assert_near(strtod(strchr(result.out, '\n') + strlen("\nmean F1"), nullptr), 22.5, 0.5);
    assert_contains(result.err, "without a map (1): Unmapped");
}

TEST(evaluating_a_model_matches_its_ranges_and_an_empty_range_scores_0) {
    fit_two_buffers();
    const char *truth[] = {"POLYGON((20 -5,30 -5,30 7,20 7,20 -5))|Alpha a",
                           "POLYGON((20 -5,30 -5,30 7,20 7,20 -5))|Beta b"};
    write_polygons("truth.gpkg", "ranges", "EPSG:4326", "species", truth, countof(truth));
    write_text("thresholds.csv", "species,threshold\nAlpha a,0.5\nBeta b,1\n");
    run_ok("rangekit ranges model --thresholds thresholds.csv --resolution 5 -o r.gpkg");
    assert_contains(
        run_ok("rangekit evaluate r.gpkg --truth truth.gpkg --resolution 5 -o from_ranges.csv").out,
        "over 2 species");
    run_ok("rangekit evaluate model --thresholds thresholds.csv --truth truth.gpkg -o from_model.csv");
    assert_string_equal(run_ok("cut -d, -f1-7 from_ranges.csv").out,
                        run_ok("cut -d, -f1-7 from_model.csv").out);
    assert_near(read_table_number("from_model.csv", "Alpha a", "precision"), 0.5, 0.02);
    assert_near(read_table_number("from_model.csv", "Beta b", "f1"), 0, 0);
}

TEST(simulated_species_are_reproducible_varied_and_mappable) {
    run_ok("rangekit simulate --species 12 --records 3000 --threads 1 -o a");
    run_ok("rangekit simulate --species 12 --records 3000 --threads 2 -o b");
    assert_true(are_files_equal("a/occurrences.csv", "b/occurrences.csv") &&
                are_files_equal("a/ranges.gpkg", "b/ranges.gpkg"));
    assert_contains(run_ok("rangekit map a/occurrences.csv -o out").err, "3000 used, of 12 species");
    float areas[12], record_counts[12];
    for (size_t s = 0; s < 12; s++) {
        char name[32];
        snprintf(name, sizeof name, "Simulated %06zu", s + 1);
        areas[s] = (float)read_range_area_km2("a/ranges.gpkg", name);
        record_counts[s] = (float)read_table_number("out/species.csv", name, "records");
    }
    rk_sort_floats(areas, 12);
    rk_sort_floats(record_counts, 12);
    assert_true(areas[0] > 0 && areas[11] > 10 * areas[0] && record_counts[11] > 5 * record_counts[0]);
    assert_true(
        strtod(run_ok("rangekit evaluate out/ranges.gpkg --truth a/ranges.gpkg").out + strlen("mean F1"),
               nullptr) > 60);
}

TEST(info_describes_records_and_models) {
    fit_two_buffers();
    run_ok("printf 'Beta b,23.25,-1.5\\nBeta b,,\\n' >> records.csv");
    const char *records = run_ok("rangekit info records.csv").out, *model = run_ok("rangekit info model").out;
    assert_contains(records, "4 rows read: 3 used, of 2 species, and 1 dropped");
    assert_contains(records, "Records per species: 1 to 2\nLongitude: 20 to 24\nLatitude: -2 to 1\n");
    assert_contains(model, "Model: buffer");
    assert_contains(model, "\"buffer-km\":\"222.4\"");
    assert_contains(model, "Species (2): Alpha a, Beta b\nPredictors (0): none\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(predict_preserves_row_order),
        SCRATCH_TEST(predict_streams_more_rows_than_one_batch),
        SCRATCH_TEST(predicted_raster_has_pixel_center_scores_for_every_model),
        SCRATCH_TEST(edited_thresholds_are_matched_by_name),
        SCRATCH_TEST(evaluate_matches_hand_computed_overlaps),
        SCRATCH_TEST(evaluating_a_model_matches_its_ranges_and_an_empty_range_scores_0),
        SCRATCH_TEST(simulated_species_are_reproducible_varied_and_mappable),
        SCRATCH_TEST(info_describes_records_and_models),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
