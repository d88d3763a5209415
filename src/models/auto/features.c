#include "models/auto/features.h"

#include "base/memory.h"
#include "kernels/kernels.h"

#include <stdcountof.h>
#include <string.h>

/* Sets the first `point_count` elements of each rows[r] to values[r]. */
static void broadcast_values(const float *values, size_t row_count, size_t point_count, rk_row *rows) {
    for (size_t row = 0; row < row_count; row++)
        for (size_t i = 0; i < point_count; i++)
            rows[row][i] = values[row];
}

static void compute_position_features(const rk_species_view *species, const rk_cluster_sums *restrict sums,
                                      size_t point_count, rk_row *restrict rows) {
    const rk_kernel_set *kernels = rk_get_kernels();
    float scale_km = species->profile->scale_km;
    kernels->logarithm(sums->nearest, 1, 0.03F, point_count, rows[RK_FEATURE_NEAREST]);
    kernels->logarithm(sums->second_nearest, 1, 0.03F, point_count, rows[RK_FEATURE_SECOND_NEAREST]);
    kernels->logarithm(sums->nearest, scale_km * scale_km, 30, point_count, rows[RK_FEATURE_NEAREST_KM]);
    for (size_t k = 0; k < RK_BANDWIDTH_COUNT; k++)
        kernels->logarithm(sums->density[k], 1, 1e-4F, point_count, rows[RK_FEATURE_DENSITY + k]);
    memcpy(rows + RK_FEATURE_RESULTANT_LENGTH, sums->resultant_length, sizeof sums->resultant_length);

    float *min_sector = rows[RK_FEATURE_MIN_SECTOR_DENSITY],
          *max_two_sided = rows[RK_FEATURE_MAX_TWO_SIDED_DENSITY];
    for (size_t i = 0; i < point_count; i++) {
        float min_density = INFINITY, max_density = 0;
        for (size_t axis = 0; axis < RK_SECTOR_COUNT / 2; axis++) {
            float axis_density = RK_MIN(sums->sectors[axis][i], sums->sectors[axis + RK_SECTOR_COUNT / 2][i]);
            min_density = RK_MIN(min_density, axis_density);
            max_density = RK_MAX(max_density, axis_density);
        }
        min_sector[i] = min_density, max_two_sided[i] = max_density;
    }
    kernels->logarithm(min_sector, 1, 0.02F, point_count, min_sector);
    kernels->logarithm(max_two_sided, 1, 0.02F, point_count, max_two_sided);
}

static void compute_land_features(const rk_species_view *species, const rk_block_covariates *covariates,
                                  const rk_cluster_sums *sums, size_t point_count, rk_row *restrict rows) {
    const rk_kernel_set *kernels = rk_get_kernels();
    float inverse_cluster_count = 1 / (float)species->cluster_count;
    kernels->logarithm(sums->same_landmass, inverse_cluster_count, 0.3F * inverse_cluster_count, point_count,
                       rows[RK_FEATURE_LANDMASS_FRACTION]);
    memcpy(rows[RK_FEATURE_NEAR_LANDMASS_FRACTION], sums->near_same_landmass, sizeof(rk_row));
    for (size_t i = 0; i < point_count; i++)
        rows[RK_FEATURE_LANDMASS_RANK][i] =
            rk_get_landmass_rank(species->realm, covariates->geometry.landmass[i]);
    kernels->logarithm(rows[RK_FEATURE_LANDMASS_RANK], 1, 0, point_count, rows[RK_FEATURE_LANDMASS_RANK]);
    for (size_t k = 0; k < RK_SMOOTHING_COUNT; k++) {
        for (size_t i = 0; i < point_count; i++)
            rows[RK_FEATURE_REALM_FRACTION + k][i] =
                rk_get_realm_fraction(species->realm, covariates->land_fraction[k][i]);
        kernels->logarithm(covariates->effort[k], species->profile->effort_fraction[k], RK_EXPECTED_FLOOR,
                           point_count, rows[RK_FEATURE_EXPECTED_CELLS + k]);
    }
}

/* Fills one fit's three rows of RK_FEATURE_NICHE. `sums` are its logits without the intercept. */
static void compute_logit_features(const rk_profile *profile, size_t fit, const float *sums,
                                   const float *nearby_logits, size_t point_count, rk_row *restrict rows) {
    for (size_t i = 0; i < point_count; i++) {
        rows[0][i] = sums[i] + profile->intercepts[fit];
        rows[1][i] = rows[0][i] - nearby_logits[i];
        rows[2][i] = rows[0][i] - profile->low_logits[fit];
    }
}

static void compute_niche_features(const rk_species_view *species, const rk_block_covariates *covariates,
                                   const rk_niche_sums *niche, size_t point_count, rk_features *out) {
    const rk_kernel_set *kernels = rk_get_kernels();
    rk_row *rows = out->rows;
    float inverse_term_count = 1 / (float)species->term_count;

    for (size_t i = 0; i <= RK_NICHE_FIT_COUNT; i++) {
        size_t fit = i % RK_NICHE_FIT_COUNT;
        compute_logit_features(species->profile, fit,
                               i < RK_NICHE_FIT_COUNT ? niche->fits[fit] : niche->smooth_fit,
                               out->cluster_sums.features[RK_CLUSTER_NICHE_LOGIT + fit], point_count,
                               rows + RK_FEATURE_NICHE + 3 * i);
    }
    kernels->logarithm(niche->max_excess, 1, 0.1F, point_count, rows[RK_FEATURE_MAX_EXCESS]);
    kernels->logarithm(niche->total_excess, inverse_term_count, 0.02F, point_count,
                       rows[RK_FEATURE_MEAN_EXCESS]);
    kernels->logarithm(covariates->roughness, 1, RK_ROUGHNESS_FLOOR, point_count, rows[RK_FEATURE_ROUGHNESS]);
    kernels->logarithm(niche->roughness, inverse_term_count, RK_ROUGHNESS_FLOOR, point_count,
                       rows[RK_FEATURE_NICHE_ROUGHNESS]);
    memcpy(rows + RK_FEATURE_NEAR_CLUSTER_ROUGHNESS, out->cluster_sums.features + RK_CLUSTER_ROUGHNESS,
           2 * sizeof(rk_row));
    broadcast_values(species->profile->features + RK_SPECIES_NICHE_CONTRAST,
                     RK_FEATURE_COUNT - RK_FEATURE_SPECIES_NICHE, point_count,
                     rows + RK_FEATURE_SPECIES_NICHE);
    memcpy(rows[RK_FEATURE_HAS_NICHE], covariates->has_values, sizeof(rk_row));
    for (size_t i = 0; i < point_count; i++)
        for (size_t row = RK_FEATURE_NICHE; covariates->has_values[i] == 0 && row < RK_FEATURE_COUNT; row++)
            rows[row][i] = 0;
}

static void compute_turnover_features(const rk_species_view *species, const rk_cluster_sums *sums,
                                      size_t point_count, rk_row *rows) {
    const rk_kernel_set *kernels = rk_get_kernels();
    float log_bandwidth = logf(species->expanded->turnover_bandwidth);
    kernels->logarithm(sums->nearest_turnover, 1, 0.02F, point_count, rows[RK_FEATURE_NEAREST_TURNOVER]);
    kernels->logarithm(sums->second_nearest_turnover, 1, 0.02F, point_count,
                       rows[RK_FEATURE_SECOND_NEAREST_TURNOVER]);
    broadcast_values(&log_bandwidth, 1, point_count, rows + RK_FEATURE_TURNOVER_SPACING);
    for (size_t k = 0; k < countof(sums->turnover_density); k++)
        kernels->logarithm(sums->turnover_density[k], 1, 1e-3F, point_count,
                           rows[RK_FEATURE_TURNOVER_DENSITY + k]);
}

static void compute_envelope_features(const rk_terrain_profile *profile,
                                      const rk_point_geometry_rows *geometry,
                                      const rk_environment_rows *environment, size_t point_count,
                                      rk_row *rows) {
    const rk_kernel_set *kernels = rk_get_kernels();
    rk_envelope_distances distances;
    kernels->measure_envelope(geometry, environment, point_count, &profile->envelope, &distances);
    memcpy(rows[RK_FEATURE_HULL_DISTANCE], distances.hull, point_count * sizeof(float));
    kernels->logarithm(distances.position, 1, 0.3F, point_count, rows[RK_FEATURE_POSITION_MAHALANOBIS]);
    kernels->logarithm(distances.turnover, 1, 0.3F, point_count, rows[RK_FEATURE_TURNOVER_MAHALANOBIS]);
    for (size_t field = 0; field < RK_FAUNA_FIELD_COUNT; field++)
        memcpy(rows[RK_FEATURE_FAUNA + field], environment->fauna[field], point_count * sizeof(float));
    broadcast_values(profile->fauna_means, RK_FAUNA_FIELD_COUNT, point_count,
                     rows + RK_FEATURE_FAUNA + RK_FAUNA_FIELD_COUNT);
}

void rk_features_compute(const rk_species_view *species, const rk_block_covariates *covariates,
                         const rk_environment_rows *environment, const rk_niche_sums *niche,
                         size_t point_count, rk_features *out) {
    rk_get_kernels()->sum_clusters(&covariates->geometry, environment, point_count, species->expanded,
                                   &out->cluster_sums);
    const float squared_support_radius = RK_SUPPORT_RADIUS_SCALES * RK_SUPPORT_RADIUS_SCALES,
                taper_width = squared_support_radius - RK_TAPER_START_SCALES * RK_TAPER_START_SCALES;
    for (size_t i = 0; i < point_count; i++)
        out->taper[i] = RK_CLAMP((squared_support_radius - out->cluster_sums.nearest[i]) / taper_width, 0, 1);
    compute_position_features(species, &out->cluster_sums, point_count, out->rows);
    compute_land_features(species, covariates, &out->cluster_sums, point_count, out->rows);
    memcpy(out->rows + RK_FEATURE_NEAR_CLUSTERS, out->cluster_sums.features,
           RK_CLUSTER_NICHE_LOGIT * sizeof(rk_row));
    broadcast_values(species->profile->features, RK_SPECIES_NICHE_CONTRAST, point_count,
                     out->rows + RK_FEATURE_SPECIES);
    compute_turnover_features(species, &out->cluster_sums, point_count, out->rows);
    compute_envelope_features(&species->profile->terrain, &covariates->geometry, environment, point_count,
                              out->rows);
    rk_compute_terrain_features(species, &covariates->geometry, environment, point_count,
                                out->rows + RK_FEATURE_TERRAIN);
    out->row_count = rk_species_has_niche(species) ? RK_FEATURE_COUNT : RK_FEATURE_HAS_NICHE;
    if (out->row_count == RK_FEATURE_COUNT)
        compute_niche_features(species, covariates, niche, point_count, out);
}

void rk_compute_quality_features(const rk_profile *profile, rk_range_areas areas, rk_row *rows) {
    rows[RK_QUALITY_CORE_FRACTION][0] = (float)(areas.core_km2 / (areas.range_km2 + 1));
    rows[RK_QUALITY_RANGE_FRACTION][0] = (float)(areas.range_km2 / (areas.possible_km2 + 1));
    rows[RK_QUALITY_AREA][0] = (float)log1p(areas.range_km2);
    rows[RK_QUALITY_IS_SEA][0] = profile->terrain.is_sea;
    rows[RK_QUALITY_TURNOVER_SPACING][0] = logf(rk_terrain_profile_get_turnover_bandwidth(&profile->terrain));
    broadcast_values(profile->terrain.fauna_means, RK_FAUNA_FIELD_COUNT, 1, rows + RK_QUALITY_FAUNA);
    broadcast_values(profile->features, RK_SPECIES_NICHE_CONTRAST, 1, rows + RK_QUALITY_SPECIES);
}
