/* The features that come from the embedded environment. */
#include "base/memory.h"
#include "geodata/environment.h"
#include "kernels/kernels.h"
#include "models/auto/features.h"

#include <string.h>

void rk_species_view_expand_clusters(const rk_species_view *species, rk_species_clusters *out) {
    const rk_terrain_profile *terrain = &species->profile->terrain;
    out->clusters = species->clusters;
    out->count = species->cluster_count;
    out->scale_km = species->profile->scale_km;
    out->detour_km = terrain->is_sea * RK_DETOUR_UNIT_KM;
    out->chord_gain = rk_terrain_profile_get_chord_gain(terrain);
    out->turnover_bandwidth = rk_terrain_profile_get_turnover_bandwidth(terrain);
    for (size_t s = 0; s < out->count; s++)
        for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
            out->coordinates[s][k] = RK_COORDINATE_STEP * (float)species->environments[s].coordinates[k];
    const rk_terrain_response *height = &terrain->responses[RK_TERRAIN_HEIGHT];
    float bandwidth = 0.6F / (height->lower_gain + height->upper_gain + 1e-3F) +
                      RK_TERRAIN_RESOLUTIONS[RK_TERRAIN_HEIGHT] / 2;
    for (size_t s = 0; s < out->count; s++) {
        float variances[RK_TERRAIN_FIELD_COUNT];
        for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++) {
            float mean = RK_TERRAIN_STEP * (float)species->environments[s].terrain_means[field];
            float deviation = RK_TERRAIN_STEP * (float)species->environments[s].terrain_deviations[field];
            variances[field] = deviation * deviation;
            out->terrain_means[s][field] = mean;
            out->terrain_mean_squares[s][field] = mean * mean + variances[field];
        }
        out->height_precisions[s] = 1 / (variances[RK_TERRAIN_HEIGHT] + bandwidth * bandwidth);
    }
}

void rk_compute_terrain_features(const rk_species_view *species, const rk_point_geometry_rows *geometry,
                                 const rk_environment_rows *environment, size_t point_count,
                                 rk_row *restrict rows) {
    const rk_kernel_set *kernels = rk_get_kernels();
    const rk_terrain_profile *profile = &species->profile->terrain;
    rk_terrain_sums sums;
    kernels->sum_terrain(geometry, environment, point_count, species->expanded, &sums);
    kernels->logarithm(sums.total_weight, 1, 0.01F, point_count, rows[RK_TERRAIN_FEATURE_WEIGHT]);
    kernels->logarithm(sums.nearest, 1, 0.1F, point_count, rows[RK_TERRAIN_FEATURE_NEAREST]);
    kernels->logarithm(sums.height_density, 1, 0.02F, point_count, rows[RK_TERRAIN_FEATURE_HEIGHT_DENSITY]);
    kernels->logarithm(sums.joint_nearest, 1, 0.2F, point_count, rows[RK_TERRAIN_FEATURE_JOINT_NEAREST]);
    kernels->logarithm(environment->ruggedness, 1, 0.5F, point_count, rows[RK_TERRAIN_FEATURE_RUGGEDNESS]);
    for (size_t i = 0; i < point_count; i++)
        rows[RK_TERRAIN_FEATURE_IS_SEA][i] = profile->is_sea;
    for (size_t field = 0; field < RK_TERRAIN_FIELD_COUNT; field++) {
        rk_row *out = rows + RK_TERRAIN_FEATURE_FIELDS + field * RK_FIELD_FEATURE_COUNT;
        float min_variance = RK_TERRAIN_RESOLUTIONS[field] * RK_TERRAIN_RESOLUTIONS[field];
        memcpy(out[RK_FIELD_VALUE], environment->terrain[field], point_count * sizeof(float));
        kernels->evaluate_response(&profile->responses[field], environment->terrain[field], point_count,
                                   out[RK_FIELD_RANK], out[RK_FIELD_LOG_RATIO]);
        for (size_t i = 0; i < point_count; i++) {
            float z = (environment->terrain[field][i] - sums.mean[field][i]) /
                      sqrtf(sums.variance[field][i] + min_variance);
            out[RK_FIELD_Z_SCORE][i] = z / (1 + fabsf(z) / 4);
        }
        kernels->logarithm(sums.variance[field], 1 / min_variance, 1, point_count, out[RK_FIELD_VARIANCE]);
    }
}
