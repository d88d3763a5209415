/* Tests the fitted envelope against distances that are computed directly from the clusters. */
#include "support/support.h"

#include "kernels/kernels.h"
#include "models/auto/profile.h"

#include <stdcountof.h>

constexpr size_t POINT_COUNT = 20;

/* Clusters in 20..26 E, 10..6 S, and query points in a larger box. */
typedef struct {
    rk_cluster_list list;
    double positions[RK_MAX_CLUSTERS][RK_COORDINATE_COUNT], coordinates[RK_MAX_CLUSTERS][RK_COORDINATE_COUNT];
    rk_point_geometry_rows points;
    rk_environment_rows environment;
    rk_envelope envelope;
} envelope_fixture;

static void set_position(rk_point_geometry_rows *points, size_t i, rk_vector position) {
    points->position[0][i] = (float)position.x;
    points->position[1][i] = (float)position.y;
    points->position[2][i] = (float)position.z;
}

static envelope_fixture *create_envelope_fixture(size_t cluster_count) {
    envelope_fixture *fixture = allocate_test_memory(1, sizeof *fixture);
    rk_cluster_list *list = &fixture->list;
    rk_random random = {cluster_count};
    list->count = cluster_count;
    for (size_t s = 0; s < cluster_count; s++) {
        rk_vector position = list->positions[s] = rk_vector_from_point(
            (rk_point){rk_random_between(&random, 20, 26), rk_random_between(&random, -10, -6)});
        const double components[] = {position.x, position.y, position.z};
        for (size_t axis = 0; axis < 3; axis++)
            fixture->positions[s][axis] = list->clusters[s].position[axis] = (float)components[axis];
        /* A random walk over the dimensions makes them correlated. */
        double steps = 0;
        for (size_t k = 0; k < RK_COORDINATE_COUNT; k++) {
            steps += round(200 * rk_random_normal(&random));
            list->environments[s].coordinates[k] = (int16_t)steps;
            fixture->coordinates[s][k] = steps * RK_COORDINATE_STEP;
        }
    }
    for (size_t i = 0; i < POINT_COUNT; i++) {
        set_position(&fixture->points, i,
                     rk_vector_from_point(
                         (rk_point){rk_random_between(&random, 15, 30), rk_random_between(&random, -15, 0)}));
        for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
            fixture->environment.coordinates[k][i] = (float)rk_random_normal(&random);
    }
    rk_envelope_fit(list, &fixture->envelope);
    return fixture;
}

typedef struct {
    const double (*samples)[RK_COORDINATE_COUNT];
    size_t sample_count, dimension_count;
    double ridge_fraction, min_variance; /* the diagonal gains that fraction of its mean, and the constant */
} ellipsoid_definition;

/* Returns the squared Mahalanobis distance of point `i` of `rows`, by Gauss-Jordan elimination. */
static double solve_mahalanobis(ellipsoid_definition ellipsoid, const rk_row *rows, size_t i) {
    size_t n = ellipsoid.dimension_count;
    double matrix[RK_COORDINATE_COUNT][RK_COORDINATE_COUNT + 1] = {}, mean[RK_COORDINATE_COUNT] = {};
    double trace = 0, squared = 0;
    for (size_t s = 0; s < ellipsoid.sample_count; s++)
        for (size_t row = 0; row < n; row++)
            mean[row] += ellipsoid.samples[s][row] / (double)ellipsoid.sample_count;
    for (size_t row = 0; row < n; row++) {
        for (size_t k = 0; k < n; k++)
            for (size_t s = 0; s < ellipsoid.sample_count; s++)
                matrix[row][k] += (ellipsoid.samples[s][row] - mean[row]) *
                                  (ellipsoid.samples[s][k] - mean[k]) / (double)ellipsoid.sample_count;
        matrix[row][n] = rows[row][i] - mean[row];
        trace += matrix[row][row];
    }
    for (size_t row = 0; row < n; row++)
        matrix[row][row] += ellipsoid.ridge_fraction * trace / (double)n + ellipsoid.min_variance;
    for (size_t pivot = 0; pivot < n; pivot++)
        for (size_t row = 0; row < n; row++) {
            double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
            for (size_t k = 0; k <= n; k++)
                matrix[row][k] -= factor * matrix[pivot][k];
        }
    for (size_t row = 0; row < n; row++)
        squared += (rows[row][i] - mean[row]) * matrix[row][n] / matrix[row][row];
    return squared;
}

TEST(mahalanobis_distances_match_a_direct_solution) {
    const size_t cluster_counts[] = {1, 2, 9, 60};
    for (size_t size = 0; size < countof(cluster_counts); size++) {
        const envelope_fixture *fixture = create_envelope_fixture(cluster_counts[size]);
        ellipsoid_definition position = {fixture->positions, fixture->list.count, 3, 0.05, 500};
        ellipsoid_definition turnover = {fixture->coordinates, fixture->list.count, RK_COORDINATE_COUNT, 0.3,
                                         0.01};
        for (size_t set = 0; rk_get_kernel_set(set); set++) {
            rk_envelope_distances distances;
            rk_get_kernel_set(set)->measure_envelope(&fixture->points, &fixture->environment, POINT_COUNT,
                                                     &fixture->envelope, &distances);
            for (size_t i = 0; i < POINT_COUNT; i++) {
                assert_near(distances.position[i] / solve_mahalanobis(position, fixture->points.position, i),
                            1, 1e-3);
                assert_near(distances.turnover[i] /
                                solve_mahalanobis(turnover, fixture->environment.coordinates, i),
                            1, 1e-3);
            }
        }
    }
}

static float measure_hull_distance(envelope_fixture *fixture, rk_vector position) {
    rk_envelope_distances distances;
    set_position(&fixture->points, 0, position);
    rk_get_kernels()->measure_envelope(&fixture->points, &fixture->environment, 1, &fixture->envelope,
                                       &distances);
    return distances.hull[0];
}

TEST(hull_encloses_the_clusters_tightly) {
    envelope_fixture *fixture = create_envelope_fixture(60);
    const rk_point outside_points[] = {{19, -8}, {27, -8}, {23, -11}, {23, -5}};
    float max_distance = -1;
    for (size_t s = 0; s < fixture->list.count; s++)
        max_distance = fmaxf(max_distance, measure_hull_distance(fixture, fixture->list.positions[s]));
    assert_near(max_distance, 0, 1e-4);
    assert_true(measure_hull_distance(fixture, rk_vector_from_point((rk_point){23, -8})) < -0.3);
    for (size_t i = 0; i < countof(outside_points); i++)
        assert_true(measure_hull_distance(fixture, rk_vector_from_point(outside_points[i])) > 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(mahalanobis_distances_match_a_direct_solution),
        SCRATCH_TEST(hull_encloses_the_clusters_tightly),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
