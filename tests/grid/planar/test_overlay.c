/* Tests polygon overlays against known areas and against GEOS. */
#include "support/gis_fixtures.h"

#include "base/random.h"
#include "grid/planar/overlay.h"
#include "io/vector/geometry.h"
#include "io/vector/polygon_repair.h"

static double compute_planar_area(const rk_shape *shape) {
    double area = 0;
    for (size_t r = 0; r < shape->ring_count; r++)
        area += rk_compute_planar_ring_area(shape->points + shape->rings[r].first_point,
                                            shape->rings[r].point_count);
    return area;
}

/* Applies `operation` to `shape`, and asserts that the result is valid and has `expected_area` square
 * degrees. */
static void assert_overlay(rk_shape *shape, rk_overlay_operation operation, const rk_shape *operand,
                           rk_edge_index_options options, double expected_area) {
    RK_AUTO(rk_edge_index) index = {};
    assert_ok(rk_edge_index_build(ctx, operand, options, &index));
    assert_ok(rk_shape_overlay(ctx, shape, operation, &index));
    assert_true(is_valid_in_geos(shape));
    assert_near(compute_planar_area(shape), expected_area, 1e-4);
}

TEST(boxes_with_shared_edges_at_the_antimeridian_and_the_pole) {
    RK_AUTO(rk_shape) shape = {};
    RK_AUTO(rk_shape) operand = {};
    RK_AUTO(rk_shape) addition = {};
    add_box(&shape, (rk_box){170, 70, 180, 90}, false);
    add_box(&operand, (rk_box){170, 80, 180, 90}, false);
    add_box(&operand, (rk_box){172, 82, 174, 84}, true);
    add_box(&addition, (rk_box){175, 75, 180, 85}, false);
    assert_overlay(&shape, RK_OVERLAY_INTERSECTION, &operand,
                   (rk_edge_index_options){.direction = RK_OFFSET_CORNERS, .offset_degrees = 1e-8}, 100 - 4);
    assert_overlay(&shape, RK_OVERLAY_UNION, &addition,
                   (rk_edge_index_options){.direction = RK_OFFSET_OUTWARD, .offset_degrees = 1e-10}, 96 + 25);
    rk_box box = rk_compute_bounding_box(shape.points, shape.point_count);
    assert_true(box.east == 180 && box.north == 90);
}

/* Returns the union of random unit squares and their halves, whose rings touch at many points. */
static rk_shape create_random_mosaic(rk_random *random) {
    RK_AUTO(rk_shape) pieces = {};
    rk_shape mosaic = {};
    for (int column = 172; column < 180; column++)
        for (int row = 0; row < 8; row++) {
            rk_point corners[] = {{column, row}, {column + 1, row}, {column + 1, row + 1}, {column, row + 1}};
            if (rk_random_uniform(random) < 0.75)
                assert_ok(
                    rk_shape_add_ring(ctx, &pieces, corners, 3 + (rk_random_below(random, 3) > 0), false));
        }
    assert_ok(rk_shape_dissolve(ctx, &pieces, "mosaic", &mosaic));
    return mosaic;
}

TEST(repeated_overlays_of_degenerate_polygons_match_geos) {
    rk_random random = {1};
    for (size_t trial = 0; trial < 100; trial++) {
        RK_AUTO(rk_shape) shape = {};
        add_box(&shape, (rk_box){173, 1, 180, 8}, false);
        for (size_t step = 0; step < 3; step++) {
            RK_AUTO(rk_shape) operand = create_random_mosaic(&random);
            RK_AUTO_HANDLE(OGRGeometryH) a = rk_geometry_from_shape(&shape);
            RK_AUTO_HANDLE(OGRGeometryH) b = rk_geometry_from_shape(&operand);
            RK_AUTO_HANDLE(OGRGeometryH) expected = OGR_G_Intersection(a, b);
            assert_overlay(&shape, RK_OVERLAY_INTERSECTION, &operand,
                           (rk_edge_index_options){.direction = RK_OFFSET_CORNERS,
                                                   .offset_degrees = (double[]){2.3e-8, 3.7e-8, 1e-8}[step]},
                           OGR_G_Area(expected));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(boxes_with_shared_edges_at_the_antimeridian_and_the_pole),
        SCRATCH_TEST(repeated_overlays_of_degenerate_polygons_match_geos),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
