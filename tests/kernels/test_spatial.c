#include "support/support.h"

#include "base/random.h"
#include "base/statistics.h"
#include "grid/sphere.h"
#include "kernels/kernels.h"

#include <math.h>
#include <stdcountof.h>

static const size_t POINT_COUNTS[] = {1, 7, 17, 33}, CLUSTER_COUNTS[] = {1, 2, 13, 40};
enum { MAX_CLUSTERS = 40, TERMS = 5 };
static const float SCALE_KM = 150;

static rk_vector make_random_position(rk_random *random) {
    return rk_vector_from_point(
        (rk_point){rk_random_between(random, 175, 185), rk_random_between(random, 55, 65)});
}

static void store_vector(rk_row *rows, size_t i, rk_vector v) {
    rows[0][i] = (float)v.x, rows[1][i] = (float)v.y, rows[2][i] = (float)v.z;
}

static rk_vector load_vector(const rk_row *rows, size_t i) {
    return (rk_vector){rows[0][i], rows[1][i], rows[2][i]};
}

static double evaluate_kernel(double distance, size_t k) {
    static const double bandwidths[] = {0.5, 1.2, 3, 8};
    return pow(1 + pow(distance / bandwidths[k], 2), k == 3 ? -2 : -4);
}

/* Random inputs for the kernels that compare points with a species' clusters. */
typedef struct {
    rk_point_geometry_rows points;
    rk_environment_rows environment;
    rk_cluster clusters[MAX_CLUSTERS];
    rk_species_clusters species;
} cluster_fixture;

/* At sea, only the first half of the coordinates is nonzero. */
static float make_random_coordinate(rk_random *random, size_t dimension, bool is_sea) {
    return is_sea && dimension >= RK_COORDINATE_COUNT / 2 ? 0 : 0.1F * (float)rk_random_normal(random);
}

static void add_random_cluster(cluster_fixture *fixture, bool is_sea, rk_random *random) {
    rk_species_clusters *species = &fixture->species;
    size_t s = species->count++;
    rk_vector position = make_random_position(random);
    fixture->clusters[s] = (rk_cluster){.position = {(float)position.x, (float)position.y, (float)position.z},
                                        .landmass = (float)rk_random_below(random, 3),
                                        .weight = (float)rk_random_between(random, 0.5, 2)};
    for (size_t t = 0; t < RK_CLUSTER_FEATURE_COUNT; t++)
        fixture->clusters[s].features[t] = (float)rk_random_normal(random);
    for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
        species->coordinates[s][k] = make_random_coordinate(random, k, is_sea);
    for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++) {
        float mean = species->terrain_means[s][field] = (float)rk_random_between(random, 20, 26);
        species->terrain_mean_squares[s][field] = mean * mean + (float)rk_random_uniform(random);
    }
    species->height_precisions[s] = (float)rk_random_between(random, 0.2, 2);
}

static cluster_fixture *create_cluster_fixture(size_t point_count, size_t cluster_count, bool is_sea,
                                               rk_random *random) {
    cluster_fixture *fixture = allocate_test_memory(1, sizeof *fixture);
    fixture->species = (rk_species_clusters){.clusters = fixture->clusters,
                                             .scale_km = SCALE_KM,
                                             .detour_km = is_sea ? 1000 : 0,
                                             .chord_gain = is_sea ? 1e-6F : 1e-7F,
                                             .turnover_bandwidth = 0.7F};
    for (size_t s = 0; s < cluster_count; s++)
        add_random_cluster(fixture, is_sea, random);
    for (size_t i = 0; i < point_count; i++) {
        rk_vector position = make_random_position(random), east, north;
        rk_get_tangent_basis(position, &east, &north);
        store_vector(fixture->points.position, i, position);
        store_vector(fixture->points.east, i, east);
        store_vector(fixture->points.north, i, north);
        fixture->points.landmass[i] = (float)rk_random_below(random, 3);
        for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
            fixture->environment.coordinates[k][i] = make_random_coordinate(random, k, is_sea);
        for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++)
            fixture->environment.terrain[field][i] = (float)rk_random_between(random, 18, 28);
    }
    return fixture;
}

/* `chord`, and `distance` with the detour, are in units of SCALE_KM. The `length` of the direction vector
 * falls below 1 near a cluster, as in the kernel. */
typedef struct {
    double chord, distance, turnover, bearing, length;
} cluster_offset;

static cluster_offset compute_offset(const cluster_fixture *fixture, size_t i, size_t s) {
    const float *position = fixture->clusters[s].position;
    rk_vector offset = rk_vector_add_scaled((rk_vector){position[0], position[1], position[2]}, -1,
                                            load_vector(fixture->points.position, i));
    double east = rk_vector_dot(offset, load_vector(fixture->points.east, i)) / SCALE_KM,
           north = rk_vector_dot(offset, load_vector(fixture->points.north, i)) / SCALE_KM;
    double chord_km = sqrt(rk_vector_dot(offset, offset)), coordinate_distance = 0;
    for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
        coordinate_distance = hypot(coordinate_distance, (double)fixture->environment.coordinates[k][i] -
                                                             fixture->species.coordinates[s][k]);
    double distance = hypot(chord_km, fixture->species.detour_km * coordinate_distance) / SCALE_KM;
    return (cluster_offset){
        .chord = chord_km / SCALE_KM,
        .distance = distance,
        .turnover = hypot(coordinate_distance, sqrt((double)fixture->species.chord_gain) * chord_km),
        .bearing = atan2(north, east),
        .length = hypot(east, north) / hypot(distance, 0.1)};
}

static void check_shape(const cluster_offset *offsets, const rk_cluster *clusters, size_t count, size_t i,
                        const rk_cluster_sums *sums) {
    float squares[MAX_CLUSTERS] = {};
    for (size_t s = 0; s < count; s++)
        squares[s] = (float)pow(offsets[s].distance, 2);
    rk_sort_floats(squares, count);
    assert_near(sums->nearest[i] / squares[0], 1, 1e-5);
    assert_near(sums->second_nearest[i] / squares[count > 1], 1, 1e-5);
    for (size_t k = 0; k < RK_BANDWIDTH_COUNT; k++) {
        double density = 0, east = 0, north = 0;
        for (size_t s = 0; s < count; s++) {
            double weight = clusters[s].weight * evaluate_kernel(offsets[s].distance, k);
            density += weight;
            east += weight * offsets[s].length * cos(offsets[s].bearing);
            north += weight * offsets[s].length * sin(offsets[s].bearing);
        }
        assert_near(sums->density[k][i] / density, 1, 1e-5);
        if (k < RK_BANDWIDTH_COUNT - 1)
            assert_near(sums->resultant_length[k][i], hypot(east, north) / density, 1e-5);
    }
    for (size_t sector = 0; sector < RK_SECTOR_COUNT; sector++) {
        double density = 0;
        for (size_t s = 0; s < count; s++)
            density +=
                clusters[s].weight * evaluate_kernel(offsets[s].distance, 3) *
                pow(offsets[s].length * fmax(cos(offsets[s].bearing - (double)sector * M_PI / 4), 0), 2);
        assert_near(sums->sectors[sector][i], density, 1e-4);
    }
}

static void check_cluster_features(const cluster_offset *offsets, const rk_cluster *clusters, size_t count,
                                   float landmass, size_t i, const rk_cluster_sums *sums) {
    double total = 0, same = 0, near_same = 0, features[RK_CLUSTER_FEATURE_COUNT] = {};
    for (size_t s = 0; s < count; s++) {
        double weight = evaluate_kernel(offsets[s].distance, 1);
        bool matches = landmass == 0 || clusters[s].landmass == 0 || landmass == clusters[s].landmass;
        total += weight, same += matches, near_same += matches * weight;
        for (size_t t = 0; t < RK_CLUSTER_FEATURE_COUNT; t++)
            features[t] += weight * clusters[s].features[t];
    }
    assert_near(sums->same_landmass[i], same, 0);
    assert_near(sums->near_same_landmass[i], near_same / total, 1e-5);
    for (size_t t = 0; t < RK_CLUSTER_FEATURE_COUNT; t++)
        assert_near(sums->features[t][i], features[t] / total, 1e-5);
}

static void check_turnover(const cluster_offset *offsets, const rk_species_clusters *species, size_t i,
                           const rk_cluster_sums *sums) {
    float squares[MAX_CLUSTERS] = {};
    double densities[3] = {};
    for (size_t s = 0; s < species->count; s++) {
        double kernel = 1 / (1 + pow(offsets[s].turnover / species->turnover_bandwidth, 2));
        double weight = species->clusters[s].weight;
        squares[s] = (float)pow(offsets[s].turnover, 2);
        densities[0] += weight * pow(kernel, 2);
        densities[1] += weight * pow(kernel, 4);
        densities[2] += weight * pow(kernel, 2) * evaluate_kernel(offsets[s].distance, 1);
    }
    rk_sort_floats(squares, species->count);
    assert_near(sums->nearest_turnover[i] / squares[0], 1, 1e-5);
    assert_near(sums->second_nearest_turnover[i] / squares[species->count > 1], 1, 1e-5);
    for (size_t k = 0; k < countof(densities); k++)
        assert_near(sums->turnover_density[k][i] / densities[k], 1, 1e-5);
}

static void check_cluster_sums(const rk_kernel_set *kernels, const cluster_fixture *fixture,
                               size_t point_count) {
    rk_cluster_sums *sums = allocate_test_memory(1, sizeof *sums);
    size_t cluster_count = fixture->species.count;
    kernels->sum_clusters(&fixture->points, &fixture->environment, point_count, &fixture->species, sums);
    for (size_t i = 0; i < point_count; i++) {
        cluster_offset offsets[MAX_CLUSTERS] = {};
        for (size_t s = 0; s < cluster_count; s++)
            offsets[s] = compute_offset(fixture, i, s);
        check_shape(offsets, fixture->clusters, cluster_count, i, sums);
        check_cluster_features(offsets, fixture->clusters, cluster_count, fixture->points.landmass[i], i,
                               sums);
        check_turnover(offsets, &fixture->species, i, sums);
    }
}

/* Calls `check` for each instruction set and size, on land and at sea. */
static void check_random_fixtures(void (*check)(const rk_kernel_set *, const cluster_fixture *, size_t)) {
    rk_random random = {11};
    for (size_t i = 0; i < 2 * countof(POINT_COUNTS); i++) {
        const cluster_fixture *fixture =
            create_cluster_fixture(POINT_COUNTS[i / 2], CLUSTER_COUNTS[i / 2], i % 2, &random);
        for (size_t set = 0; rk_get_kernel_set(set); set++)
            check(rk_get_kernel_set(set), fixture, POINT_COUNTS[i / 2]);
    }
}

TEST(cluster_sums_match_the_reference) {
    check_random_fixtures(check_cluster_sums);
}

/* `weights` sum to 1. */
static void check_terrain_moments(const rk_species_clusters *species, const double *weights, size_t i,
                                  const rk_terrain_sums *sums) {
    for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++) {
        double mean = 0, within = 0, between = 0;
        for (size_t s = 0; s < species->count; s++)
            mean += weights[s] * species->terrain_means[s][field];
        for (size_t s = 0; s < species->count; s++) {
            double cluster_mean = species->terrain_means[s][field];
            within += weights[s] * (species->terrain_mean_squares[s][field] - pow(cluster_mean, 2));
            between += weights[s] * pow(cluster_mean - mean, 2);
        }
        assert_near(sums->mean[field][i] / mean, 1, 1e-5);
        assert_near(sums->variance[field][i], within + between, 2e-6 * mean * mean);
    }
}

static void check_terrain_at_point(const cluster_fixture *fixture, size_t i, const rk_terrain_sums *sums) {
    const rk_species_clusters *species = &fixture->species;
    double height = fixture->environment.terrain[0][i], weights[MAX_CLUSTERS];
    double total = 0, density = 0, nearest = INFINITY, joint_nearest = INFINITY;
    for (size_t s = 0; s < species->count; s++) {
        double chord = compute_offset(fixture, i, s).chord;
        double standardized = species->height_precisions[s] * pow(height - species->terrain_means[s][0], 2);
        weights[s] = fixture->clusters[s].weight * pow(1 + pow(chord / 2, 2), -2);
        total += weights[s];
        density += weights[s] * pow(fmax(1 - standardized / 6, 0), 2);
        nearest = fmin(nearest, chord * chord);
        joint_nearest = fmin(joint_nearest, chord * chord + standardized);
    }
    assert_near(sums->total_weight[i] / total, 1, 1e-5);
    assert_near(sums->nearest[i] / nearest, 1, 1e-5);
    assert_near(sums->height_density[i], density / total, 1e-5);
    assert_near(sums->joint_nearest[i] / joint_nearest, 1, 1e-5);
    for (size_t s = 0; s < species->count; s++)
        weights[s] /= total;
    check_terrain_moments(species, weights, i, sums);
}

static void check_terrain_sums(const rk_kernel_set *kernels, const cluster_fixture *fixture,
                               size_t point_count) {
    rk_terrain_sums *sums = allocate_test_memory(1, sizeof *sums);
    kernels->sum_terrain(&fixture->points, &fixture->environment, point_count, &fixture->species, sums);
    for (size_t i = 0; i < point_count; i++)
        check_terrain_at_point(fixture, i, sums);
}

TEST(terrain_sums_match_the_reference) {
    check_random_fixtures(check_terrain_sums);
}

static double compute_whitened_square(const rk_row *rows, size_t i, size_t dimension_count, const float *mean,
                                      const float *whitening) {
    double squared = 0;
    for (size_t row = 0; row < dimension_count; row++) {
        double sum = 0;
        for (size_t k = 0; k <= row; k++)
            sum += whitening[row * (row + 1) / 2 + k] * ((double)rows[k][i] - mean[k]);
        squared += sum * sum;
    }
    return squared;
}

static void fill_normal(float *values, size_t count, double deviation, rk_random *random) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(deviation * rk_random_normal(random));
}

/* The hull is centered on the first point, which is therefore inside it. */
static rk_envelope make_random_envelope(const cluster_fixture *fixture) {
    rk_random random = {4};
    rk_envelope envelope = {};
    for (size_t axis = 0; axis < 3; axis++)
        envelope.position_mean[axis] = fixture->clusters[0].position[axis];
    for (size_t side = 0; side < RK_HULL_SIDE_COUNT; side++) {
        float *plane = envelope.hull_planes[side];
        fill_normal(plane, 3, 0.002, &random);
        plane[3] = (float)(-1 - rk_vector_dot((rk_vector){plane[0], plane[1], plane[2]},
                                              load_vector(fixture->points.position, 0)));
    }
    fill_normal(envelope.position_whitening, countof(envelope.position_whitening), 0.01, &random);
    fill_normal(envelope.coordinate_mean, countof(envelope.coordinate_mean), 0.1, &random);
    fill_normal(envelope.coordinate_whitening, countof(envelope.coordinate_whitening), 1, &random);
    return envelope;
}

static void check_envelope_distances(const rk_kernel_set *kernels, const cluster_fixture *fixture,
                                     size_t point_count) {
    rk_envelope envelope = make_random_envelope(fixture);
    rk_envelope_distances distances;
    kernels->measure_envelope(&fixture->points, &fixture->environment, point_count, &envelope, &distances);
    for (size_t i = 0; i < point_count; i++) {
        double outside = -INFINITY;
        for (size_t side = 0; side < RK_HULL_SIDE_COUNT; side++) {
            const float *plane = envelope.hull_planes[side];
            outside = fmax(outside, plane[3] + rk_vector_dot((rk_vector){plane[0], plane[1], plane[2]},
                                                             load_vector(fixture->points.position, i)));
        }
        double position = compute_whitened_square(fixture->points.position, i, 3, envelope.position_mean,
                                                  envelope.position_whitening);
        double turnover = compute_whitened_square(fixture->environment.coordinates, i, RK_COORDINATE_COUNT,
                                                  envelope.coordinate_mean, envelope.coordinate_whitening);
        assert_near(distances.hull[i], outside / (1 + fabs(outside)), 1e-4);
        assert_near(distances.position[i] / position, 1, 1e-4);
        assert_near(distances.turnover[i] / turnover, 1, 1e-4);
    }
}

TEST(envelope_distances_match_the_reference) {
    check_random_fixtures(check_envelope_distances);
}

TEST(terrain_responses_match_the_reference) {
    constexpr size_t VALUE_COUNT = 101;
    rk_random random = {6};
    rk_terrain_response response = {.median = 3, .lower_gain = 0.5F, .upper_gain = 0.125F};
    rk_row values = {3, 1, 11, -1e4F, 1e4F};
    fill_normal(values + 5, VALUE_COUNT - 5, 15, &random);
    fill_normal(response.log_ratios, RK_RESPONSE_KNOT_COUNT, 1, &random);
    for (size_t set = 0; rk_get_kernel_set(set); set++) {
        rk_row ranks, log_ratios;
        rk_get_kernel_set(set)->evaluate_response(&response, values, VALUE_COUNT, ranks, log_ratios);
        for (size_t i = 0; i < VALUE_COUNT; i++) {
            double offset = (values[i] - 3.0) / (values[i] < 3 ? 2 : 8), rank = offset / (1 + fabs(offset));
            double position = (rank + 1) / 2 * (double)(RK_RESPONSE_KNOT_COUNT - 1);
            const float *knots = response.log_ratios + (size_t)position;
            assert_near(ranks[i], rank, 1e-6);
            assert_near(log_ratios[i], knots[0] + fmod(position, 1) * (knots[1] - knots[0]), 1e-5);
        }
    }
}

static double standardize(const rk_niche_term *term, double value) {
    return isnan(value) ? 0 : (value - term->center) * term->gain;
}

static double compute_response(const rk_niche_term *term, size_t fit, double value) {
    double t = standardize(term, value);
    return term->linear[fit] * t + term->quadratic[fit] * fmin(t * t, 16) / 2;
}

static void check_niche(const rk_predictor_rows *rows, const rk_niche_term *terms, size_t i,
                        const rk_niche_sums *sums) {
    double fits[3] = {}, max_excess = 0, total = 0, roughness = 0;
    for (size_t p = 0; p < TERMS; p++) {
        const rk_niche_term *term = &terms[p];
        double t = standardize(term, rows[p].value[i]),
               excess = fabs(t - RK_CLAMP(t, term->low, term->high)) * term->excess_gain;
        fits[0] += compute_response(term, 0, rows[p].value[i]);
        fits[1] += compute_response(term, 1, rows[p].value[i]);
        fits[2] += compute_response(term, 0, rows[p].mean[i]);
        max_excess = fmax(max_excess, excess), total += excess;
        roughness += rows[p].variance[i] * pow(term->gain, 2);
    }
    assert_near(sums->fits[0][i], fits[0], 1e-4);
    assert_near(sums->fits[1][i], fits[1], 1e-4);
    assert_near(sums->smooth_fit[i], fits[2], 1e-4);
    assert_near(sums->max_excess[i], max_excess, 1e-5);
    assert_near(sums->total_excess[i], total, 1e-5);
    assert_near(sums->roughness[i], roughness, 1e-5);
}

TEST(niches_match_the_reference_with_missing_values) {
    enum { COUNT = 37 };
    rk_random random = {12};
    rk_predictor_rows *rows = allocate_test_memory(TERMS, sizeof *rows);
    rk_niche_term terms[TERMS];
    for (size_t p = 0; p < TERMS; p++) {
        float shift = (float)p / 4;
        terms[p] = (rk_niche_term){.center = shift,
                                   .gain = 0.5F + shift,
                                   .linear = {1 - shift, shift},
                                   .quadratic = {-shift, -0.3F},
                                   .low = -1 - shift,
                                   .high = 1,
                                   .excess_gain = 2 - shift};
        for (size_t i = 0; i < COUNT; i++) {
            rows[p].value[i] = (i + p) % 6 ? 3 * (float)rk_random_normal(&random) : NAN;
            rows[p].mean[i] = rows[p].value[i] + (float)rk_random_normal(&random);
            rows[p].variance[i] = (float)rk_random_uniform(&random);
        }
    }
    for (size_t set = 0; rk_get_kernel_set(set); set++) {
        rk_niche_sums *sums = allocate_test_memory(1, sizeof *sums);
        rk_get_kernel_set(set)->sum_niche(rows, COUNT, terms, TERMS, sums);
        for (size_t i = 0; i < COUNT; i++)
            check_niche(rows, terms, i, sums);
    }
}

TEST(logarithms_match_the_reference_and_stop_at_the_count) {
    for (size_t set = 0; rk_get_kernel_set(set); set++)
        for (size_t size = 0; size < countof(POINT_COUNTS); size++) {
            size_t count = POINT_COUNTS[size];
            rk_row values = {}, logarithms = {};
            for (size_t i = 0; i < count; i++)
                values[i] = (float)(i * i);
            rk_get_kernel_set(set)->logarithm(values, 2, 0.25F, count, logarithms);

            for (size_t i = 0; i < count; i++)
                assert_near(logarithms[i], log(2 * (double)(i * i) + 0.25), 2e-6);
            assert_true(logarithms[count] == 0);
        }
}

static float *make_random_floats(rk_random *random, size_t count) {
    float *values = allocate_test_memory(count, sizeof *values);
    fill_normal(values, count, 1, random);
    return values;
}

TEST(the_calibration_matches_the_reference_at_odd_widths) {
    enum { INPUTS = 5, USED = 4, COUNT = 19 };
    static const float LIMITS[INPUTS][2] = {{-1, 1}, {0, 9}, {-9, 0.5F}, {-9, 9}, {1, 2}};
    rk_random random = {3};
    const rk_row *features = (const void *)make_random_floats(&random, (size_t)INPUTS * RK_BLOCK_POINTS);
    for (size_t width = 1; width < 20; width += 5) {
        rk_calibration net = {.input_count = INPUTS,
                              .width = width,
                              .limits = LIMITS,
                              .weights = make_random_floats(&random, width * INPUTS),
                              .biases = make_random_floats(&random, width),
                              .head = make_random_floats(&random, width + 1)};
        for (size_t set = 0; rk_get_kernel_set(set); set++) {
            rk_row logits;
            rk_get_kernel_set(set)->calibrate(&net, features, USED, COUNT, logits);
            for (size_t i = 0; i < COUNT; i++) {
                double expected = net.head[width];
                for (size_t unit = 0; unit < width; unit++) {
                    double sum = net.biases[unit];
                    for (size_t k = 0; k < USED; k++)
                        sum += net.weights[unit * INPUTS + k] *
                               fminf(fmaxf(features[k][i], LIMITS[k][0]), LIMITS[k][1]);
                    expected += net.head[unit] * fmax(sum, 0);
                }
                assert_near(logits[i], expected, 1e-5);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cluster_sums_match_the_reference),
        SCRATCH_TEST(terrain_sums_match_the_reference),
        SCRATCH_TEST(envelope_distances_match_the_reference),
        SCRATCH_TEST(terrain_responses_match_the_reference),
        SCRATCH_TEST(niches_match_the_reference_with_missing_values),
        SCRATCH_TEST(the_calibration_matches_the_reference_at_odd_widths),
        SCRATCH_TEST(logarithms_match_the_reference_and_stop_at_the_count),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
