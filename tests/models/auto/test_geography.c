/* Tests that the default model's maps follow barriers, mountains and depth, without layers. */
#include "support/command_fixtures.h"
#include "support/support.h"

#include "base/random.h"
#include "geodata/environment.h"

#include <ogr_api.h>

static const char RECORDS_PATH[] = "records.csv", RANGES_PATH[] = "out/ranges.gpkg",
                  TABLE_PATH[] = "out/species.csv";

/* Adds `count` random records in `box` between two elevations, which are negative at sea. */
static void add_records_by_elevation(rk_box box, double min_elevation_m, double max_elevation_m,
                                     size_t count) {
    rk_environment_rows *environment = allocate_test_memory(1, sizeof *environment);
    rk_random random = {count};
    while (count) {
        rk_point point = {rk_random_between(&random, box.west, box.east),
                          rk_random_between(&random, box.south, box.north)};
        rk_sample_environment(&point, 1, max_elevation_m < 0, environment);
        double height = environment->terrain[RK_TERRAIN_HEIGHT][0], elevation_m = height * fabs(height);
        if (elevation_m >= min_elevation_m && elevation_m <= max_elevation_m) {
            add_records(RECORDS_PATH, "Alpha a", &point, 1);
            count--;
        }
    }
}

/* Returns the only geometry of a layer of RANGES_PATH. The caller destroys it. */
static OGRGeometryH read_layer_geometry(const char *layer_name) {
    GDALDatasetH file = open_dataset(RANGES_PATH, GDAL_OF_VECTOR);
    OGRLayerH layer = GDALDatasetGetLayerByName(file, layer_name);
    require(layer, "%s has no layer %s", RANGES_PATH, layer_name);
    OGRFeatureH feature = OGR_L_GetNextFeature(layer);
    require(feature, "the layer %s is empty", layer_name);
    OGRGeometryH geometry = OGR_F_StealGeometry(feature);
    OGR_F_Destroy(feature);
    GDALClose(file);
    return geometry;
}

/* Returns the index of the polygon of `multipolygon` that contains `point`, or -1. */
static int find_polygon(OGRGeometryH multipolygon, rk_point point) {
    OGRGeometryH ogr_point = OGR_G_CreateGeometry(wkbPoint);
    int index = OGR_G_GetGeometryCount(multipolygon) - 1;
    OGR_G_SetPoint_2D(ogr_point, 0, point.longitude, point.latitude);
    while (index >= 0 && !OGR_G_Intersects(OGR_G_GetGeometryRef(multipolygon, index), ogr_point))
        index--;
    OGR_G_DestroyGeometry(ogr_point);
    return index;
}

TEST(pacific_species_scores_zero_in_the_caribbean) {
    const rk_point caribbean_points[] = {{-81, 9.4}, {-79.8, 10}, {-82.5, 10.5}, {-77.5, 9.5}};
    add_records_by_elevation((rk_box){-86, 4, -78, 8.5}, -6000, -20, 120);
    run_ok("rangekit map records.csv -o out --no-report");
    RK_AUTO(rk_model) model = load_model("out/model.safetensors");
    assert_true(range_contains(RANGES_PATH, "Alpha a", (rk_point){-82, 6.5}));
    for (size_t i = 0; i < countof(caribbean_points); i++) {
        assert_near(score_point(&model, "Alpha a", caribbean_points[i]), 0, 0);
        assert_false(range_contains(RANGES_PATH, "Alpha a", caribbean_points[i]));
    }
}

TEST(shelf_species_is_not_mapped_in_the_deep_sea) {
    add_records_by_elevation((rk_box){-10, 43.5, -1, 50}, -180, -20, 150);
    run_ok("rangekit map records.csv -o out --no-report");
    assert_true(range_contains(RANGES_PATH, "Alpha a", (rk_point){-3, 46.8}));
    /* The Biscay abyssal plain is within the records' convex hull. */
    assert_false(range_contains(RANGES_PATH, "Alpha a", (rk_point){-7, 45.5}));
}

TEST(habitat_is_inside_the_range_and_separates_mountain_populations) {
    /* The Magdalena valley, at 350 m, lies between Colombia's Central and Eastern Cordilleras. */
    const rk_point central = {-75.45, 4.6}, valley = {-74.85, 4.4}, eastern = {-74.1, 4.6};
    add_records_by_elevation((rk_box){-76, 3.6, -73, 6}, 2300, 4000, 150);
    run_ok("rangekit map records.csv -o out --no-report");
    OGRGeometryH range = read_layer_geometry("ranges"), habitat = read_layer_geometry("habitat");
    OGRGeometryH excess = OGR_G_Difference(habitat, range);
    double excess_fraction = OGR_G_Area(excess) / OGR_G_Area(habitat);
    int central_index = find_polygon(habitat, central), valley_index = find_polygon(habitat, valley),
        eastern_index = find_polygon(habitat, eastern);
    OGR_G_DestroyGeometry(excess);
    OGR_G_DestroyGeometry(habitat);
    OGR_G_DestroyGeometry(range);

    assert_near(excess_fraction, 0, 1e-6);
    assert_true(central_index >= 0 && eastern_index >= 0);
    assert_int_not_equal(central_index, eastern_index);
    assert_int_equal(valley_index, -1);
    assert_true(read_table_number(TABLE_PATH, "Alpha a", "habitat_area_km2") <
                0.95 * read_table_number(TABLE_PATH, "Alpha a", "area_km2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(pacific_species_scores_zero_in_the_caribbean),
        SCRATCH_TEST(shelf_species_is_not_mapped_in_the_deep_sea),
        SCRATCH_TEST(habitat_is_inside_the_range_and_separates_mountain_populations),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
