/* Another tool's score rasters in place of a model, against hand-computed values. */
#include "support/command_fixtures.h"

#include "grid/sphere.h"

#include <sys/stat.h>

/* Pixels of 1 degree from 20 E, 3 N, on biomod2's scale of 0 to 1000. */
static const double CELLS[] = {100, 200, 300, -9999, 400, 500, 600, -9999, 700, 800, 1000, -9999};
static const test_raster SCORES = {
    .width = 4, .height = 3, .left = 20, .top = 3, .cells = CELLS, .nodata = "-9999", .type = GDT_Int16};

/* Three records share the pixel of 200, one is in the NoData pixel beside 600, and one is outside the raster.
 */
static void write_records(const char *species) {
    ADD_RECORDS("records.csv", species, {21.1, 2.1}, {21.5, 2.5}, {21.9, 2.9}, {20.5, 0.5}, {21.5, 0.5},
                {23.2, 1.5}, {30, 10});
}

TEST(presences_count_once_per_pixel_and_thresholds_keep_raster_units) {
    write_raster("Puma_concolor.tif", SCORES);
    write_records("Puma concolor");
    /* The presences score 200, 600, 700 and 800, so the 5th percentile is 200 + 0.15 * 400. */
    run_result result = run_ok("rangekit threshold Puma_concolor.tif records.csv -o thresholds.csv");
    assert_contains(result.err, "scale is taken as 0 to 1000");
    assert_contains(result.err, "no value near them (1): Puma concolor (1 of 7).");
    assert_near(read_table_number("thresholds.csv", "Puma concolor", "threshold"), 260, 1e-4);
    assert_near(read_table_number("thresholds.csv", "Puma concolor", "presence_cells"), 4, 0);
    run_ok("rangekit threshold Puma_concolor.tif records.csv --rule fixed --value 0.437 -o fixed.csv");
    assert_near(read_table_number("fixed.csv", "Puma concolor", "threshold"), 437, 0);

    run_ok("rangekit ranges Puma_concolor.tif --thresholds thresholds.csv -o ranges.gpkg");
    assert_true(range_contains("ranges.gpkg", "Puma concolor", (rk_point){22.5, 2.5}));
    assert_false(range_contains("ranges.gpkg", "Puma concolor", (rk_point){21.5, 2.5}));
    assert_false(range_contains("ranges.gpkg", "Puma concolor", (rk_point){23.5, 1.5}));
    assert_near(read_range_area_km2("ranges.gpkg", "Puma concolor") /
                    (7 * RK_KM_PER_DEGREE * RK_KM_PER_DEGREE),
                1, 0.02);
}

TEST(predict_prior_and_evaluate_accept_score_rasters) {
    write_raster("Puma_concolor.tif", SCORES);
    write_text("in.csv",
               "photo,lon,lat,species,probability\na,20.5,1.5,Puma concolor,1\nb,23.5,1.5,Puma concolor,1\n");
    assert_string_equal(run_ok("rangekit predict Puma_concolor.tif --points in.csv").out,
                        "photo,Puma concolor\na,400\nb,NA\n");
    run_ok("rangekit prior Puma_concolor.tif in.csv -o out.csv");
    assert_near(read_table_number("out.csv", "a", "prior"), 0.41, 1e-6);
    assert_near(read_table_number("out.csv", "b", "prior"), 0.01, 1e-6);
    /* The truth is the bottom row, and the range is the bottom two. */
    write_polygons("truth.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((20 0,23 0,23 1,20 1,20 0))|Puma concolor"}, 1);
    write_text("thresholds.csv", "species,threshold\nPuma concolor,400\n");
    run_ok("rangekit evaluate Puma_concolor.tif --thresholds thresholds.csv --truth truth.gpkg -o f1.csv");
    assert_near(read_table_number("f1.csv", "Puma concolor", "f1"), 2.0 / 3, 0.02);
}

static double run_threshold(const char *options) {
    run_ok("rangekit threshold Puma_concolor.tif records.csv %s -o thresholds.csv --force", options);
    return read_table_number("thresholds.csv", "Puma concolor", "threshold");
}

TEST(rules_use_raster_pixels_as_absences_and_raster_scale_for_grid_search) {
    write_raster("Puma_concolor.tif", SCORES);
    ADD_RECORDS("records.csv", "Puma concolor", {21.5, 2.5}, {20.5, 0.5}, {21.5, 0.5}, {22.5, 0.5});
    ADD_RECORDS("records.csv", "Lynx lynx", {20.5, 2.5}, {20.6, 2.5});
    /* Against all five other cells, F1 is 6/7 at 700 and 2/3 at 200. Against Lynx's cell of 100, it is 1 at
     * 200. */
    assert_near(run_threshold("--rule random"), 700, 0);
    assert_near(run_threshold("--rule target"), 200, 0);
    write_polygons("truth.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((20 0,23 0,23 1,20 1,20 0))|Puma concolor"}, 1);
    assert_near(run_threshold("--rule oracle --truth truth.gpkg"), 700, 0);
    /* The first of 20 values from 0 to 1000 that lies above 600. */
    assert_near(run_threshold("--rule single-best --truth truth.gpkg"), 12000.0 / 19, 1e-3);
}

TEST(species_are_named_by_file_band_or_pattern) {
    assert_int_equal(mkdir("maxent", 0777), 0);
    test_raster grid = SCORES, stack = {.width = 2, .height = 2, .band_count = 3};
    grid.driver = "AAIGrid";
    write_raster("maxent/Puma_concolor.asc", grid);
    write_raster("maxent/Puma_concolor_clamping.asc", grid);
    write_raster("maxent/nsw36.tif", SCORES);
    write_text("maxent/Puma_concolor.lambdas", "");
    assert_contains(run_ok("rangekit info maxent").out, "Rasters (2): Puma concolor, nsw36\n");
    stack.band_names = (const char *[]){"Gulo.gulo_EMmean", "Gulo.gulo_EMcv", "Lynx.rufus_EMmean"};
    write_raster("proj_current.tif", stack);
    assert_contains(run_ok("rangekit info proj_current.tif --raster-names '*_EMmean'").out,
                    "Rasters (2): Gulo gulo, Lynx rufus\n");
    stack.band_count = 1;
    stack.band_names = (const char *[]){"Gulo gulo"};
    write_raster("scores.tif", stack);
    assert_contains(run_ok("rangekit info scores.tif").out, "Rasters (1): Gulo gulo\n");
    assert_contains(run_ok("rangekit info scores.tif --raster-names 'Lynx lynx'").out,
                    "Rasters (1): Lynx lynx\n");
    run_ok("mv scores.tif maxent/Gulo_gulo.tif && cp maxent/nsw36.tif maxent/gulo_gulo.tif");
    assert_exit(run("rangekit info maxent"), 1, "hold different scores for Gulo gulo");
}

/* Logits that are negative except in the center pixel. */
static double compute_patch_logit(int, int column, int row) {
    return column == 10 && row == 10 ? 2 : -3;
}

TEST(detail_loss_is_noted_and_avoided_at_finer_resolution) {
    /* The center pixel is 3 km wide, and lies on the central meridian of UTM zone 33 at 50 N. */
    write_raster("Puma_concolor.tif", (test_raster){.width = 21,
                                                    .height = 21,
                                                    .left = 468500,
                                                    .top = 5570131,
                                                    .cell_width = 3000,
                                                    .cell_height = 3000,
                                                    .crs = "EPSG:32633",
                                                    .compute_value = compute_patch_logit});
    ADD_RECORDS("records.csv", "Puma concolor", {15, 50}, {15.1, 50});
    run_ok("rangekit threshold Puma_concolor.tif records.csv --percentile 50 -o thresholds.csv");
    assert_near(read_table_number("thresholds.csv", "Puma concolor", "threshold"), -0.5, 0);
    run_result result =
        run_ok("rangekit ranges Puma_concolor.tif --thresholds thresholds.csv -o coarse.gpkg");
    assert_contains(result.err, "--resolution 7 keeps more detail");
    assert_contains(result.err, "km2 for 9.0)");
    run_ok("rangekit ranges Puma_concolor.tif --thresholds thresholds.csv --resolution 8 -o fine.gpkg");
    assert_true(range_contains("fine.gpkg", "Puma concolor", (rk_point){15, 50}));
    assert_near(read_range_area_km2("fine.gpkg", "Puma concolor"), 9, 2);
}

TEST(raster_count_may_exceed_open_file_limit) {
    constexpr int FILE_COUNT = 40;
    assert_int_equal(mkdir("many", 0777), 0);
    for (int i = 0; i < FILE_COUNT; i++) {
        char path[32];
        snprintf(path, sizeof path, "many/sp%d.tif", i);
        write_raster(path, (test_raster){.width = 1, .height = 1, .left = i, .cells = &(double){i / 64.0}});
    }
    write_box("area.geojson", (rk_box){10.2, -0.6, 39.8, -0.4});
    run_ok("ulimit -n 32 && rangekit checklist many --area area.geojson --threads 3 -o list.csv");
    assert_string_equal(run_ok("sed -n '2p;$p' list.csv").out, "sp39,0.609375\nsp10,0.15625\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(presences_count_once_per_pixel_and_thresholds_keep_raster_units),
        SCRATCH_TEST(predict_prior_and_evaluate_accept_score_rasters),
        SCRATCH_TEST(rules_use_raster_pixels_as_absences_and_raster_scale_for_grid_search),
        SCRATCH_TEST(species_are_named_by_file_band_or_pattern),
        SCRATCH_TEST(detail_loss_is_noted_and_avoided_at_finer_resolution),
        SCRATCH_TEST(raster_count_may_exceed_open_file_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
