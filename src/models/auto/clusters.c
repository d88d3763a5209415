/* Clusters a species' cells, and computes the features that do not need layers. */
#include "base/memory.h"
#include "base/statistics.h"
#include "models/auto/outliers.h"

#include <stdcountof.h>
#include <string.h>

/* The merge distance is this fraction of the species' spread, and at least MIN_MERGE_KM. It grows by
 * MERGE_GROWTH_FACTOR until there are at most RK_MAX_CLUSTERS clusters. */
constexpr double MERGE_FRACTION = 1.0 / 20;
constexpr double MIN_MERGE_KM = 8;
constexpr double MERGE_GROWTH_FACTOR = 1.15;
/* The largest scale for 1, 2, 3... cells. A few cells are weak evidence about the area between them. */
constexpr double MAX_SCALES_KM[] = {12.5, 50, 150, 300, 450, 600};
/* Obscured records are displaced by up to 0.2 degrees, so they may be this far outside their realm. */
constexpr double REALM_TOLERANCE_KM = 30;
constexpr double CELL_RADIUS_KM = 3;

constexpr double OUTLIER_MERGE_KM = 30;
constexpr size_t MAX_OUTLIER_PASSES = 2;

static int compare_by_descending_records(const void *a, const void *b) {
    const rk_recorded_cell *left = a, *right = b;
    return left->record_count != right->record_count ? RK_COMPARE(right->record_count, left->record_count)
                                                     : RK_COMPARE(left->cell, right->cell);
}

/* For normally distributed positions, the factor makes this the median distance from their center. */
static double compute_spread_km(const rk_vector *positions, size_t count, size_t stride_bytes) {
    return 0.65 * rk_compute_robust_radius_km(positions, count, stride_bytes);
}

/* Leader clustering: each cell joins the cluster with the nearest seed within `merge_km`, or becomes a new
 * seed. Returns false if that needs more than RK_MAX_CLUSTERS clusters. */
static bool try_merge_cells(rk_recorded_cell *cells, size_t cell_count, double merge_km,
                            rk_cluster_list *list, float *record_counts) {
    rk_vector seeds[RK_MAX_CLUSTERS];
    list->count = 0;
    for (size_t i = 0; i < cell_count; i++) {
        size_t cluster = list->count;
        double nearest = merge_km * merge_km;
        for (size_t s = 0; s < list->count; s++) {
            double squared_km = rk_get_squared_chord_km2(seeds[s], cells[i].position);
            if (squared_km < nearest)
                nearest = squared_km, cluster = s;
        }
        if (cluster == RK_MAX_CLUSTERS)
            return false;
        if (cluster == list->count) {
            seeds[list->count++] = cells[i].position;
            list->positions[cluster] = (rk_vector){};
            list->cell_counts[cluster] = record_counts[cluster] = 0;
        }
        list->positions[cluster] = rk_vector_add_scaled(list->positions[cluster], 1, cells[i].position);
        cells[i].cluster = (uint32_t)cluster;
        list->cell_counts[cluster]++;
        record_counts[cluster] += (float)cells[i].record_count;
    }
    for (size_t s = 0; s < list->count; s++) {
        list->positions[s] = rk_project_to_surface(list->positions[s]);
        list->seeds[s] = rk_point_from_vector(seeds[s]);
    }
    return true;
}

/* Sets each cluster's two distance features, as logarithms of km. Returns the mean of
 * RK_CLUSTER_THIRD_NEAREST_DISTANCE. */
static double compute_neighbor_distances(rk_cluster_list *list) {
    const double single_cluster_km = 25, offset_km = 5;
    double sum = 0;
    for (size_t s = 0; s < list->count; s++) {
        double nearest[3] = {INFINITY, INFINITY, INFINITY};
        for (size_t other = 0; other < list->count; other++) {
            double squared_km =
                other == s ? INFINITY : rk_get_squared_chord_km2(list->positions[s], list->positions[other]);
            nearest[2] = RK_MIN(nearest[2], RK_MAX(nearest[1], squared_km));
            nearest[1] = RK_MIN(nearest[1], RK_MAX(nearest[0], squared_km));
            nearest[0] = RK_MIN(nearest[0], squared_km);
        }
        bool is_single = list->count == 1;
        list->clusters[s].features[RK_CLUSTER_NEAREST_DISTANCE] =
            (float)log((is_single ? single_cluster_km : sqrt(nearest[0])) + offset_km);
        sum += list->clusters[s].features[RK_CLUSTER_THIRD_NEAREST_DISTANCE] = (float)log(
            (is_single ? single_cluster_km : sqrt(nearest[RK_MIN(list->count - 2, 2)])) + offset_km);
    }
    return sum / (double)list->count;
}

/* Sets each cluster's position, weight and count features, and converts its distance features from km to
 * scales. */
static void compute_cluster_features(rk_cluster_list *list, const float *record_counts) {
    float total_weight = 0, count = (float)list->count, log_scale = logf(list->profile->scale_km);
    for (size_t s = 0; s < list->count; s++)
        total_weight += list->clusters[s].weight = powf(list->cell_counts[s], 0.3F);
    for (size_t s = 0; s < list->count; s++)
        list->clusters[s].weight *= count / total_weight;
    double inverse_squared_bandwidth = 1 / pow(3 * list->profile->scale_km, 2);
    for (size_t s = 0; s < list->count; s++) {
        rk_cluster *cluster = &list->clusters[s];
        double neighbor_weight = 0;
        for (size_t other = 0; other < list->count; other++) {
            double decay = 1 / (1 + inverse_squared_bandwidth *
                                        rk_get_squared_chord_km2(list->positions[s], list->positions[other]));
            neighbor_weight += list->clusters[other].weight * decay * decay * decay * decay;
        }
        cluster->position[0] = (float)list->positions[s].x,
        cluster->position[1] = (float)list->positions[s].y,
        cluster->position[2] = (float)list->positions[s].z;
        cluster->features[RK_CLUSTER_NEAREST_DISTANCE] -= log_scale;
        cluster->features[RK_CLUSTER_THIRD_NEAREST_DISTANCE] -= log_scale;
        cluster->features[RK_CLUSTER_CELL_COUNT] = logf(list->cell_counts[s]);
        cluster->features[RK_CLUSTER_RECORDS_PER_CELL] = logf(record_counts[s] / list->cell_counts[s]);
        cluster->features[RK_CLUSTER_NEIGHBOR_FRACTION] = logf((float)neighbor_weight / count);
    }
}

static void compute_species_features(rk_cluster_list *list, size_t cell_count, double spread_km,
                                     double merge_km) {
    float *features = list->profile->features, count = (float)list->count, scale = list->profile->scale_km;
    features[RK_SPECIES_SCALE] = logf(scale);
    features[RK_SPECIES_CLUSTER_COUNT] = logf(count);
    features[RK_SPECIES_SPREAD] = logf((float)spread_km / scale);
    features[RK_SPECIES_MERGE_DISTANCE] = logf((float)merge_km / scale);
    features[RK_SPECIES_CELLS_PER_CLUSTER] = logf((float)cell_count / count);
    for (size_t s = 0; s < list->count; s++)
        features[RK_SPECIES_SINGLETON_FRACTION] += (float)(list->cell_counts[s] == 1) / count;
    rk_moments spacing = rk_cluster_list_compute_moments(list, RK_CLUSTER_NEAREST_DISTANCE);
    features[RK_SPECIES_SPACING_MEAN] = spacing.mean;
    features[RK_SPECIES_SPACING_DEVIATION] = spacing.standard_deviation;
}

rk_moments rk_cluster_list_compute_moments(const rk_cluster_list *list, size_t feature) {
    return rk_compute_moments(&list->clusters[0].features[feature], list->count, sizeof(rk_cluster));
}

/* Fills `cells` with the footprint at RK_FOOTPRINT_RESOLUTION, the only resolution that the calibration was
 * trained on. Returns their count. */
static size_t coarsen_footprint(rk_footprint footprint, rk_recorded_cell *cells) {
    rk_cell divisor =
        rk_get_cell_id_limit(footprint.resolution) / rk_get_cell_id_limit(RK_FOOTPRINT_RESOLUTION);
    size_t count = 0;
    for (size_t i = 0; i < footprint.cell_count; i++) {
        rk_cell cell = footprint.cells[i] / divisor;
        if (count == 0 || cells[count - 1].cell != cell) {
            rk_point center = rk_cell_get_center(cell, RK_FOOTPRINT_RESOLUTION);
            cells[count++] =
                (rk_recorded_cell){.center = center, .position = rk_vector_from_point(center), .cell = cell};
        }
        cells[count - 1].record_count += footprint.record_counts[i];
    }
    return count;
}

/* Calls try_merge_cells with growing distances, from `merge_km`. Returns the first that succeeds. */
static double merge_cells(rk_recorded_cell *cells, size_t cell_count, double merge_km, rk_cluster_list *list,
                          float *record_counts) {
    while (!try_merge_cells(cells, cell_count, merge_km, list, record_counts))
        merge_km *= MERGE_GROWTH_FACTOR;
    return merge_km;
}

/* Clusters `cells` at a distance that follows their spread, and returns that distance. */
static double cluster_cells(rk_recorded_cell *cells, size_t cell_count, rk_cluster_list *list,
                            float *record_counts) {
    double merge_km = MERGE_FRACTION * compute_spread_km(&cells->position, cell_count, sizeof *cells);
    merge_km = merge_cells(cells, cell_count, RK_MAX(merge_km, MIN_MERGE_KM), list, record_counts);
    /* One densely sampled area biases the cells' spread much more than the clusters' spread. */
    double cluster_merge_km =
        MERGE_FRACTION * compute_spread_km(list->positions, list->count, sizeof(rk_vector));
    return cluster_merge_km > merge_km ? merge_cells(cells, cell_count, cluster_merge_km, list, record_counts)
                                       : merge_km;
}

/* Whether `cell` is at sea, within REALM_TOLERANCE_KM of one of `cells` that is on land. */
static bool is_displaced_from_land(const rk_recorded_cell *cell, const rk_recorded_cell *cells,
                                   size_t cell_count) {
    for (size_t i = 0; !cell->is_on_land && i < cell_count; i++)
        if (cells[i].is_on_land && rk_get_squared_chord_km2(cell->position, cells[i].position) <
                                       REALM_TOLERANCE_KM * REALM_TOLERANCE_KM)
            return true;
    return false;
}

static bool is_near_coast(const rk_region *land, const rk_recorded_cell *cell, double km) {
    return rk_region_get_coverage(land, rk_cap_get_bounding_box((rk_cap){cell->position, km})) ==
           RK_COVERS_SOME;
}

/* Removes the cells that are far outside `realm`, and those of a land species that were displaced offshore
 * from its other cells, unless that is all of them. Returns the number that remain. */
static size_t remove_cells_outside_realm(const rk_region *land, rk_realm realm, rk_recorded_cell *cells,
                                         size_t cell_count) {
    size_t kept_count = 0;
    if (realm == RK_REALM_ANY)
        return cell_count;
    for (size_t i = 0; i < cell_count; i++)
        cells[i].is_on_land = rk_region_contains(land, cells[i].center);
    for (size_t i = 0; i < cell_count; i++)
        cells[i].is_in_realm = cells[i].is_on_land == (realm == RK_REALM_LAND) ||
                               is_near_coast(land, &cells[i], CELL_RADIUS_KM) ||
                               (is_near_coast(land, &cells[i], REALM_TOLERANCE_KM) &&
                                !is_displaced_from_land(&cells[i], cells, cell_count));
    for (size_t i = 0; i < cell_count; i++)
        if (cells[i].is_in_realm)
            cells[kept_count++] = cells[i];
    return kept_count ? kept_count : cell_count;
}

/* Removes the cells of outlying clusters, and returns the number that remain. */
static size_t remove_outlier_cells(rk_recorded_cell *cells, size_t cell_count, rk_cluster_list *list,
                                   float *record_counts) {
    size_t record_count = 0;
    for (size_t i = 0; i < cell_count; i++)
        record_count += cells[i].record_count;
    for (size_t pass = 0; pass < MAX_OUTLIER_PASSES; pass++) {
        bool is_outlier[RK_MAX_CLUSTERS];
        size_t kept_count = 0;
        double merge_km = merge_cells(cells, cell_count, OUTLIER_MERGE_KM, list, record_counts);
        if (!rk_find_outlier_clusters(list, merge_km, record_count, is_outlier))
            break;
        for (size_t i = 0; i < cell_count; i++)
            if (!is_outlier[cells[i].cluster])
                cells[kept_count++] = cells[i];
        cell_count = kept_count;
    }
    return cell_count;
}

/* The calibration learns scarce data from subsamples of well-recorded species, but a species that really has
 * few records usually has a smaller range. The penalty vanishes as `cell_count` grows. */
static void penalize_scarce_data(size_t cell_count, rk_profile *profile) {
    double radius_km = 10 * pow((double)cell_count, 2.9);

    profile->terrain.distance_penalty = (float)(2 * pow(profile->scale_km / radius_km, 2));
}

rk_status rk_cluster_list_build(rk_context *ctx, const rk_region *land, rk_footprint footprint,
                                rk_random random, rk_cluster_list *list) {
    RK_AUTO_FREE rk_recorded_cell *cells = nullptr;
    float record_counts[RK_MAX_CLUSTERS] = {};
    RK_TRY(RK_NEW(cells, footprint.cell_count));
    size_t cell_count = coarsen_footprint(footprint, cells);
    list->realm = rk_get_feature_realm(footprint.realm);
    cell_count = remove_cells_outside_realm(land, list->realm, cells, cell_count);
    qsort(cells, cell_count, sizeof *cells, compare_by_descending_records);
    cell_count = remove_outlier_cells(cells, cell_count, list, record_counts);
    double merge_km = cluster_cells(cells, cell_count, list, record_counts);

    /* The scale is the geometric mean of the clusters' spacing and a quarter of their spread. */
    memset(list->clusters, 0, sizeof list->clusters);
    double spread_km = compute_spread_km(list->positions, list->count, sizeof(rk_vector)) + 20;
    double scale_km = sqrt(exp(compute_neighbor_distances(list)) * spread_km / 4);
    list->profile->scale_km =
        (float)RK_MIN(scale_km, MAX_SCALES_KM[RK_MIN(cell_count, countof(MAX_SCALES_KM)) - 1]);
    penalize_scarce_data(cell_count, list->profile);
    list->profile->is_sparse = (float)(cell_count == 1);

    compute_cluster_features(list, record_counts);
    compute_species_features(list, cell_count, spread_km, merge_km);
    return rk_terrain_fit(ctx, land, cells, cell_count, random, list);
}

/* Returns the species' cell count, weighted by a Gaussian of `sigma_km` that is 1 at cluster number
 * `cluster`. */
static float count_nearby_cells(const rk_cluster_list *list, size_t cluster, double sigma_km) {
    float sum = 0;
    for (size_t other = 0; other < list->count; other++) {
        float exponent = (float)(rk_get_squared_chord_km2(list->positions[cluster], list->positions[other]) /
                                 (2 * sigma_km * sigma_km));
        sum += exponent < 8 ? list->cell_counts[other] * expf(-exponent) : 0;
    }
    return sum;
}

void rk_cluster_list_add_effort(const rk_block_covariates *covariates, float log_effort_correction,
                                rk_cluster_list *list) {
    for (size_t s = 0; s < list->count; s++) {
        list->clusters[s].landmass = list->realm == RK_REALM_LAND ? covariates->geometry.landmass[s] : 0;
        list->clusters[s].features[RK_CLUSTER_LANDMASS_RANK] =
            logf(rk_get_landmass_rank(list->realm, covariates->geometry.landmass[s]));
    }
    for (size_t k = 0; k < RK_SMOOTHING_COUNT; k++) {
        float effort[RK_MAX_CLUSTERS];
        for (size_t s = 0; s < list->count; s++) {
            float observed = count_nearby_cells(list, s, RK_SMOOTHING_KM[k]);
            effort[s] = RK_MAX(covariates->effort[k][s], observed);
            list->clusters[s].features[RK_CLUSTER_OBSERVED_TO_EXPECTED + k] = logf(observed / effort[s]);
        }
        float log_fraction = rk_cluster_list_compute_moments(list, RK_CLUSTER_OBSERVED_TO_EXPECTED + k).mean;
        list->profile->effort_fraction[k] = expf(log_fraction);
        for (size_t s = 0; s < list->count; s++) {
            float *features = list->clusters[s].features;
            features[RK_CLUSTER_REALM_FRACTION + k] =
                rk_get_realm_fraction(list->realm, covariates->land_fraction[k][s]);
            features[RK_CLUSTER_EXPECTED_CELLS + k] =
                logf(list->profile->effort_fraction[k] * effort[s] + RK_EXPECTED_FLOOR);
            features[RK_CLUSTER_OBSERVED_TO_EXPECTED + k] -= log_fraction;
        }
    }
    list->profile->features[RK_SPECIES_EFFORT_FRACTION] =
        RK_MIN(logf(list->profile->effort_fraction[RK_SMOOTHING_COUNT - 1]) + log_effort_correction, 0);
    list->profile->features[RK_SPECIES_EFFORT_DEVIATION] =
        rk_cluster_list_compute_moments(list, RK_CLUSTER_EXPECTED_CELLS + RK_SMOOTHING_COUNT - 1)
            .standard_deviation;
}
