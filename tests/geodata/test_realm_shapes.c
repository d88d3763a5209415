/* The embedded polygons of the realms. */
#include "support/support.h"

#include "data/sites.h"
#include "geodata/realm.h"
#include "io/gdal_handles.h"
#include "io/vector/geometry.h"

#include <stdcountof.h>

static const rk_realm REALMS[] = {RK_REALM_LAND, RK_REALM_SEA, RK_REALM_LAKE, RK_REALM_FRESHWATER};

static const rk_shape *get_shape(rk_realm realm) {
    const rk_shape *shape = nullptr;
    assert_ok(rk_get_realm_shape(ctx, realm, &shape));
    return shape;
}

static int compare_points(const void *a, const void *b) {
    return rk_compare_points(*(const rk_point *)a, *(const rk_point *)b);
}

TEST(polygons_are_valid_and_oriented_and_share_no_vertex) {
    for (size_t i = 0; i < countof(REALMS); i++) {
        const rk_shape *shape = get_shape(REALMS[i]);
        RK_AUTO_HANDLE(OGRGeometryH) geometry = rk_geometry_from_shape(shape);
        assert_true(OGR_G_IsValid(geometry));
        rk_point *vertices = allocate_test_memory(shape->point_count, sizeof *vertices);
        size_t vertex_count = 0;
        for (const rk_ring *ring = shape->rings; ring < shape->rings + shape->ring_count; ring++) {
            const rk_point *points = shape->points + ring->first_point;
            assert_int_equal(rk_compute_ring_area_km2(points, ring->point_count) < 0, ring->is_hole);
            memcpy(vertices + vertex_count, points, (ring->point_count - 1) * sizeof *points);
            vertex_count += ring->point_count - 1;
        }
        qsort(vertices, vertex_count, sizeof *vertices, compare_points);
        for (size_t j = 1; j < vertex_count; j++)
            assert_true(rk_compare_points(vertices[j - 1], vertices[j]) < 0);
    }
}

/* The Earth's surface is 510.07 million km2, of which about 362 million are sea and 1 million large lakes. */
TEST(areas_match_published_totals) {
    double land_km2 = rk_shape_compute_area_km2(get_shape(RK_REALM_LAND)),
           sea_km2 = rk_shape_compute_area_km2(get_shape(RK_REALM_SEA));
    assert_near(sea_km2, 362e6, 2e6);
    assert_near(510.07e6 - land_km2 - sea_km2, 1e6, 0.25e6);
}

TEST(known_locations_are_in_their_realms) {
    static const struct {
        rk_point point;
        bool is_in_realm[countof(REALMS)];
    } CASES[] = {
        {{10, 23}, {true, false, false, false}},      /* the Sahara */
        {{-30, 30}, {false, true, false, false}},     /* the Atlantic */
        {{51, 42}, {false, true, false, false}},      /* the Caspian Sea */
        {{33, -1.2}, {false, false, true, true}},     /* Lake Victoria */
        {{6.55, 46.45}, {true, false, true, true}},   /* Lake Geneva, of 580 km2 */
        {{32.64, 25.70}, {true, false, false, true}}, /* the Nile at Luxor */
    };
    for (size_t i = 0; i < countof(REALMS); i++) {
        RK_AUTO_PTR(rk_region) region = nullptr;
        assert_ok(rk_region_new_coarse(ctx, get_shape(REALMS[i]), 0.02, &region));
        for (size_t j = 0; j < countof(CASES); j++)
            require(rk_region_contains(region, CASES[j].point) == CASES[j].is_in_realm[i],
                    "case %zu, realm %s", j, rk_realm_get_name(REALMS[i]));
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(polygons_are_valid_and_oriented_and_share_no_vertex),
        SCRATCH_TEST(areas_match_published_totals),
        SCRATCH_TEST(known_locations_are_in_their_realms),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
