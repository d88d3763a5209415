/* The calibration's input features for one species at a block of points. docs/default-model.md defines each.
 * The calibration in a model file depends on this list, so changing it needs a new format version. */
#pragma once

#include "models/auto/profile.h"

/* The features of each rk_terrain_field. */
typedef enum {
    RK_FIELD_VALUE,
    RK_FIELD_RANK,
    RK_FIELD_LOG_RATIO,
    RK_FIELD_Z_SCORE,
    RK_FIELD_VARIANCE,

    RK_FIELD_FEATURE_COUNT
} rk_field_feature;

/* The features that are cheap enough to compute throughout a range, for its habitat. */
typedef enum {
    RK_TERRAIN_FEATURE_WEIGHT,
    RK_TERRAIN_FEATURE_NEAREST,
    RK_TERRAIN_FEATURE_RUGGEDNESS,
    RK_TERRAIN_FEATURE_IS_SEA,
    RK_TERRAIN_FEATURE_HEIGHT_DENSITY,
    RK_TERRAIN_FEATURE_JOINT_NEAREST,
    RK_TERRAIN_FEATURE_FIELDS,
    RK_TERRAIN_FEATURE_COUNT =
        RK_TERRAIN_FEATURE_FIELDS + (int)RK_TERRAIN_FIELD_COUNT * RK_FIELD_FEATURE_COUNT
} rk_terrain_feature;

typedef enum {
    RK_FEATURE_NEAREST,
    RK_FEATURE_SECOND_NEAREST,
    RK_FEATURE_NEAREST_KM,
    RK_FEATURE_DENSITY,
    RK_FEATURE_RESULTANT_LENGTH = RK_FEATURE_DENSITY + RK_BANDWIDTH_COUNT,
    RK_FEATURE_MIN_SECTOR_DENSITY = RK_FEATURE_RESULTANT_LENGTH + RK_BANDWIDTH_COUNT - 1,
    RK_FEATURE_MAX_TWO_SIDED_DENSITY,
    RK_FEATURE_LANDMASS_FRACTION,
    RK_FEATURE_NEAR_LANDMASS_FRACTION,
    RK_FEATURE_LANDMASS_RANK,
    RK_FEATURE_REALM_FRACTION,
    RK_FEATURE_EXPECTED_CELLS = RK_FEATURE_REALM_FRACTION + RK_SMOOTHING_COUNT,
    /* The means, over nearby clusters, of each rk_cluster_feature before RK_CLUSTER_NICHE_LOGIT. */
    RK_FEATURE_NEAR_CLUSTERS = RK_FEATURE_EXPECTED_CELLS + RK_SMOOTHING_COUNT,
    /* Each rk_species_feature before RK_SPECIES_NICHE_CONTRAST. */
    RK_FEATURE_SPECIES = RK_FEATURE_NEAR_CLUSTERS + RK_CLUSTER_NICHE_LOGIT,
    /* Format version 1 lacks those from here up to RK_FEATURE_HAS_NICHE. */
    RK_FEATURE_NEAREST_TURNOVER = RK_FEATURE_SPECIES + RK_SPECIES_NICHE_CONTRAST,
    RK_FEATURE_SECOND_NEAREST_TURNOVER,
    RK_FEATURE_TURNOVER_SPACING,
    RK_FEATURE_TURNOVER_DENSITY,
    RK_FEATURE_HULL_DISTANCE = RK_FEATURE_TURNOVER_DENSITY + 3,
    RK_FEATURE_POSITION_MAHALANOBIS,
    RK_FEATURE_TURNOVER_MAHALANOBIS,
    RK_FEATURE_FAUNA, /* each fauna field at the point, and then its mean over the clusters */
    RK_FEATURE_TERRAIN = RK_FEATURE_FAUNA + 2 * (int)RK_FAUNA_FIELD_COUNT, /* each rk_terrain_feature */

    /* The following are 0 if the species has no niche, or the point has no predictor values. */
    RK_FEATURE_HAS_NICHE = RK_FEATURE_TERRAIN + RK_TERRAIN_FEATURE_COUNT,
    /* Three for each fit, and for the first fit on ring means: the logit, its difference from the nearby
       clusters' mean, and its difference from rk_profile.low_logits. */
    RK_FEATURE_NICHE,
    RK_FEATURE_MAX_EXCESS = RK_FEATURE_NICHE + 3 * (RK_NICHE_FIT_COUNT + 1),
    RK_FEATURE_MEAN_EXCESS,
    RK_FEATURE_ROUGHNESS,
    RK_FEATURE_NICHE_ROUGHNESS,
    RK_FEATURE_NEAR_CLUSTER_ROUGHNESS,
    RK_FEATURE_SPECIES_NICHE = RK_FEATURE_NEAR_CLUSTER_ROUGHNESS + 2,
    RK_FEATURE_COUNT = RK_FEATURE_SPECIES_NICHE + RK_SPECIES_FEATURE_COUNT - RK_SPECIES_NICHE_CONTRAST
} rk_auto_feature;

/* The inputs of the expected F1. calibration/quality.py computes them in the same way. */
typedef enum {
    RK_QUALITY_CORE_FRACTION,  /* of the range's area */
    RK_QUALITY_RANGE_FRACTION, /* of the possible range's area */
    RK_QUALITY_AREA,           /* ln(km² + 1) of the range */
    RK_QUALITY_IS_SEA,
    RK_QUALITY_TURNOVER_SPACING,
    RK_QUALITY_FAUNA,
    RK_QUALITY_SPECIES = RK_QUALITY_FAUNA +
                         RK_FAUNA_FIELD_COUNT, /* each rk_species_feature before RK_SPECIES_NICHE_CONTRAST */
    RK_QUALITY_FEATURE_COUNT = RK_QUALITY_SPECIES + RK_SPECIES_NICHE_CONTRAST
} rk_quality_feature;

/* Sets the first element of each of rows[rk_quality_feature]. */
void rk_compute_quality_features(const rk_profile *profile, rk_range_areas areas, rk_row *rows);

/* One species' data, borrowed from the model's tensors. */
typedef struct {
    const rk_profile *profile;
    rk_realm realm;
    const rk_cluster *clusters;
    const rk_cluster_environment *environments;
    const rk_species_clusters *expanded; /* from rk_species_view_expand_clusters */
    const rk_niche_term *terms;
    size_t cluster_count, term_count;
} rk_species_view;

/* Scores taper to 0 between these distances from the nearest cluster, in scales. */
constexpr float RK_TAPER_START_SCALES = 5.5F;
constexpr float RK_SUPPORT_RADIUS_SCALES = 7;

typedef struct {
    rk_row rows[RK_FEATURE_COUNT];
    rk_row taper; /* multiplies the score; 0 to 1 */
    rk_cluster_sums cluster_sums;

    size_t row_count; /* the number of filled rows; the other features are 0 */
} rk_features;

static inline bool rk_species_has_niche(const rk_species_view *species) {
    return species->profile->has_niche > 0 && species->term_count > 0;
}

/* Converts the species' clusters to the form that the kernels read. */
void rk_species_view_expand_clusters(const rk_species_view *species, rk_species_clusters *out);

/* Fills rows[rk_terrain_feature] for `point_count` points. */
void rk_compute_terrain_features(const rk_species_view *species, const rk_point_geometry_rows *geometry,
                                 const rk_environment_rows *environment, size_t point_count, rk_row *rows);

/* Fills *out for `point_count` points. It reads `niche` only if the species has one, and never reads
 * covariates->predictors. */
void rk_features_compute(const rk_species_view *species, const rk_block_covariates *covariates,
                         const rk_environment_rows *environment, const rk_niche_sums *niche,
                         size_t point_count, rk_features *out);
