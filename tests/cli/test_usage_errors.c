/* Usage mistakes, which must neither destroy a file nor silently change a result. */
#include "support/command_fixtures.h"

static void assert_usage_error(const char *arguments, const char *message) {
    assert_exit(run("rangekit %s", arguments), 2, message);
}

TEST(force_replaces_no_input_under_any_path) {
    write_three_species();
    write_text("selection.csv", "species\nAlpha a\n");
    run_ok("mkdir data && cp records.csv data/species.csv && ln -s records.csv link.csv");
    assert_usage_error("assess records.csv -o records.csv", "is an input");
    assert_usage_error("clean link.csv -o data/../records.csv --force", "is an input");
    assert_usage_error("assess records.csv --outliers records.csv --force", "is an input");
    assert_usage_error("assess records.csv --species @selection.csv -o selection.csv --force", "is an input");
    assert_usage_error("map data/species.csv -o data --force", "is an input");
    assert_true(are_files_equal("records.csv", "data/species.csv"));
    run_ok("touch a.csv b.csv c.csv && rangekit assess records.csv -o a.csv --outliers b.csv --dropped c.csv "
           "--force");
    assert_usage_error("map records.csv -o ranges.gpkg", "map writes a directory");
}

TEST(force_replaces_no_layer_in_an_input_directory) {
    write_three_species();
    run_ok("mkdir layers");
    write_raster("layers/rain.tif", (test_raster){.width = 100, .height = 30, .left = -65, .top = 10});
    run_ok(
        "cp layers/rain.tif before.tif && rangekit fit records.csv --model bayes --layers layers -o model");
    assert_usage_error("predict model --layers layers -o layers/rain.tif --force", "is an input");
    assert_true(are_files_equal("layers/rain.tif", "before.tif"));
    for (int i = 0; i < 2; i++)
        run_ok("rangekit predict model --layers layers -o layers/scores.tif --force");
}

TEST(a_repeated_list_option_is_rejected) {
    write_three_species();
    assert_usage_error("assess records.csv --species 'Alpha a' --species 'Beta b'",
                       "--species is given twice");
    assert_usage_error("clean records.csv --years 1990-2000 --years 2010-", "once, as --years LIST");
    write_text("comma.csv", "species,longitude,latitude\n\"Bear, black\",20,1\nBear,21,1\n");
    assert_contains(run_ok("rangekit assess comma.csv --species 'Bear, black'").out, "\"Bear, black\",4,4");
}

static void write_flagged_records(void) {
    write_text("flagged.csv",
               "species,longitude,latitude,establishmentMeans,coordinates_obscured\n"
               "A,20,1,native,false\nA,21,1,,false\nA,20.5,2,,false\nA,20.51,1.51,,true\nA,20.57,1.57,,true\n"
               "A,25,-9,introduced,false\nB,22,1,,\nB,23,1,,\nB,22,2,,\n");
}

TEST(cleaned_records_get_the_same_assessment_as_their_source) {
    write_flagged_records();
    run_ok(
        "rangekit clean flagged.csv -o clean.csv && rangekit assess flagged.csv -o a.csv && rangekit assess "
        "clean.csv -o b.csv");
    assert_near(read_table_number("b.csv", "A", "introduced"), 1, 0);
    assert_near(read_table_number("b.csv", "A", "obscured"), 2, 0);
    assert_true(are_files_equal("a.csv", "b.csv"));
}

TEST(sparse_records_are_detected_despite_duplicates_or_one_dense_site) {
    for (int i = 0; i < 20; i++) {
        rk_point point = {20.005 + 0.1 * i, 1.003}, nearby_point = {point.longitude + 1e-6, point.latitude};
        ADD_RECORDS("records.csv", "Duplicated", point, point, point);
        ADD_RECORDS("records.csv", "Surveyed", point, nearby_point);
        ADD_RECORDS("records.csv", "Dense site", point);
    }
    add_random_records("records.csv", "Dense site", (rk_box){20, 1.001, 20.001, 1.002}, 100);
    run_ok("rangekit assess records.csv -o out.csv");
    assert_contains(read_table_text("out.csv", "Duplicated", "area_status"), "sparse records");
    assert_contains(read_table_text("out.csv", "Dense site", "area_status"), "sparse records");
    assert_null(strstr(read_table_text("out.csv", "Surveyed", "area_status"), "sparse records"));
}

TEST(red_list_rejects_a_model_of_introduced_records) {
    write_flagged_records();
    run_ok("rangekit map flagged.csv --model hull --no-report -o out");
    assert_usage_error("ranges out --thresholds out/species.csv --red-list -o a.shp", "--drop-introduced");
    run_ok("rangekit map flagged.csv --model hull --no-report --drop-introduced -o out --force && rangekit "
           "ranges out --thresholds out/species.csv --red-list -o a.shp");
    assert_false(range_contains("a.shp", "A", (rk_point){25, -9}));
}

#define REGENERATE_RANGES "ranges out --thresholds out/species.csv -o again.gpkg"

TEST(regenerated_ranges_keep_the_region_mask_and_resolution) {
    add_random_records("records.csv", "Coastal", (rk_box){9.5, -1, 14, 3}, 60);
    write_box("half.gpkg", (rk_box){0, -5, 12, 5});
    run_ok("rangekit map records.csv --model buffer --mask none --region half.gpkg --resolution 4 "
           "--no-report -o out");
    assert_usage_error(REGENERATE_RANGES " --mask none", "--region; give that again");
    run_ok("rangekit " REGENERATE_RANGES " --region half.gpkg");
    assert_near(read_range_area_km2("again.gpkg", "Coastal"),
                read_range_area_km2("out/ranges.gpkg", "Coastal"), 0);
    run_ok("rangekit " REGENERATE_RANGES " --region half.gpkg --mask auto --force");
    assert_true(read_range_area_km2("again.gpkg", "Coastal") <
                read_range_area_km2("out/ranges.gpkg", "Coastal"));
}

TEST(the_mask_of_a_map_directory_is_reused_unless_it_was_a_file) {
    add_random_records("records.csv", "Coastal", (rk_box){9.5, -1, 14, 3}, 60);
    write_box("half.gpkg", (rk_box){0, -5, 12, 5});
    run_ok("rangekit map records.csv --model buffer --mask none --no-report -o out");
    assert_contains(run_ok("rangekit ranges out -o again.gpkg").err, "Using --mask none");
    assert_near(read_range_area_km2("again.gpkg", "Coastal"),
                read_range_area_km2("out/ranges.gpkg", "Coastal"), 0);
    run_ok("rangekit map records.csv --model buffer --mask half.gpkg --no-report --force -o out");
    assert_usage_error("ranges out --force -o again.gpkg", "--mask; give that again");
}

TEST(a_map_directory_resolves_to_its_ranges_or_model_and_not_its_raster) {
    write_three_species();
    run_ok("rangekit map records.csv --model buffer --species 'Alpha a' --suitability --no-report -o out");
    run_ok("rangekit richness out -o a.csv && rangekit richness out/ranges.gpkg -o b.csv && cmp a.csv b.csv");
    assert_string_equal(run_ok("rangekit predict out --points records.csv").out,
                        run_ok("rangekit predict out/model.safetensors --points records.csv").out);
    assert_contains(run_ok("rangekit info out/suitability.tif").out, "Rasters (1): suitability");
}

static double get_column_index(int, int column, int) {
    return column;
}

static void write_eastward_gradient(void) {
    write_raster("east.tif", (test_raster){.width = 40,
                                           .height = 20,
                                           .left = 20,
                                           .top = 2,
                                           .cell_width = 0.1,
                                           .compute_value = get_column_index});
}

TEST(thresholds_are_rejected_for_another_model_or_score_scale) {
    write_eastward_gradient();
    add_random_records("records.csv", "Puma", (rk_box){23, 0, 24, 2}, 40);
    run_ok("rangekit map records.csv --model hull --no-report -o hull && rangekit fit records.csv --model "
           "maxent "
           "--layers east.tif -o model && rangekit threshold model records.csv --layers east.tif -o "
           "thresholds.csv && "
           "rangekit predict model --layers east.tif -o Puma.tif");
    assert_exit(run("rangekit ranges model --layers east.tif --thresholds hull/species.csv -o a.gpkg"), 1,
                "for scores of hull, but these are of maxent.");
    assert_exit(run("rangekit ranges model --layers east.tif --thresholds thresholds.csv --output-format raw "
                    "-o a.gpkg"),
                1, "for scores of maxent, but these are of maxent raw.");
    run_ok("rangekit ranges Puma.tif --thresholds thresholds.csv -o a.gpkg");
}

TEST(an_unreliable_projection_gets_a_warning_status) {
    write_eastward_gradient();
    add_random_records("records.csv", "Reliable", (rk_box){23, 0, 24, 2}, 40);
    add_random_records("records.csv", "Beyond", (rk_box){23, 0, 24, 2}, 20);
    add_random_records("records.csv", "Beyond", (rk_box){26, 0, 27, 2}, 40);
    ADD_RECORDS("records.csv", "Few", {23.9, 1}, {23.9, 1.5}, {23.8, 0.5}, {23.7, 0.2});
    ADD_RECORDS("records.csv", "Middle", {22, 1});
    run_ok("rangekit project records.csv --layers east.tif --onto east.tif --model maxent -o out");
    assert_string_equal(read_table_text("out/change.csv", "Reliable", "status"), "ok");
    assert_contains(read_table_text("out/change.csv", "Beyond", "status"), "omits most records");
    assert_contains(read_table_text("out/change.csv", "Few", "status"), "few places");
    assert_contains(read_table_text("out/change.csv", "Middle", "status"), "constant");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(force_replaces_no_input_under_any_path),
        SCRATCH_TEST(force_replaces_no_layer_in_an_input_directory),
        SCRATCH_TEST(a_repeated_list_option_is_rejected),
        SCRATCH_TEST(cleaned_records_get_the_same_assessment_as_their_source),
        SCRATCH_TEST(sparse_records_are_detected_despite_duplicates_or_one_dense_site),
        SCRATCH_TEST(red_list_rejects_a_model_of_introduced_records),
        SCRATCH_TEST(regenerated_ranges_keep_the_region_mask_and_resolution),
        SCRATCH_TEST(a_map_directory_resolves_to_its_ranges_or_model_and_not_its_raster),
        SCRATCH_TEST(the_mask_of_a_map_directory_is_reused_unless_it_was_a_file),
        SCRATCH_TEST(thresholds_are_rejected_for_another_model_or_score_scale),
        SCRATCH_TEST(an_unreliable_projection_gets_a_warning_status),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
