/* Tests --outline and the habitat layer through the commands. */
#include "support/command_fixtures.h"

#include "io/vector/geometry.h"

#include <ogr_api.h>

/* Returns the field area_km2 of the first feature in a layer of `path`, or NaN if there is no such layer. */
static double read_layer_area_km2(const char *path, const char *layer_name) {
    RK_AUTO_HANDLE(GDALDatasetH) dataset = open_dataset(path, GDAL_OF_VECTOR);
    OGRLayerH layer = GDALDatasetGetLayerByName(dataset, layer_name);
    if (!layer)
        return NAN;
    RK_AUTO_HANDLE(OGRFeatureH) feature = OGR_L_GetNextFeature(layer);
    return OGR_F_GetFieldAsDouble(feature, OGR_F_GetFieldIndex(feature, "area_km2"));
}

TEST(default_model_is_smooth_and_has_a_habitat_layer) {
    add_random_records("records.csv", "Alpha a", (rk_box){20, 0, 22, 2}, 60);
    run_ok("rangekit map records.csv -o out && rangekit ranges out -o saved.gpkg && "
           "rangekit ranges out --outline smooth -o smooth.gpkg && rangekit ranges out -o smooth.geojson && "
           "rangekit ranges out --outline cells -o cells.gpkg");
    assert_true(are_files_equal("saved.gpkg", "smooth.gpkg") && !are_files_equal("saved.gpkg", "cells.gpkg"));
    double area_km2 = read_table_number("out/species.csv", "Alpha a", "area_km2"),
           habitat_km2 = read_layer_area_km2("out/ranges.gpkg", "habitat");
    assert_near(read_range_area_km2("out/ranges.gpkg", "Alpha a") / area_km2, 1, 1e-4);
    assert_near(read_range_area_km2("smooth.geojson", "Alpha a") / area_km2, 1, 1e-4);
    assert_near(read_range_area_km2("cells.gpkg", "Alpha a") / area_km2, 1, 0.01);
    assert_near(read_table_number("out/species.csv", "Alpha a", "habitat_area_km2"), habitat_km2, 1);
    assert_true(habitat_km2 > 0 && habitat_km2 <= read_layer_area_km2("out/ranges.gpkg", "ranges"));
}

TEST(other_models_have_cell_outlines_and_no_habitat_layer) {
    add_random_records("records.csv", "Alpha a", (rk_box){20, 0, 22, 2}, 60);
    run_ok(
        "rangekit map records.csv --model buffer --no-report -o out && rangekit ranges out -o saved.gpkg && "
        "rangekit ranges out --outline cells -o cells.gpkg && rangekit ranges out --outline smooth -o "
        "smooth.gpkg");
    assert_true(are_files_equal("saved.gpkg", "cells.gpkg") && !are_files_equal("saved.gpkg", "smooth.gpkg"));
    assert_true(isnan(read_layer_area_km2("smooth.gpkg", "habitat")));
}

/* The region's two polygons adjoin, and together are a square of 111.32 by 110.57 km. */
TEST(region_is_dissolved_before_it_clips) {
    add_random_records("records.csv", "Alpha a", (rk_box){20, -1, 23, 2}, 200);
    write_polygons("region.gpkg", "region", "EPSG:4326", "name",
                   (const char *[]){"POLYGON ((21 0,22 0,22 1,21 0))|a", "POLYGON ((21 0,22 1,21 1,21 0))|b"},
                   2);
    run_ok("rangekit map records.csv --no-report --region region.gpkg --mask region.gpkg -o out");
    assert_near(read_range_area_km2("out/ranges.gpkg", "Alpha a"), 111.32 * 110.57, 2);
    assert_near(read_table_number("out/species.csv", "Alpha a", "polygons"), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(default_model_is_smooth_and_has_a_habitat_layer),
        SCRATCH_TEST(other_models_have_cell_outlines_and_no_habitat_layer),
        SCRATCH_TEST(region_is_dissolved_before_it_clips),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
