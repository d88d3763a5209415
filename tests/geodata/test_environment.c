/* Tests the embedded environment against known geography. */
#include "support/support.h"

#include "base/random.h"
#include "geodata/environment.h"
#include "grid/sphere.h"

#include <stdcountof.h>

static const rk_point TIBET = {88, 33}, AMAZON = {-62, -4}, SIBERIA = {105, 66};
static const rk_point MARIANA_TRENCH = {142.5, 11.35}, NORTH_SEA = {3, 55}, WEDDELL_SEA = {-40, -70};

/* The environment at one point. */
typedef struct {
    float terrain[RK_TERRAIN_FIELD_COUNT], ruggedness;
    float coordinates[RK_COORDINATE_COUNT], fauna[RK_FAUNA_FIELD_COUNT];
} environment_sample;

static environment_sample sample_point(rk_point point, bool is_sea) {
    static rk_environment_rows rows;
    rk_sample_environment(&point, 1, is_sea, &rows);
    environment_sample sample = {.ruggedness = rows.ruggedness[0]};
    for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++)
        sample.terrain[field] = rows.terrain[field][0];
    for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
        sample.coordinates[k] = rows.coordinates[k][0];
    for (size_t field = 0; field < RK_FAUNA_FIELD_COUNT; field++)
        sample.fauna[field] = rows.fauna[field][0];
    return sample;
}

static double sample_field(rk_point point, bool is_sea, rk_terrain_field field) {
    return sample_point(point, is_sea).terrain[field];
}

/* Depths are negative. */
static double sample_elevation_m(rk_point point, bool is_sea) {
    double height = sample_field(point, is_sea, RK_TERRAIN_HEIGHT);
    return height * fabs(height);
}

static double compute_coordinate_distance(rk_point a, rk_point b, bool is_sea) {
    environment_sample first = sample_point(a, is_sea), second = sample_point(b, is_sea);
    double distance = 0;
    for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
        distance = hypot(distance, first.coordinates[k] - second.coordinates[k]);
    return distance;
}

static double compute_water_distance_km(rk_point a, rk_point b) {
    return hypot(rk_get_chord_km(rk_vector_from_point(a), rk_vector_from_point(b)),
                 RK_DETOUR_UNIT_KM * compute_coordinate_distance(a, b, true));
}

TEST(elevations_and_depths_match_known_values) {
    assert_near(sample_elevation_m(TIBET, false), 5000, 500);
    assert_near(sample_elevation_m(AMAZON, false), 60, 60);
    assert_near(sample_elevation_m(MARIANA_TRENCH, true), -9500, 1500);
    assert_near(sample_elevation_m(NORTH_SEA, true), -40, 30);
    assert_true(sample_field(MARIANA_TRENCH, true, RK_TERRAIN_RELATIVE_HEIGHT) < -5);
    assert_true(sample_field((rk_point){37.35, -3.07}, false, RK_TERRAIN_RELATIVE_HEIGHT) >
                10); /* Kilimanjaro */
    assert_true(sample_point((rk_point){-78.5, -2}, false).ruggedness >
                5 * sample_point(AMAZON, false).ruggedness);
}

TEST(height_is_zero_outside_the_requested_realm) {
    assert_near(sample_elevation_m(TIBET, true), 0, 0);
    assert_near(sample_elevation_m(MARIANA_TRENCH, false), 0, 0);
}

TEST(coast_distances_match_known_values) {
    /* Point Nemo is 2,688 km from land, and Alice Springs about 900 km from the sea. */
    assert_near(sample_field((rk_point){-123.39, -48.88}, true, RK_TERRAIN_COAST_DISTANCE), log(2698), 0.25);
    assert_near(sample_field((rk_point){133.88, -23.7}, false, RK_TERRAIN_COAST_DISTANCE), log(910), 0.25);
    assert_true(sample_field((rk_point){-17.45, 14.7}, false, RK_TERRAIN_COAST_DISTANCE) <
                log(25)); /* Dakar */
}

TEST(temperatures_match_known_climates) {
    assert_near(sample_field((rk_point){155, 0}, true, RK_TERRAIN_TEMPERATURE), 29, 1.5);
    assert_near(sample_field(NORTH_SEA, true, RK_TERRAIN_TEMPERATURE), 10, 2);
    assert_near(sample_field(WEDDELL_SEA, true, RK_TERRAIN_TEMPERATURE), -1, 1.5);
    assert_near(sample_field(AMAZON, false, RK_TERRAIN_TEMPERATURE), 27, 2);
    assert_true(sample_field(TIBET, false, RK_TERRAIN_TEMPERATURE) < 0);
    assert_true(sample_field(SIBERIA, false, RK_TERRAIN_TEMPERATURE) < 0);
}

TEST(distances_by_water_go_around_land) {
    /* These are 330 km apart across Panama, and over 15,000 km around Cape Horn. The coordinates represent
     * detours only up to 2,500 km. */
    assert_true(compute_water_distance_km((rk_point){-79.5, 7.5}, (rk_point){-80, 10.4}) > 2000);
    /* The Mediterranean and the Red Sea: a canal is no route. */
    assert_true(compute_water_distance_km((rk_point){32, 33}, (rk_point){36, 25}) > 2000);
    /* These are 555 km apart in open water. */
    assert_near(compute_water_distance_km((rk_point){-130, 0}, (rk_point){-135, 0}), 555, 100);
}

TEST(turnover_across_the_andes_exceeds_that_within_amazonia) {
    const rk_point pacific_lowland = {-79.8, -1}, western_amazon = {-76, -1}, central_amazon = {-72.2, -1};
    assert_true(compute_coordinate_distance(western_amazon, pacific_lowland, false) >
                1.5 * compute_coordinate_distance(western_amazon, central_amazon, false));
}

TEST(reptile_richness_is_highest_in_the_tropics) {
    assert_true(sample_point(AMAZON, false).fauna[0] > sample_point(SIBERIA, false).fauna[0] + 2);
    /* Malagasy reptiles have small ranges. */
    assert_true(sample_point((rk_point){48, -18}, false).fauna[1] < sample_point(AMAZON, false).fauna[1] - 1);
    assert_near(sample_point(NORTH_SEA, true).fauna[0], 0, 0);
}

static void assert_continuous(rk_point a, rk_point b, bool is_sea) {
    /* Beside a coast the sea's coarse nodes change abruptly, by design. */
    if (is_sea &&
        (sample_elevation_m(a, true) == 0 || sample_field(a, true, RK_TERRAIN_COAST_DISTANCE) < log(120)))
        return;
    for (rk_terrain_field field = 0; field < RK_TERRAIN_FIELD_COUNT; field++)
        require(fabs(sample_field(a, is_sea, field) - sample_field(b, is_sea, field)) < 0.05,
                "field %u is discontinuous at %g, %g with is_sea %d", field, a.longitude, a.latitude, is_sea);
    require(compute_coordinate_distance(a, b, is_sea) < 0.01,
            "the coordinates are discontinuous at %g, %g with is_sea %d", a.longitude, a.latitude, is_sea);
}

TEST(values_are_continuous_across_tile_edges_and_the_antimeridian) {
    constexpr double STEP_DEGREES = 1e-6;
    rk_random random = {7};
    for (int i = 0; i < 1000; i++) {
        double longitude = rk_random_between(&random, -180, 180),
               latitude = rk_random_between(&random, -80, 80);
        double meridian = 10 * trunc(longitude / 10), parallel = 10 * round(latitude / 10);
        bool is_sea = i % 2;
        assert_continuous((rk_point){meridian - STEP_DEGREES, latitude},
                          (rk_point){meridian + STEP_DEGREES, latitude}, is_sea);
        assert_continuous((rk_point){longitude, parallel - STEP_DEGREES},
                          (rk_point){longitude, parallel + STEP_DEGREES}, is_sea);
        assert_continuous((rk_point){180, latitude}, (rk_point){-180, latitude}, is_sea);
    }
}

static void assert_finite(rk_point point, bool is_sea) {
    environment_sample sample = sample_point(point, is_sea);
    /* The land temperature is computed from the latitude. */
    bool has_temperature = is_sea || isfinite(point.latitude);
    for (rk_terrain_field field = 0; field < RK_TERRAIN_FIELD_COUNT; field++)
        assert_true(isfinite(sample.terrain[field]) || (field == RK_TERRAIN_TEMPERATURE && !has_temperature));
    for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
        assert_true(isfinite(sample.coordinates[k]));
}

TEST(every_tile_and_any_coordinates_give_finite_values) {
    const rk_point extremes[] = {{0, 90},  {180, 90}, {-180, -90}, {180, -90},           {400, 100},
                                 {NAN, 0}, {0, NAN},  {NAN, NAN},  {INFINITY, -INFINITY}};
    rk_random random = {8};
    for (int is_sea = 0; is_sea < 2; is_sea++) {
        for (size_t i = 0; i < countof(extremes); i++)
            assert_finite(extremes[i], is_sea);
        for (int i = 0; i < 50000; i++)
            assert_finite(
                (rk_point){rk_random_between(&random, -180, 180), rk_random_between(&random, -90, 90)},
                is_sea);
    }
    assert_near(sample_elevation_m((rk_point){0, 90}, true), -4200, 700);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(elevations_and_depths_match_known_values),
        SCRATCH_TEST(height_is_zero_outside_the_requested_realm),
        SCRATCH_TEST(coast_distances_match_known_values),
        SCRATCH_TEST(temperatures_match_known_climates),
        SCRATCH_TEST(distances_by_water_go_around_land),
        SCRATCH_TEST(turnover_across_the_andes_exceeds_that_within_amazonia),
        SCRATCH_TEST(reptile_richness_is_highest_in_the_tropics),
        SCRATCH_TEST(values_are_continuous_across_tile_edges_and_the_antimeridian),
        SCRATCH_TEST(every_tile_and_any_coordinates_give_finite_values),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
