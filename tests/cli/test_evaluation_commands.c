/* The options of one command must be reused, or required again, when another evaluates its result. */
#include "support/command_fixtures.h"

static double get_periodic_value(int, int column, int) {
    return column % 20;
}

/* The species lives at 17 to 18.5 E, and the same conditions recur at 27 to 28.5 E. */
static void write_periodic_layer_and_records(void) {
    write_raster("temperature.tif", (test_raster){.width = 40,
                                                  .height = 10,
                                                  .left = 15,
                                                  .top = 5,
                                                  .cell_width = 0.5,
                                                  .compute_value = get_periodic_value});
    add_random_records("records.csv", "Alpha a", (rk_box){17, 2, 18.5, 3.5}, 40);
}

#define BAYES_ARGUMENTS "records.csv --layers temperature.tif --model bayes --background-size 500 "

TEST(a_survey_evaluates_the_confined_map_and_the_unconfined_scores) {
    write_periodic_layer_and_records();
    write_text("survey.csv", "x,y,Alpha a\n17.7,2.7,1\n17.7,3.2,1\n27.7,2.7,0\n20.7,2.7,0\n");
    run_ok("rangekit map " BAYES_ARGUMENTS
           "--no-report -o map && rangekit evaluate map/model.safetensors --thresholds "
           "map/species.csv --layers temperature.tif --truth survey.csv -o scores.csv");
    /* The far absence ties with both presences, but lies outside the study area. */
    assert_near(read_table_number("scores.csv", "Alpha a", "auroc"), 0.75, 1e-6);
    assert_near(read_table_number("scores.csv", "Alpha a", "tss"), 1, 0);
}

TEST(later_commands_require_the_region_and_background_of_the_fit) {
    write_periodic_layer_and_records();
    write_box("region.gpkg", (rk_box){15, 0, 22, 5});
    run_ok("rangekit fit " BAYES_ARGUMENTS "--region region.gpkg -o regional && rangekit fit " BAYES_ARGUMENTS
           "--background all -o "
           "grouped && rangekit threshold regional records.csv --layers temperature.tif -o thresholds.csv");
    assert_exit(
        run("rangekit ranges regional --thresholds thresholds.csv --layers temperature.tif -o a.gpkg"), 2,
        "fitted with --region");
    assert_exit(run("rangekit threshold regional records.csv --layers temperature.tif --rule max-sss"), 2,
                "fitted with --region");
    assert_exit(run("rangekit threshold grouped records.csv --layers temperature.tif --rule max-sss"), 2,
                "fitted with --background all");
    run_ok("rangekit ranges regional --thresholds thresholds.csv --layers temperature.tif --region "
           "region.gpkg -o a.gpkg");
    assert_false(range_contains("a.gpkg", "Alpha a", (rk_point){27.7, 2.7}));
}

TEST(synonyms_apply_to_every_kind_of_truth) {
    write_polygons("predicted.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((0 0,4 0,4 2,0 2,0 0))|Alpha a"}, 1);
    write_polygons(
        "expert.gpkg", "ranges", nullptr, "label",
        (const char *[]){"POLYGON((0 0,2 0,2 2,0 2,0 0))|Alpha a", "POLYGON((2 0,4 0,4 2,2 2,2 0))|Old name"},
        2);
    write_text("names.csv", "synonym,accepted\nOld name,Alpha a\n");
    write_text("survey.csv", "species,x,y,presence\nAlpha a,1,1,present\nOld name,3,1,present\nOld "
                             "name,5,1,none\nOther o,1,1,absent\n");
    write_text("partial.csv", "species,longitude,latitude,present\nAlpha a,1,1,1\nOld name,5,1,1\n");
#define EVALUATE "rangekit evaluate predicted.gpkg --synonyms names.csv --force -o scores.csv --truth "
    run_ok(EVALUATE "expert.gpkg --species-column label");
    assert_near(read_table_number("scores.csv", "Alpha a", "f1"), 1, 0);
    run_ok(EVALUATE "partial.csv");
    assert_near(read_table_number("scores.csv", "Alpha a", "recall"), 0.5, 0);
    assert_contains(run_ok(EVALUATE "survey.csv").err, "merges them: Other o");
    assert_near(read_table_number("scores.csv", "Alpha a", "presences"), 2, 0);
    assert_near(read_table_number("scores.csv", "Alpha a", "absences"), 1, 0);
    write_polygons("old.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((2 0,4 0,4 2,2 2,2 0))|Old name"}, 1);
    assert_null(strstr(run_ok("rangekit plot predicted.gpkg partial.csv --trust-coordinates --truth old.gpkg "
                              "--synonyms names.csv -o a.svg")
                           .err,
                       "No expert range"));
    assert_exit(run(EVALUATE "survey.csv --years 2020"), 2, "does not apply to the truth");
}

/* At the equator, a square of 0.01 degrees is 1.113195 km wide and 1.105743 km tall. */
TEST(polygons_smaller_than_a_cell_are_evaluated_by_area) {
    write_text("names.csv", "synonym,accepted\nOld name,Alpha a\n");
    write_polygons("predicted.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((0 0,0.04 0,0.04 0.01,0 0.01,0 0))|Alpha a"}, 1);
    write_polygons("predicted.gpkg", "habitat", nullptr, "species",
                   (const char *[]){"POLYGON((0.03 0,0.04 0,0.04 0.01,0.03 0.01,0.03 0))|Alpha a"}, 1);
    write_polygons("expert.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((0.03 0,0.05 0,0.05 0.01,0.03 0.01,0.03 0))|Alpha a"}, 1);
    assert_contains(run_ok(EVALUATE "expert.gpkg --report report.html").out,
                    "mean F1 33.3, precision 25.0, recall 50.0");
    assert_near(read_table_number("scores.csv", "Alpha a", "shared_km2"), 1.113195 * 1.105743, 1e-5);
    assert_contains(run_ok(EVALUATE "expert.gpkg --range-layer habitat").out,
                    "mean F1 66.7, precision 100.0, recall 50.0");
    assert_contains(run_ok(EVALUATE "expert.gpkg --resolution 3").out, "mean F1 100.0");
    assert_near(read_table_number("scores.csv", "Alpha a", "shared_cells"), 1, 0);

    write_text("survey.csv", "x,y,Alpha a\n0.035,0.005,1\n0.005,0.005,0\n");
    run_ok(EVALUATE "survey.csv --range-layer habitat");
    assert_near(read_table_number("scores.csv", "Alpha a", "tss"), 1, 0);
    assert_exit(run(EVALUATE "expert.gpkg --range-layer core"), 1, "has no layer 'core'");
}

TEST(run_json_lists_the_sidecar_files_of_a_shapefile) {
    write_three_species();
    write_polygons("mask.shp", "mask", nullptr, "name",
                   (const char *[]){"POLYGON((0 -20,40 -20,40 20,0 -20))|a"}, 1);
    run_ok("rangekit map records.csv --model hull --mask mask.shp --no-report -o map");
    assert_contains(read_file("map/run.json", nullptr), "mask.prj");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_survey_evaluates_the_confined_map_and_the_unconfined_scores),
        SCRATCH_TEST(later_commands_require_the_region_and_background_of_the_fit),
        SCRATCH_TEST(synonyms_apply_to_every_kind_of_truth),
        SCRATCH_TEST(polygons_smaller_than_a_cell_are_evaluated_by_area),
        SCRATCH_TEST(run_json_lists_the_sidecar_files_of_a_shapefile),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
