/* Realm inference from sites, hints and other species, and the masks of inland waters. */
#include "support/command_fixtures.h"

#include "base/random.h"
#include "models/realms/zones.h"

#include <stdio.h>

static const char RECORDS_PATH[] = "records.csv", TABLE_PATH[] = "maps/species.csv",
                  RANGES_PATH[] = "maps/ranges.gpkg";

static const rk_box NAMIB_INTERIOR = {16, -25, 19, -20}, SOUTH_ATLANTIC = {5, -25, 11, -20},
                    NAMIB_COAST = {11, -25, 18, -20}, OPEN_LAKE_VICTORIA = {32.5, -1.7, 33.6, -0.4},
                    SAINT_HELENA = {-5.8, -16.05, -5.6, -15.85};
/* Aswan, Kom Ombo, Edfu, Esna, Luxor, Qena, Sohag, Asyut, Minya and Beni Suef. */
static const rk_point NILE_TOWNS[] = {{32.89, 24.09}, {32.92, 24.45}, {32.88, 24.98}, {32.56, 25.29},
                                      {32.64, 25.70}, {32.71, 26.15}, {31.70, 26.56}, {31.19, 27.19},
                                      {30.76, 28.10}, {31.11, 29.06}};

/* Fits a model with `options`, and returns the name of the realm of its first species. */
static const char *infer_realm(const char *path, const char *options) {
    run_ok("rangekit fit %s --model buffer --trust-coordinates -o model --force %s", path, options);
    RK_AUTO(rk_model) model = load_model("model");
    return rk_realm_get_name(rk_footprints_get(&model.footprints, 0).realm);
}

/* Returns the realm of a species at `points`, whose rows have the further `columns` with `values`. */
static const char *infer_realm_with_hints(const rk_point *points, size_t count, const char *columns,
                                          const char *values) {
    RK_AUTO(rk_string_buffer) table = {};
    assert_ok(rk_string_buffer_printf(ctx, &table, "species,longitude,latitude,%s\n", columns));
    for (size_t i = 0; i < count; i++)
        assert_ok(rk_string_buffer_printf(ctx, &table, "Alpha a,%f,%f,%s\n", points[i].longitude,
                                          points[i].latitude, values));
    write_text("hints.csv", table.chars);
    return infer_realm("hints.csv", "");
}

static rk_point *sample_box(rk_box box, size_t count) {
    rk_point *points = allocate_test_memory(count, sizeof *points);
    rk_sample_points_in_box(&(rk_random){1}, box, count, points);
    return points;
}

TEST(sites_decide_the_realm_despite_a_tenth_of_wrong_records) {
    const struct {
        const char *expected;
        rk_box box, error_box;
    } cases[] = {{"land", NAMIB_INTERIOR, SOUTH_ATLANTIC},
                 {"sea", SOUTH_ATLANTIC, NAMIB_INTERIOR},
                 {"lake", OPEN_LAKE_VICTORIA, NAMIB_INTERIOR},
                 {"none", NAMIB_COAST, NAMIB_INTERIOR}};
    for (size_t i = 0; i < countof(cases); i++) {
        const char *path = cases[i].expected;
        add_random_records(path, "Alpha a", cases[i].box, 54);
        assert_string_equal(infer_realm(path, ""), cases[i].expected);
        add_random_records(path, "Alpha a", cases[i].error_box, 6);
        assert_string_equal(infer_realm(path, ""), cases[i].expected);
    }
}

TEST(repeated_records_at_one_site_count_once) {
    add_random_records(RECORDS_PATH, "Alpha a", SOUTH_ATLANTIC, 20);
    for (size_t i = 0; i < 100; i++)
        ADD_RECORDS(RECORDS_PATH, "Alpha a", {17.08, -22.57});
    assert_string_equal(infer_realm(RECORDS_PATH, ""), "sea");
}

/* Most of these points are at sea, as are the obscured records of an endemic. */
TEST(hints_distinguish_an_island_endemic_from_a_reef_fish) {
    static const char *const CASES[][3] = {
        {"note", "", "land"},
        {"depth", "", "land"},
        {"depth", "0.0", "land"},
        {"aphiaID", "NA", "land"},
        {"marine", "FALSE", "land"},
        {"class,order", "Aves,Charadriiformes", "land"},
        {"depth", "12", "sea"},
        {"class", "Actinopterygii", "sea"},
        {"aphiaID,class", "126436,Actinopteri", "sea"},
        {"dwc:class", "ELASMOBRANCHII", "sea"},
        {"habitat", "Marine", "sea"},
        {"class,family", "Mammalia,Delphinidae", "sea"},
        {"class,family", "Mammalia,Otariidae", "none"},
        {"marine,terrestrial", "TRUE,TRUE", "none"},
    };
    const rk_point *points = sample_box(SAINT_HELENA, 40);
    for (size_t i = 0; i < countof(CASES); i++)
        require(!strcmp(infer_realm_with_hints(points, 40, CASES[i][0], CASES[i][1]), CASES[i][2]),
                "%s = %s: expected %s", CASES[i][0], CASES[i][1], CASES[i][2]);
}

TEST(only_a_fish_of_large_rivers_is_limited_to_them) {
    assert_string_equal(infer_realm_with_hints(NILE_TOWNS, countof(NILE_TOWNS), "class", "Actinopterygii"),
                        "freshwater");
    assert_string_equal(infer_realm_with_hints(NILE_TOWNS, countof(NILE_TOWNS), "class", "Aves"), "land");
    rk_point *points = sample_box(NAMIB_INTERIOR, 2 * countof(NILE_TOWNS));
    assert_string_equal(infer_realm_with_hints(points, 20, "order,depth", "Cypriniformes,2"), "land");
    memcpy(points, NILE_TOWNS, sizeof NILE_TOWNS);
    assert_string_equal(infer_realm_with_hints(points, 20, "order,depth", "Cypriniformes,2"), "land");
}

TEST(other_species_decide_an_ambiguous_realm_even_if_unselected) {
    const struct {
        const char *expected;
        rk_box box;
    } cases[] = {{"land", NAMIB_INTERIOR}, {"sea", SOUTH_ATLANTIC}};
    for (size_t i = 0; i < countof(cases); i++) {
        const char *path = cases[i].expected;
        /* 10 km off the Namibian coast. */
        ADD_RECORDS(path, "Alpha a", {14.36, -23.7});
        for (int peer = 0; peer < 40; peer++) {
            char name[16];
            snprintf(name, sizeof name, "Peer %c%c", 'a' + peer / 26, 'a' + peer % 26);
            add_random_records(path, name, cases[i].box, 5);
        }
        assert_string_equal(infer_realm(path, ""), cases[i].expected);
        assert_string_equal(infer_realm(path, "--species 'Alpha a'"), cases[i].expected);
    }
}

TEST(lake_species_is_mapped_to_the_lake_and_counted) {
    add_random_records(RECORDS_PATH, "Lake a", OPEN_LAKE_VICTORIA, 40);
    add_random_records(RECORDS_PATH, "Land a", NAMIB_INTERIOR, 40);
    run_result result = run_ok("rangekit map records.csv --model buffer --buffer-km 150 -o maps --no-report");
    assert_contains(result.err, "Species by realm: land 1, lake 1.");
    assert_string_equal(read_table_text(TABLE_PATH, "Lake a", "mask"), "lake");
    /* Lake Victoria has 68,000 km2, and cells on its shore add to that. */
    assert_near(read_range_area_km2(RANGES_PATH, "Lake a"), 76000, 14000);
    assert_true(range_contains(RANGES_PATH, "Lake a", (rk_point){33, -1.2}));
    assert_false(range_contains(RANGES_PATH, "Lake a", (rk_point){34.6, -1.3}));
}

TEST(river_narrower_than_a_cell_is_connected_and_the_mask_is_inherited) {
    ADD_RECORDS(RECORDS_PATH, "Alpha a", NILE_TOWNS[4]);
    run_result result = run_ok("rangekit map records.csv --model buffer --buffer-km 200 --mask freshwater "
                               "--resolution 4 -o maps --no-report");
    assert_null(strstr(result.err, "by realm"));
    assert_string_equal(read_table_text(TABLE_PATH, "Alpha a", "mask"), "freshwater");
    assert_near(read_table_number(TABLE_PATH, "Alpha a", "polygons"), 1, 0);
    for (size_t town = 1; town < 7; town++)
        assert_true(range_contains(RANGES_PATH, "Alpha a", NILE_TOWNS[town]));
    assert_false(range_contains(RANGES_PATH, "Alpha a", (rk_point){31.4, 25}));
    assert_contains(run_ok("rangekit ranges maps -o again.gpkg").err, "Using --mask freshwater");
    assert_near(read_range_area_km2("again.gpkg", "Alpha a"), read_range_area_km2(RANGES_PATH, "Alpha a"), 0);
}

TEST(zone_counts_ignore_order_and_duplicates) {
    constexpr size_t POINT_COUNT = 500;
    rk_zone_map map;
    assert_ok(rk_zone_map_open(ctx, &map));
    rk_random random = rk_random_stream(1, "zones", "test");
    /* The box crosses the coast, and has more sites than are sampled and several points at each. */
    const rk_point *points = sample_box((rk_box){14.2, -24, 14.8, -23.4}, POINT_COUNT);
    rk_zone_counts expected = rk_count_sites_by_zone(&map, points, POINT_COUNT);
    for (int trial = 0; trial < 10; trial++) {
        uint32_t indexes[2 * POINT_COUNT];
        rk_point shuffled[countof(indexes)];
        for (size_t i = 0; i < countof(indexes); i++)
            indexes[i] = i < POINT_COUNT ? i : rk_random_below(&random, POINT_COUNT);
        rk_random_shuffle(&random, indexes, countof(indexes));
        for (size_t i = 0; i < countof(indexes); i++)
            shuffled[i] = points[indexes[i]];
        rk_zone_counts actual = rk_count_sites_by_zone(&map, shuffled, countof(shuffled));
        assert_memory_equal(&actual, &expected, sizeof actual);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(sites_decide_the_realm_despite_a_tenth_of_wrong_records),
        SCRATCH_TEST(repeated_records_at_one_site_count_once),
        SCRATCH_TEST(hints_distinguish_an_island_endemic_from_a_reef_fish),
        SCRATCH_TEST(only_a_fish_of_large_rivers_is_limited_to_them),
        SCRATCH_TEST(other_species_decide_an_ambiguous_realm_even_if_unselected),
        SCRATCH_TEST(lake_species_is_mapped_to_the_lake_and_counted),
        SCRATCH_TEST(river_narrower_than_a_cell_is_connected_and_the_mask_is_inherited),
        SCRATCH_TEST(zone_counts_ignore_order_and_duplicates),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
