/* Tests smooth outlines and the removal of remote patches, on discs of cells over the real coastline. */
#include "support/gis_fixtures.h"

#include "geodata/land.h"
#include "io/vector/geometry.h"
#include "models/model.h"
#include "ranges/outliner.h"
#include "ranges/patches.h"

#include <stdcountof.h>

typedef struct {
    rk_range range;
    rk_mask mask;
    rk_outline_limits limits;
    rk_cell_list records;
    rk_shape shapes[RK_RANGE_SET_COUNT];
} fixture;

static void fixture_free(fixture *test) {
    rk_range_free(&test->range);
    rk_shape_free(&test->limits.allowed_area);
    rk_shape_free(&test->limits.study_area);
    rk_cell_list_free(&test->records);
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        rk_shape_free(&test->shapes[set]);
}

static fixture create_fixture(rk_realm realm, int resolution) {
    fixture test = {.mask.realm = realm};
    assert_ok(rk_get_land_region(ctx, &test.mask.land));
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        test.range.sets[set].resolution = resolution;
    return test;
}

static bool intersects_disc(const void *user, rk_cap cap) {
    const rk_cap *disc = user;
    return rk_get_chord_km(cap.center, disc->center) < cap.radius_km + disc->radius_km;
}

/* Adds to `set` each cell that the mask allows near `center`, with probability `density`. */
static void add_disc(fixture *test, size_t set, rk_point center, double radius_km, double density) {
    rk_cell_set *cells = &test->range.sets[set];
    rk_random random = {set + 1};
    RK_AUTO(rk_cell_list) list = {};
    assert_ok(rk_select_cells(ctx, cells->resolution, intersects_disc,
                              &(rk_cap){rk_vector_from_point(center), radius_km}, &list));
    for (size_t i = 0; i < list.count; i++)
        if (rk_random_uniform(&random) < density &&
            rk_mask_evaluate_point(&test->mask, rk_cell_get_center(list.cells[i], cells->resolution),
                                   cells->resolution) &
                test->mask.realm)
            assert_ok(rk_cell_set_insert(ctx, cells, list.cells[i]));
}

/* Adds a record, whose cell is in the range whatever the mask. */
static void add_record(fixture *test, rk_point point) {
    rk_cell_set *range = &test->range.levels[RK_LEVEL_RANGE];
    rk_cell cell = rk_cell_from_point(point, RK_FOOTPRINT_RESOLUTION);
    assert_ok(rk_cell_list_add(ctx, &test->records, cell));
    rk_cells_sort(test->records.cells, test->records.count);
    assert_ok(rk_cell_set_insert(
        ctx, range,
        rk_cell_from_point(rk_cell_get_center(cell, RK_FOOTPRINT_RESOLUTION), range->resolution)));
}

static rk_footprint get_footprint(const fixture *test) {
    return (rk_footprint){.cells = test->records.cells,
                          .cell_count = test->records.count,
                          .resolution = RK_FOOTPRINT_RESOLUTION};
}

static void outline_fixture(fixture *test) {
    RK_AUTO_PTR(rk_outliner) outliner = nullptr;
    assert_ok(rk_outliner_new(ctx, &(rk_model){.species.count = 1}, &test->mask, &test->limits, &outliner));
    assert_ok(
        rk_outline_range(ctx, outliner, get_footprint(test), &test->range, RK_RANGE_SET_COUNT, test->shapes));
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        assert_true(is_valid_in_geos(&test->shapes[set]));
}

static bool contains_point(const rk_shape *shape, rk_point point) {
    bool is_inside = false;
    for (size_t r = 0; r < shape->ring_count; r++)
        is_inside ^= rk_shape_ring_contains(shape, r, point);
    return is_inside;
}

static void assert_nested(const rk_shape *inner, const rk_shape *outer) {
    RK_AUTO_HANDLE(OGRGeometryH) a = rk_geometry_from_shape(inner);
    RK_AUTO_HANDLE(OGRGeometryH) b = rk_geometry_from_shape(outer);
    RK_AUTO_HANDLE(OGRGeometryH) difference = OGR_G_Difference(a, b);
    assert_true(inner->ring_count > 0);
    assert_near(OGR_G_Area(difference), 0, 1e-9);
}

TEST(ragged_levels_are_valid_and_nested_at_coasts_poles_and_antimeridian) {
    static const struct {
        rk_realm realm;
        rk_point center;
    } CASES[] = {{RK_REALM_LAND, {24, 37}}, {RK_REALM_SEA, {180, -17}}, {RK_REALM_LAND, {180, 67}},
                 {RK_REALM_LAND, {0, -90}}, {RK_REALM_SEA, {0, 90}},    {RK_REALM_ANY, {180, 88}}};
    for (size_t i = 0; i < countof(CASES); i++) {
        RK_AUTO(fixture) test = create_fixture(CASES[i].realm, 5);
        add_disc(&test, RK_LEVEL_POSSIBLE, CASES[i].center, 310, 0.9);
        add_disc(&test, RK_LEVEL_RANGE, CASES[i].center, 300, 0.8);
        add_disc(&test, RK_LEVEL_CORE, CASES[i].center, 290, 0.5);
        add_disc(&test, RK_RANGE_SET_HABITAT, CASES[i].center, 300, 1);
        outline_fixture(&test);
        assert_nested(&test.shapes[RK_LEVEL_CORE], &test.shapes[RK_LEVEL_RANGE]);
        assert_nested(&test.shapes[RK_RANGE_SET_HABITAT], &test.shapes[RK_LEVEL_RANGE]);
        assert_nested(&test.shapes[RK_LEVEL_RANGE], &test.shapes[RK_LEVEL_POSSIBLE]);
    }
}

/* Mauritius has 1,865 km², and no other land within 150 km. */
TEST(island_range_is_the_island_and_ignores_a_displaced_record) {
    RK_AUTO(fixture) test = create_fixture(RK_REALM_LAND, 5);
    add_disc(&test, RK_LEVEL_RANGE, (rk_point){57.57, -20.25}, 60, 1);
    add_record(&test, (rk_point){57.2, -20.3});
    outline_fixture(&test);
    assert_int_equal(test.shapes[RK_LEVEL_RANGE].ring_count, 1);
    assert_near(rk_shape_compute_area_km2(&test.shapes[RK_LEVEL_RANGE]), 1865, 200);
    assert_false(contains_point(&test.shapes[RK_LEVEL_RANGE], (rk_point){57.2, -20.3}));
}

TEST(recorded_cell_stands_for_an_island_that_the_coastline_lacks) {
    rk_point islet = rk_cell_get_center(rk_cell_from_point((rk_point){59, -22}, 6), 6);
    for (int resolution = 5; resolution <= 7; resolution++) {
        RK_AUTO(fixture) test = create_fixture(RK_REALM_LAND, resolution);
        add_record(&test, islet);
        add_disc(&test, RK_LEVEL_POSSIBLE, (rk_point){57.57, -20.25}, 60, 1);
        outline_fixture(&test);
        assert_true(contains_point(&test.shapes[RK_LEVEL_RANGE], islet));
        assert_near(rk_shape_compute_area_km2(&test.shapes[RK_LEVEL_RANGE]), 36, 8);
        assert_nested(&test.shapes[RK_LEVEL_RANGE], &test.shapes[RK_LEVEL_POSSIBLE]);
    }
}

/* The limits overlap in a square of 1 degree at the equator, which is 111.32 by 110.57 km. */
TEST(outline_is_clipped_to_the_mask_and_the_region) {
    RK_AUTO(fixture) test = create_fixture(RK_REALM_ANY, 5);
    add_box(&test.limits.allowed_area, (rk_box){20, 0, 22, 1}, false);
    add_box(&test.limits.study_area, (rk_box){21, 0, 23, 1}, false);
    add_disc(&test, RK_LEVEL_RANGE, (rk_point){21.5, 0.5}, 200, 1);
    outline_fixture(&test);
    assert_near(rk_shape_compute_area_km2(&test.shapes[RK_LEVEL_RANGE]), 111.32 * 110.57, 2);
}

static bool range_contains_cell(const fixture *test, size_t set, rk_point point) {
    return rk_cell_set_contains(&test->range.sets[set],
                                rk_cell_from_point(point, test->range.sets[set].resolution));
}

TEST(patches_stay_only_near_a_recorded_patch) {
    /* The gaps to the recorded disc are about 60 and 270 km. */
    rk_point recorded = {20, 0}, adjacent = {22.9, 0}, remote = {15.2, 0};
    for (int resolution = 5; resolution <= 7; resolution++) {
        RK_AUTO(fixture) test = create_fixture(RK_REALM_ANY, resolution);
        add_record(&test, recorded);
        for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++) {
            add_disc(&test, set, recorded, 220, 1);
            add_disc(&test, set, adjacent, 25, 1);
            add_disc(&test, set, remote, 25, 1);
        }
        assert_ok(rk_range_remove_remote_patches(ctx, &test.mask, get_footprint(&test), &test.range));
        for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
            assert_true(range_contains_cell(&test, set, recorded) &&
                        range_contains_cell(&test, set, adjacent) &&
                        !range_contains_cell(&test, set, remote));
    }
}

TEST(marine_patches_are_not_near_across_an_isthmus) {
    rk_point pacific = {-79.5, 8.8}, caribbean = {-79.9, 9.5};
    for (rk_realm realm = RK_REALM_SEA; realm <= RK_REALM_ANY; realm++) {
        RK_AUTO(fixture) test = create_fixture(realm, 6);
        add_record(&test, pacific);
        add_disc(&test, RK_LEVEL_RANGE, pacific, 10, 1);
        add_disc(&test, RK_LEVEL_RANGE, caribbean, 10, 1);
        assert_ok(rk_range_remove_remote_patches(ctx, &test.mask, get_footprint(&test), &test.range));
        assert_int_equal(range_contains_cell(&test, RK_LEVEL_RANGE, caribbean), realm == RK_REALM_ANY);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(ragged_levels_are_valid_and_nested_at_coasts_poles_and_antimeridian),
        SCRATCH_TEST(island_range_is_the_island_and_ignores_a_displaced_record),
        SCRATCH_TEST(recorded_cell_stands_for_an_island_that_the_coastline_lacks),
        SCRATCH_TEST(outline_is_clipped_to_the_mask_and_the_region),
        SCRATCH_TEST(patches_stay_only_near_a_recorded_patch),
        SCRATCH_TEST(marine_patches_are_not_near_across_an_isthmus),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
