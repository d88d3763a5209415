#include "support/support.h"

#include "base/random.h"
#include "geodata/land.h"
#include "grid/cell_locator.h"
#include "grid/h3_index.h"
#include "grid/neighbors.h"
#include "grid/polyfill.h"

#include <stdcountof.h>

static bool accept_any_cap(const void *, rk_cap) {
    return true;
}

TEST(cell_ids_and_counts_match_h3) {
    char string[RK_CELL_STRING_SIZE];
    rk_cell_format(rk_cell_from_point((rk_point){-122.0553238, 37.3615593}, 5), 5, string);
    assert_string_equal(string, "85283473fffffff");
    RK_AUTO(rk_cell_list) world = {};
    assert_ok(rk_select_cells(ctx, 3, accept_any_cap, nullptr, &world));
    assert_int_equal(world.count, 2 + 120 * 7 * 7 * 7);
}

/* The points are clustered, so that most are cache hits. Some are on cell vertices and edges. */
TEST(cell_locator_matches_h3) {
    constexpr int CLUSTER_SIZE = 60;
    rk_random random = {8};
    H3Index pentagons[12];
    getPentagons(0, pentagons);
    for (int resolution = RK_TILE_DEPTH; resolution <= RK_MAX_RESOLUTION; resolution++) {
        RK_AUTO_FREE rk_cell_locator *locator = nullptr;
        assert_ok(rk_cell_locator_new(ctx, resolution, &locator));
        for (size_t trial = 0; trial < 600; trial++) {
            rk_vector a = rk_vector_from_point(rk_cell_get_center(cell_from_h3(pentagons[trial % 12], 0), 0));
            rk_vector b =
                rk_vector_from_point(rk_cell_get_center(cell_from_h3(pentagons[trial / 12 % 12], 0), 0));
            /* The line between two pentagons is an edge of the icosahedron, or crosses its faces. */
            rk_vector center =
                trial < 300
                    ? rk_project_to_surface(rk_vector_add_scaled(a, 0.9 * rk_random_uniform(&random), b))
                    : rk_sample_direction(&random, RK_EARTH_RADIUS_KM);
            rk_point points[CLUSTER_SIZE];
            rk_cell cells[CLUSTER_SIZE];
            for (size_t i = 0; i < CLUSTER_SIZE; i++)
                points[i] = rk_point_from_vector(rk_vector_add_scaled(
                    center, 1,
                    rk_sample_direction(&random, i ? 2 * rk_get_mean_cell_edge_km(resolution) : 0)));
            rk_cell_get_vertices(rk_cell_from_point(points[0], resolution), resolution,
                                 points + CLUSTER_SIZE - RK_MAX_CELL_VERTICES);
            points[CLUSTER_SIZE - 1] =
                rk_point_from_vector(rk_vector_add_scaled(rk_vector_from_point(points[CLUSTER_SIZE - 10]), 1,
                                                          rk_vector_from_point(points[CLUSTER_SIZE - 9])));
            rk_cell_locator_find_cells(locator, points, CLUSTER_SIZE, cells);
            for (size_t i = 0; i < CLUSTER_SIZE; i++)
                assert_int_equal(cells[i], rk_cell_from_point(points[i], resolution));
        }
    }
}

static void assert_same_point(rk_point actual, LatLng expected) {
    assert_near(rk_get_chord_km(rk_vector_from_point(actual), rk_vector_from_point(point_from_h3(expected))),
                0, 1e-6);
}

TEST(centers_and_edges_match_h3_within_a_millimeter) {
    rk_random random = {9};
    for (size_t trial = 0; trial < 30000; trial++) {
        int resolution = RK_TILE_DEPTH + (int)(trial % 6);
        rk_cell cell = rk_cell_from_point(rk_sample_point(&random), resolution);
        H3Index index = h3_from_cell(cell, resolution), h3_edge = 0;
        LatLng center;
        cellToLatLng(index, &center);
        assert_same_point(rk_cell_get_center(cell, resolution), center);

        size_t edge = rk_random_below(&random, RK_CELL_EDGE_COUNT);
        rk_cell neighbor = rk_cell_get_neighbor(cell, resolution, edge);
        if (neighbor == RK_NO_CELL)
            continue;
        CellBoundary boundary;
        rk_point points[RK_MAX_EDGE_POINTS];
        cellsToDirectedEdge(index, h3_from_cell(neighbor, resolution), &h3_edge);
        directedEdgeToBoundary(h3_edge, &boundary);
        assert_int_equal(rk_cell_get_edge_points(cell, resolution, edge, points), boundary.numVerts - 1);
        for (int i = 0; i < boundary.numVerts - 1; i++)
            assert_same_point(points[i], boundary.verts[i]);
    }
}

TEST(neighbors_match_h3_for_every_cell) {
    for (int resolution = 3; resolution <= 5; resolution++)
        for (rk_cell cell = 0; cell < rk_get_cell_id_limit(resolution); cell += resolution == 5 ? 11 : 1) {
            if (!rk_cell_is_valid(cell, resolution))
                continue;
            H3Index index = h3_from_cell(cell, resolution), disk[7] = {};
            rk_cell actual[RK_CELL_EDGE_COUNT], expected[7];
            gridDisk(index, 1, disk);
            for (size_t i = 0; i < 7; i++)
                expected[i] = disk[i] && disk[i] != index ? cell_from_h3(disk[i], resolution) : RK_NO_CELL;
            rk_cell_get_neighbors(cell, resolution, actual);
            rk_cells_sort(actual, RK_CELL_EDGE_COUNT);
            rk_cells_sort(expected, 7);
            assert_memory_equal(actual, expected, sizeof actual);
        }
}

TEST(bounding_cap_and_box_contain_every_descendant) {
    rk_random random = {3};
    for (size_t i = 0; i < 20000; i++) {
        rk_point point = rk_sample_point(&random);
        rk_cell cell = rk_cell_from_point(point, RK_MAX_RESOLUTION);
        for (int resolution = RK_MAX_RESOLUTION; resolution >= 0; resolution--, cell /= 7) {
            rk_cap cap = rk_cell_get_bounding_cap(cell, resolution);
            rk_box box = rk_cap_get_bounding_box(cap);
            assert_true(rk_get_chord_km(cap.center, rk_vector_from_point(point)) < cap.radius_km);
            assert_true(point.longitude >= box.west && point.longitude <= box.east);
            assert_true(point.latitude >= box.south && point.latitude <= box.north);
        }
    }
}

TEST(region_merges_overlapping_polygons_and_keeps_holes) {
    RK_AUTO(rk_shape) shape = {};
    assert_ok(rk_shape_add_ring(ctx, &shape, (rk_point[]){{0, 0}, {10, 0}, {10, 10}, {0, 10}}, 4, false));
    assert_ok(rk_shape_add_ring(ctx, &shape, (rk_point[]){{1, 1}, {1, 3}, {3, 3}, {3, 1}}, 4, true));
    assert_ok(rk_shape_add_ring(ctx, &shape, (rk_point[]){{5, 5}, {15, 5}, {5, 15}}, 3, false));
    rk_region *region = nullptr;
    assert_ok(rk_region_new(ctx, &shape, &region));
    rk_random random = {4};
    for (size_t i = 0; i < 2000; i++) {
        double x = rk_random_between(&random, -2, 17), y = rk_random_between(&random, -2, 17);
        bool is_in_square = x > 0 && x < 10 && y > 0 && y < 10 && !(x > 1 && x < 3 && y > 1 && y < 3);
        assert_int_equal(rk_region_contains(region, (rk_point){x, y}),
                         is_in_square || (x > 5 && y > 5 && x + y < 20));
    }
    assert_int_equal(rk_region_get_coverage(region, (rk_box){1, 4, 4, 9}), RK_COVERS_ALL);
    assert_int_equal(rk_region_get_coverage(region, (rk_box){0.5, 0.5, 4, 4}), RK_COVERS_SOME);
    assert_int_equal(rk_region_get_coverage(region, (rk_box){12, 12, 14, 14}), RK_COVERS_NONE);
    rk_region_free(region);
}

TEST(polyfill_of_shape_smaller_than_a_cell_gives_the_enclosing_cell) {
    rk_cell cell = rk_cell_from_point((rk_point){30, 30}, 5);
    rk_point center = rk_cell_get_center(cell, 5);
    rk_point vertices[] = {{center.longitude + 0.01, center.latitude},
                           {center.longitude + 0.02, center.latitude},
                           {center.longitude + 0.02, center.latitude + 0.01}};
    RK_AUTO(rk_shape) shape = {};
    RK_AUTO(rk_cell_set) set = {.resolution = 5};
    bool is_too_small = false;
    assert_ok(rk_shape_add_ring(ctx, &shape, vertices, 3, false));
    assert_ok(rk_polyfill_shape(ctx, &shape, &set, &is_too_small));
    assert_true(is_too_small && rk_cell_set_count_cells(&set) == 1 && rk_cell_set_contains(&set, cell));
}

TEST(land_matches_known_locations_and_area) {
    const rk_region *land = nullptr;
    assert_ok(rk_get_land_region(ctx, &land));
    uint32_t paris = rk_region_find_polygon(land, (rk_point){2.35, 48.86});
    uint32_t london = rk_region_find_polygon(land, (rk_point){-0.2, 51.55});
    assert_true(paris && london && paris != london);
    assert_int_equal(rk_region_find_polygon(land, (rk_point){116.4, 39.9}), paris);
    assert_true(rk_region_contains(land, (rk_point){0, -90}) &&
                rk_region_contains(land, (rk_point){180, 67}));
    assert_false(rk_region_contains(land, (rk_point){-30, 30}));
    rk_random random = {5};
    size_t land_count = 0;
    for (size_t i = 0; i < 50000; i++)
        land_count += rk_region_contains(land, rk_sample_point(&random));
    assert_near((double)land_count / 50000, 0.29, 0.01);
}

/* Returns a random star-shaped region, whose edges vary in length and slope. */
static rk_region *create_random_region(rk_random *random) {
    rk_point vertices[40];
    RK_AUTO(rk_shape) shape = {};
    rk_region *region = nullptr;
    for (size_t i = 0; i < countof(vertices); i++) {
        double angle = 2 * M_PI * (double)i / 40, radius = rk_random_between(random, 3, 12);
        vertices[i] = (rk_point){10 + radius * cos(angle), 60 + round(radius * sin(angle))};
    }
    assert_ok(rk_shape_add_ring(ctx, &shape, vertices, countof(vertices), false));
    assert_ok(rk_region_new(ctx, &shape, &region));
    return region;
}

TEST(polyfill_selects_cells_whose_centers_are_in_the_region) {
    rk_random random = {4};
    for (size_t trial = 0; trial < 4; trial++) {
        rk_region *region = create_random_region(&random);
        RK_AUTO(rk_cell_set) set = {.resolution = 5};
        assert_ok(rk_polyfill_region(ctx, region, &set));
        for (size_t i = 0; i < 10000; i++) {
            rk_cell cell = rk_cell_from_point(
                (rk_point){rk_random_between(&random, -3, 23), rk_random_between(&random, 47, 73)}, 5);
            assert_int_equal(rk_cell_set_contains(&set, cell),
                             rk_region_contains(region, rk_cell_get_center(cell, 5)));
        }
        rk_region_free(region);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cell_ids_and_counts_match_h3),
        SCRATCH_TEST(polyfill_selects_cells_whose_centers_are_in_the_region),
        SCRATCH_TEST(centers_and_edges_match_h3_within_a_millimeter),
        SCRATCH_TEST(cell_locator_matches_h3),
        SCRATCH_TEST(neighbors_match_h3_for_every_cell),
        SCRATCH_TEST(bounding_cap_and_box_contain_every_descendant),
        SCRATCH_TEST(region_merges_overlapping_polygons_and_keeps_holes),
        SCRATCH_TEST(polyfill_of_shape_smaller_than_a_cell_gives_the_enclosing_cell),
        SCRATCH_TEST(land_matches_known_locations_and_area),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
