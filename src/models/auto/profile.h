/* Fits what the default model stores for one species: its clusters, its species-level features and its niche.
 *
 * A cluster is a group of nearby footprint cells; docs/default-model.md and the tensor names call it a site.
 * A species' scale is a distance, derived from its clusters, in which other distances are measured. */
#pragma once

#include "base/statistics.h"
#include "models/auto/block_covariates.h"

/* Indexes into rk_cluster.features. All but the realm fractions and niche logits are logarithms. */
typedef enum {
    RK_CLUSTER_NEAREST_DISTANCE, /* to another cluster, in scales */
    RK_CLUSTER_THIRD_NEAREST_DISTANCE,
    RK_CLUSTER_CELL_COUNT,
    RK_CLUSTER_RECORDS_PER_CELL,
    RK_CLUSTER_NEIGHBOR_FRACTION, /* the kernel-weighted fraction of the clusters that are near it */
    RK_CLUSTER_LANDMASS_RANK,     /* by area */
    /* These three have a value for each smoothing radius: the fraction of the area that is in the species'
     * realm, the cell count that the effort there predicts, and the observed count divided by that. */
    RK_CLUSTER_REALM_FRACTION,
    RK_CLUSTER_EXPECTED_CELLS = RK_CLUSTER_REALM_FRACTION + RK_SMOOTHING_COUNT,
    RK_CLUSTER_OBSERVED_TO_EXPECTED = RK_CLUSTER_EXPECTED_CELLS + RK_SMOOTHING_COUNT,
    RK_CLUSTER_NICHE_LOGIT = RK_CLUSTER_OBSERVED_TO_EXPECTED + RK_SMOOTHING_COUNT, /* for each niche fit */
    RK_CLUSTER_ROUGHNESS = RK_CLUSTER_NICHE_LOGIT + RK_NICHE_FIT_COUNT,
    RK_CLUSTER_NICHE_ROUGHNESS,
    RK_CLUSTER_FEATURE_END
} rk_cluster_feature;
static_assert((size_t)RK_CLUSTER_FEATURE_END == RK_CLUSTER_FEATURE_COUNT);

/* Indexes into rk_profile.features, which are passed to the calibration unchanged. */
typedef enum {
    RK_SPECIES_SCALE,
    RK_SPECIES_CLUSTER_COUNT,
    RK_SPECIES_SPREAD,
    RK_SPECIES_MERGE_DISTANCE,
    RK_SPECIES_CELLS_PER_CLUSTER,
    RK_SPECIES_SINGLETON_FRACTION,
    RK_SPECIES_SPACING_MEAN,
    RK_SPECIES_SPACING_DEVIATION,
    RK_SPECIES_EFFORT_FRACTION,
    RK_SPECIES_EFFORT_DEVIATION,
    RK_SPECIES_NICHE_CONTRAST, /* this and the following are 0 for a species without a niche */
    RK_SPECIES_ROUGHNESS = RK_SPECIES_NICHE_CONTRAST + RK_NICHE_FIT_COUNT,
    RK_SPECIES_NICHE_ROUGHNESS,
    RK_SPECIES_FEATURE_COUNT
} rk_species_feature;

/* The least meaningful difference in each rk_terrain_field. */
constexpr float RK_TERRAIN_RESOLUTIONS[RK_TERRAIN_FIELD_COUNT] = {2, 1.5F, 0.3F, 0.7F};

typedef struct {
    float is_sea;           /* 1 or 0: which of the two environments applies */
    float distance_penalty; /* for scarce data: the logit is lowered by this times the squared distance in
                               scales */
    float turnover_spacing; /* the typical turnover distance between neighboring clusters */
    rk_terrain_response responses[RK_TERRAIN_FIELD_COUNT];
    float fauna_means[RK_FAUNA_FIELD_COUNT]; /* over the clusters */
    rk_envelope envelope;
} rk_terrain_profile;

/* Returns rk_species_clusters.chord_gain. At sea it makes turnover distance the distance by water. */
static inline float rk_terrain_profile_get_chord_gain(const rk_terrain_profile *profile) {
    return profile->is_sea > 0 ? 1e-6F : 1e-7F;
}

static inline float rk_terrain_profile_get_turnover_bandwidth(const rk_terrain_profile *profile) {
    return profile->turnover_spacing + 0.1F;
}

/* The environment at a cluster's cells, in fixed point with these steps. */
constexpr float RK_COORDINATE_STEP = 1.0F / 1024;
constexpr float RK_TERRAIN_STEP = 1.0F / 128;
typedef struct {
    int16_t coordinates[RK_COORDINATE_COUNT];
    int16_t terrain_means[RK_TERRAIN_FIELD_COUNT], terrain_deviations[RK_TERRAIN_FIELD_COUNT];
} rk_cluster_environment;

/* A cell of a species' footprint, at RK_FOOTPRINT_RESOLUTION. */
typedef struct {
    rk_point center;
    rk_vector position;
    rk_cell cell;
    uint32_t record_count;
    uint32_t cluster; /* the index of the cluster that contains it */
    bool is_on_land, is_in_realm;
} rk_recorded_cell;

/* One species' row of the tensor auto.profiles. */
typedef struct {
    float scale_km;
    float effort_fraction[RK_SMOOTHING_COUNT]; /* its fraction of all species' cells around its clusters */
    float is_sparse; /* 1 to score by distance alone, for one cell (up to four in format version 1); or 0 */
    float has_niche; /* 1 or 0 */
    float intercepts[RK_NICHE_FIT_COUNT];
    float low_logits[RK_NICHE_FIT_COUNT]; /* the 10th percentile of each fit's logits at the clusters */
    float features[RK_SPECIES_FEATURE_COUNT];
    rk_terrain_profile terrain;
} rk_profile;

/* The clusters of one species while it is being fitted. */
typedef struct {
    rk_profile *profile; /* borrowed; starts zeroed */
    rk_realm realm;
    size_t count;
    rk_cluster clusters[RK_MAX_CLUSTERS];
    rk_cluster_environment environments[RK_MAX_CLUSTERS];
    rk_vector positions[RK_MAX_CLUSTERS];
    rk_point seeds[RK_MAX_CLUSTERS]; /* each cluster's cell with most records, where covariates are sampled */
    float cell_counts[RK_MAX_CLUSTERS];
} rk_cluster_list;

/* Clusters the cells of `footprint`, without its outliers, into `list`, whose `profile` must be set. Computes
 * the scale, the terrain profile, and the features that depend only on the cells. */
rk_status rk_cluster_list_build(rk_context *ctx, const rk_region *land, rk_footprint footprint,
                                rk_random random, rk_cluster_list *list);

/* Fills list->environments and the terrain profile, from the clustered `cells` and a random background. */
rk_status rk_terrain_fit(rk_context *ctx, const rk_region *land, const rk_recorded_cell *cells,
                         size_t cell_count, rk_random random, rk_cluster_list *list);

/* Fits *out to the clusters of `list`, whose environments must be filled. */
void rk_envelope_fit(const rk_cluster_list *list, rk_envelope *out);

/* Returns the mean and standard deviation, over the clusters, of the rk_cluster_feature `feature`. */
rk_moments rk_cluster_list_compute_moments(const rk_cluster_list *list, size_t feature);

/* Computes the land and effort features from `covariates`, which are those at list->seeds. */
void rk_cluster_list_add_effort(const rk_block_covariates *covariates, float log_effort_correction,
                                rk_cluster_list *list);

/* Fits the niche regressions: fills terms[grids->column_count] and the niche features, and sets has_niche.
 * Does nothing if the layers lack values at over a third of the clusters, or at nearly all background points.
 * `covariates` are those at list->seeds, and `scratch` has the same size. */
rk_status rk_niche_fit(rk_context *ctx, const rk_covariate_grids *grids, const rk_model *model,
                       const rk_block_covariates *covariates, rk_block_covariates *scratch, rk_random random,
                       rk_cluster_list *list, rk_niche_term *terms);

/* The features treat a freshwater species as a land species. Only its mask differs. */
static inline rk_realm rk_get_feature_realm(rk_realm realm) {
    return realm & RK_REALM_FRESHWATER ? RK_REALM_LAND : realm;
}

/* Returns the fraction of an area that is in `realm`. */
static inline float rk_get_realm_fraction(rk_realm realm, float land_fraction) {
    return realm == RK_REALM_LAND ? land_fraction : realm == RK_REALM_SEA ? 1 - land_fraction : 1;
}

/* Added before taking logarithms, to keep them finite. Cluster features and point features must agree. */
constexpr float RK_EXPECTED_FLOOR = 0.05F;
constexpr float RK_ROUGHNESS_FLOOR = 1e-3F;

/* Returns the rank by area, 1 being the largest, of landmass number `landmass`. An island that the coastline
 * data lacks (number 0) ranks below all others. For a species that is not terrestrial, the rank is 1. */
static inline float rk_get_landmass_rank(rk_realm realm, float landmass) {
    return realm != RK_REALM_LAND ? 1 : landmass > 0 ? landmass : 4096;
}
