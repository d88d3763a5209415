/* Backward compatibility of map directories. Version 0.1.0 wrote release-0.1.0/map from the synthetic inputs
 * beside it, with `map records.csv --layers rain.asc --no-report`. It has no habitat layer, and none of
 * the columns habitat_area_km2, expected_f1 and outline. Never regenerate it. */
#include "support/command_fixtures.h"

#define LAYERS " --layers rain.asc"

/* A point among the records of "Alpha a". */
static const rk_point ALPHA_POINT = {11.5, 47.8};

static void copy_fixture(void) {
    run_ok("cp -R '%s/commands/release-0.1.0/.' .", TESTS_DIRECTORY);
}

TEST(commands_read_the_ranges_of_an_earlier_map) {
    copy_fixture();
    assert_contains(run_ok("rangekit info map").out, "Alpha a, Beta b");
    assert_contains(run_ok("rangekit evaluate map --truth map/ranges.gpkg -o scores.csv").out,
                    "mean F1 100.0");
    assert_near(read_table_number("scores.csv", "Alpha a", "range_km2"),
                read_table_number("map/species.csv", "Alpha a", "area_km2"), 0.1);
    assert_exit(run("rangekit evaluate map --truth map/ranges.gpkg --range-layer habitat"), 1,
                "has no layer 'habitat'; name one of its layers: ranges, core, possible");
    run_ok("rangekit richness map -o richness.tif");
    assert_true(read_raster_value("richness.tif", 0, ALPHA_POINT) >= 1);
    assert_contains(run_ok("rangekit plot map --format svg -o figures").err, "Plotted 2 species");
}

TEST(commands_read_the_model_and_thresholds_of_an_earlier_map) {
    copy_fixture();
    write_text("points.csv", "site,longitude,latitude\nmiddle,11.5,47.8\n");
    write_text("photos.csv", "photo,longitude,latitude,species,probability\np,11.5,47.8,Alpha a,0.4\n");
    run_ok("rangekit ranges map -o ranges.gpkg" LAYERS);
    assert_true(range_contains("ranges.gpkg", "Alpha a", ALPHA_POINT));
    assert_null(strstr(run_ok("rangekit info ranges.gpkg").out, "habitat"));
    run_ok("rangekit predict map --points points.csv -o scores.csv" LAYERS);
    assert_true(read_table_number("scores.csv", "middle", "Alpha a") > 0.5);
    run_ok("rangekit threshold map records.csv -o thresholds.csv" LAYERS);
    assert_near(read_table_number("thresholds.csv", "Alpha a", "threshold"),
                read_table_number("map/species.csv", "Alpha a", "threshold"), 1e-4);
    assert_contains(run_ok("rangekit checklist map --at 11.5,47.8" LAYERS).out, "Alpha a");
    assert_contains(run_ok("rangekit prior map photos.csv -o reranked.csv" LAYERS).err, "Re-ranked 1");
    run_ok("rangekit richness map/model.safetensors --thresholds map/species.csv -o richness.csv" LAYERS);
    run_ok("rangekit evaluate map/model.safetensors --thresholds map/species.csv --truth "
           "map/ranges.gpkg" LAYERS);
    run_ok(
        "rangekit compare records.csv --fitted map --rules lpt --truth map/ranges.gpkg -o comparison" LAYERS);
    run_ok("rangekit explain map records.csv -o explanation" LAYERS);
    run_ok("rangekit project map records.csv --onto rain.asc -o projection" LAYERS);
}

TEST(map_replaces_an_earlier_map) {
    copy_fixture();
    run_ok("rangekit map records.csv --no-report -o map --force");
    assert_false(isnan(read_table_number("map/species.csv", "Alpha a", "expected_f1")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(commands_read_the_ranges_of_an_earlier_map),
        SCRATCH_TEST(commands_read_the_model_and_thresholds_of_an_earlier_map),
        SCRATCH_TEST(map_replaces_an_earlier_map),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
