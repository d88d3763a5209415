#include "support/gis_fixtures.h"

#include "base/random.h"
#include "grid/h3_index.h"

#include "grid/outline.h"
#include "grid/polyfill.h"
#include "grid/smoothing.h"

#include <stdcountof.h>

/* Selects each cell in `cap` with probability `density`; or, if `is_inverted`, the complement of those cells.
 */
typedef struct {
    rk_cap cap;
    double density;
    bool is_inverted;
} cell_pattern;

static bool may_intersect_pattern(const void *user, rk_cap cap) {
    const cell_pattern *pattern = user;
    return pattern->is_inverted ||
           rk_get_chord_km(cap.center, pattern->cap.center) < cap.radius_km + pattern->cap.radius_km;
}

static rk_cell_set create_random_cell_set(cell_pattern pattern, int resolution, rk_random *random) {
    rk_cell_set set = {.resolution = resolution};
    RK_AUTO(rk_cell_list) cells = {};
    assert_ok(rk_select_cells(ctx, resolution, may_intersect_pattern, &pattern, &cells));
    for (size_t i = 0; i < cells.count; i++) {
        rk_vector center = rk_vector_from_point(rk_cell_get_center(cells.cells[i], resolution));
        bool is_selected = rk_get_chord_km(center, pattern.cap.center) < pattern.cap.radius_km &&
                           rk_random_uniform(random) < pattern.density;
        if (is_selected != pattern.is_inverted)
            assert_ok(rk_cell_set_insert(ctx, &set, cells.cells[i]));
    }
    return set;
}

/* H3 gives areas on the unit sphere, which the local surface element converts to the WGS 84 ellipsoid. */
static double sum_cell_areas_km2(const rk_cell_set *set) {
    double total = 0;
    for (size_t i = 0; i < set->tile_count * RK_TILE_CELL_COUNT; i++) {
        const rk_tile *tile = &set->tiles[i / RK_TILE_CELL_COUNT];
        if (!rk_tile_bitset_contains(&tile->bits, i % RK_TILE_CELL_COUNT))
            continue;
        rk_cell cell = rk_tile_get_cell(tile->id, i % RK_TILE_CELL_COUNT);
        double steradians = 0, sine = sin(rk_cell_get_center(cell, set->resolution).latitude * M_PI / 180);
        cellAreaRads2(h3_from_cell(cell, set->resolution), &steradians);
        total += steradians * pow(6356.7523 / (1 - 0.00669438 * sine * sine), 2);
    }
    return total;
}

/* Asserts that `shape` is valid, has the area of `set` within the fraction `tolerance`, and contains the
 * centers of exactly its cells. Frees `shape`. */
static void assert_outline_of(rk_shape shape, const rk_cell_set *set, double tolerance) {
    RK_AUTO(rk_cell_set) covered = {.resolution = set->resolution};
    bool is_too_small = false;
    assert_true(set->tile_count > 0 && is_valid_in_geos(&shape));
    assert_near(rk_shape_compute_area_km2(&shape) / sum_cell_areas_km2(set), 1, tolerance);
    assert_ok(rk_polyfill_shape(ctx, &shape, &covered, &is_too_small));
    assert_int_equal(rk_cell_set_count_cells(&covered), rk_cell_set_count_cells(set));
    assert_int_equal(rk_cell_set_count_intersection(&covered, set), rk_cell_set_count_cells(set));
    rk_shape_free(&shape);
}

/* Checks both styles of outline, and frees `set`. */
static void assert_exact_outline(rk_cell_set set) {
    rk_shape exact = {}, smooth = {};
    assert_ok(rk_cell_set_to_shape(ctx, &set, &exact));
    assert_outline_of(exact, &set, 5e-4);
    assert_ok(rk_cell_set_to_smooth_shape(ctx, &set, (rk_smoothing_options){}, &smooth));
    assert_outline_of(smooth, &set, 0.03);
    rk_cell_set_free(&set);
}

static void assert_exact_random_outline(cell_pattern pattern, int resolution, rk_random *random) {
    assert_exact_outline(create_random_cell_set(pattern, resolution, random));
}

TEST(rings_along_tile_borders_are_traced) {
    rk_random random = {3};
    for (int resolution = 5; resolution <= 6; resolution++)
        for (rk_cell base = 0; base < 6; base++) {
            int tile_resolution = resolution - RK_TILE_DEPTH;
            rk_cap cap = {rk_vector_from_point(rk_cell_get_center(base, 0)),
                          6 * rk_get_mean_cell_edge_km(tile_resolution)};
            rk_cell_set tiles = create_random_cell_set((cell_pattern){cap, 0.5, false}, resolution, &random),
                        set = {.resolution = resolution};
            for (size_t i = 0; i < tiles.tile_count; i++) {
                rk_point centers[RK_TILE_CELL_COUNT];
                size_t id = tiles.tiles[i].id;
                if (rk_tile_bitset_contains(&tiles.tiles[i].bits, 0))
                    assert_ok(rk_cell_set_append_tile(
                        ctx, &set, (rk_tile){id, rk_tile_get_centers(id, resolution, centers)}));
            }
            rk_cell_set_free(&tiles);
            assert_exact_outline(set);
        }
}

TEST(irregular_outlines_are_exact_at_poles_pentagons_and_antimeridian) {
    rk_point centers[16] = {{180, 0}, {-179.9, 65}, {0, 90}, {0, -90}};
    H3Index pentagons[12];
    getPentagons(0, pentagons);
    for (size_t i = 0; i < 12; i++)
        centers[4 + i] = rk_cell_get_center(cell_from_h3(pentagons[i], 0), 0);
    rk_random random = {1};
    for (size_t i = 0; i < countof(centers); i++)
        for (int resolution = 3; resolution <= 6; resolution++) {
            rk_cap cap = {rk_vector_from_point(centers[i]), 22 * rk_get_mean_cell_edge_km(resolution)};
            assert_exact_random_outline(
                (cell_pattern){cap, i < 4 && resolution == 3 ? 1 : rk_random_between(&random, 0.4, 0.9),
                               false},
                resolution, &random);
        }
}

TEST(outlines_larger_than_a_hemisphere_are_valid_and_exact) {
    rk_random random = {2};
    assert_exact_random_outline((cell_pattern){{rk_vector_from_point((rk_point){10, 0}), 0}, 1, true}, 3,
                                &random);
    assert_exact_random_outline((cell_pattern){{rk_vector_from_point((rk_point){10, 0}), 2000}, 0.6, true}, 3,
                                &random);
    assert_exact_random_outline((cell_pattern){{rk_vector_from_point((rk_point){170, 80}), 2000}, 0.6, true},
                                3, &random);
}

TEST(nested_shells_each_keep_their_own_hole) {
    rk_point center = {20, 10};
    RK_AUTO(rk_cell_set) set = {.resolution = 5};
    H3Index ring[36];
    for (int distance = 1; distance <= 5; distance += 2) {
        assert_int_equal(gridRingUnsafe(h3_from_cell(rk_cell_from_point(center, 5), 5), distance, ring),
                         E_SUCCESS);
        for (int i = 0; i < 6 * distance; i++)
            assert_ok(rk_cell_set_insert(ctx, &set, cell_from_h3(ring[i], 5)));
    }
    RK_AUTO(rk_shape) shape = {};
    assert_ok(rk_cell_set_to_shape(ctx, &set, &shape));
    assert_int_equal(rk_shape_count_polygons(&shape), 3);
    assert_int_equal(shape.ring_count, 6);
    assert_true(is_valid_in_geos(&shape));
}

TEST(sparse_cells_around_the_north_pole_have_valid_outlines) {
    rk_random random = {4};
    for (size_t i = 0; i < 60; i++) {
        int resolution = 3 + (int)(i % 4);
        rk_cap cap = {rk_vector_from_point((rk_point){0, 90}), 6 * rk_get_mean_cell_edge_km(resolution)};
        assert_exact_random_outline((cell_pattern){cap, 0.5, false}, resolution, &random);
    }
}

/* A disc of radius r has the perimeter 2 pi r, which the edges of hexagons exceed by about a quarter. */
TEST(smooth_outline_of_a_disc_is_round) {
    rk_cap cap = {rk_vector_from_point((rk_point){20, 10}), 300};
    RK_AUTO(rk_cell_set) set = create_random_cell_set((cell_pattern){cap, 1, false}, 5, &(rk_random){1});
    RK_AUTO(rk_shape) shape = {};
    assert_ok(rk_cell_set_to_smooth_shape(ctx, &set, (rk_smoothing_options){}, &shape));
    double perimeter_km = 0;
    for (size_t i = 1; i < shape.point_count; i++)
        perimeter_km +=
            rk_get_chord_km(rk_vector_from_point(shape.points[i - 1]), rk_vector_from_point(shape.points[i]));
    assert_near(perimeter_km / (2 * M_PI * cap.radius_km), 1, 0.01);
}

static bool is_given_cell(const void *user, rk_cell cell, int) {
    return cell == *(const rk_cell *)user;
}

TEST(specks_and_pinholes_are_omitted_unless_required) {
    rk_point pole = {0, 90};
    RK_AUTO(rk_cell_set) set = create_random_cell_set(
        (cell_pattern){{rk_vector_from_point(pole), 200}, 1, false}, 5, &(rk_random){1});
    rk_cell pinhole = rk_cell_from_point(pole, 5), required = rk_cell_from_point((rk_point){10, 10}, 5);
    rk_tile_bitset_clear(&rk_cell_set_find_tile(&set, pinhole / RK_TILE_CELL_COUNT)->bits,
                         pinhole % RK_TILE_CELL_COUNT);
    assert_ok(rk_cell_set_insert(ctx, &set, required));
    assert_ok(rk_cell_set_insert(ctx, &set, rk_cell_from_point((rk_point){20, 20}, 5)));
    RK_AUTO(rk_shape) shape = {};
    assert_ok(
        rk_cell_set_to_smooth_shape(ctx, &set, (rk_smoothing_options){1, is_given_cell, &required}, &shape));
    assert_int_equal(shape.ring_count, 2);
    assert_true(is_valid_in_geos(&shape) && rk_shape_ring_contains(&shape, 0, (rk_point){1, 89.999}) &&
                rk_shape_ring_contains(&shape, 1, rk_cell_get_center(required, 5)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(rings_along_tile_borders_are_traced),
        SCRATCH_TEST(irregular_outlines_are_exact_at_poles_pentagons_and_antimeridian),
        SCRATCH_TEST(outlines_larger_than_a_hemisphere_are_valid_and_exact),
        SCRATCH_TEST(nested_shells_each_keep_their_own_hole),
        SCRATCH_TEST(sparse_cells_around_the_north_pole_have_valid_outlines),
        SCRATCH_TEST(smooth_outline_of_a_disc_is_round),
        SCRATCH_TEST(specks_and_pinholes_are_omitted_unless_required),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
