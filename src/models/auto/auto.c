#include "models/auto/auto.h"

#include "base/memory.h"
#include "geodata/environment.h"
#include "kernels/kernels.h"
#include "models/auto/coarse_to_fine.h"
#include "models/auto/fitting.h"
#include "models/auto/gather.h"
#include "models/auto/state.h"
#include "models/interface.h"

#include <string.h>

/* The start of a block's scratch memory. Two rk_block_covariates follow: one without predictors, for
 * rk_species_scoring.gathered_covariates, and the block's own. */
typedef struct {
    alignas(64) rk_features features;
    rk_niche_sums niche;
    rk_environment_rows environments[2], gathered_environment; /* the first two are on land and at sea */
    rk_species_clusters expanded_clusters;
    size_t expanded_species; /* 1 + the species of `expanded_clusters` and `niche`, or 0 */
    bool has_environment[2];
    rk_cap cap;
} block_scratch;

static rk_status open_model(rk_context *ctx, rk_model *model) {
    RK_TRY(rk_auto_state_open(ctx, model));
    const rk_auto_state *state = model->state;
    model->has_habitat = state->calibrations[RK_HABITAT_CALIBRATION].width > 0;
    model->scratch_bytes = sizeof(block_scratch) + sizeof(rk_block_covariates) +
                           rk_block_covariates_get_size(&state->grids, model);
    return RK_OK;
}

static rk_block_covariates *get_covariates(const rk_block *block) {
    return (void *)((char *)block->scratch + sizeof(block_scratch) + sizeof(rk_block_covariates));
}

static rk_status prepare_block(rk_context *ctx, const rk_model *model, rk_block *block) {
    const rk_auto_state *state = model->state;
    rk_block_covariates *covariates = get_covariates(block);
    rk_vector positions[RK_BLOCK_POINTS];
    RK_TRY(
        rk_block_covariates_fill(ctx, &state->grids, model, block->points, block->point_count, covariates));
    for (size_t i = 0; i < block->point_count; i++)
        positions[i] = (rk_vector){covariates->geometry.position[0][i], covariates->geometry.position[1][i],
                                   covariates->geometry.position[2][i]};
    block_scratch *scratch = block->scratch;
    scratch->has_environment[false] = scratch->has_environment[true] = false;
    scratch->expanded_species = 0;
    scratch->cap = rk_cap_from_vectors(positions, block->point_count);
    return RK_OK;
}

static bool support_intersects_cap(const rk_model *model, size_t species, rk_cap cap) {
    const rk_auto_state *state = model->state;
    double max_distance_km = cap.radius_km + RK_SUPPORT_RADIUS_SCALES * state->profiles[species].scale_km;
    for (size_t s = state->cluster_offsets[species]; s < state->cluster_offsets[species + 1]; s++) {
        const float *position = state->clusters[s].position;
        if (rk_get_squared_chord_km2((rk_vector){position[0], position[1], position[2]}, cap.center) <
            max_distance_km * max_distance_km)
            return true;
    }
    return false;
}

/* Evaluates the species' niche on the prepared `block`, and returns the inputs for computing its features. */
static rk_species_scoring begin_scoring(const rk_model *model, rk_block *block, size_t species) {
    const rk_auto_state *state = model->state;
    block_scratch *scratch = block->scratch;
    size_t first = state->cluster_offsets[species], column_count = state->grids.column_count;
    rk_species_view view = {.profile = &state->profiles[species],
                            .realm =
                                rk_get_feature_realm(rk_footprints_get(&model->footprints, species).realm),
                            .clusters = state->clusters + first,
                            .environments = state->environments + first,
                            .expanded = &scratch->expanded_clusters,
                            .terms = state->terms + species * column_count,
                            .cluster_count = state->cluster_offsets[species + 1] - first,
                            .term_count = column_count};
    const rk_block_covariates *covariates = get_covariates(block);
    bool is_sea = view.profile->terrain.is_sea > 0;
    if (!scratch->has_environment[is_sea])
        rk_sample_environment(block->points, block->point_count, is_sea, &scratch->environments[is_sea]);
    scratch->has_environment[is_sea] = true;
    if (scratch->expanded_species != species + 1) {
        rk_species_view_expand_clusters(&view, &scratch->expanded_clusters);
        if (rk_species_has_niche(&view))
            rk_get_kernels()->sum_niche(covariates->predictors, block->point_count, view.terms, column_count,
                                        &scratch->niche);
    }
    scratch->expanded_species = species + 1;
    return (rk_species_scoring){.calibration = &state->calibrations[RK_RANGE_CALIBRATION],
                                .species = view,
                                .covariates = covariates,
                                .environment = &scratch->environments[is_sea],
                                .gathered_environment = &scratch->gathered_environment,
                                .niche = &scratch->niche,
                                .gathered_covariates = (void *)(scratch + 1),
                                .features = &scratch->features};
}

static const rk_features *compute_features(const rk_model *model, rk_block *block, size_t species) {
    rk_species_scoring scoring = begin_scoring(model, block, species);
    rk_features_compute(&scoring.species, scoring.covariates, scoring.environment, scoring.niche,
                        block->point_count, scoring.features);
    return scoring.features;
}

rk_status rk_auto_compute_features(rk_context *ctx, const rk_model *model, rk_scorer *scorer, size_t thread,
                                   const rk_point *points, size_t point_count, size_t species,
                                   const rk_features **out) {
    rk_block *block = nullptr;
    RK_TRY(rk_scorer_prepare_block(ctx, scorer, thread, points, point_count, &block));
    *out = compute_features(model, block, species);
    return RK_OK;
}

/* Scores a species that has too few cells for the calibration. `squared_distances`
 * are to the nearest cluster, in scales. The score is 0.5 at two scales. */
static void score_by_distance(const float *squared_distances, size_t point_count, float *scores) {
    for (size_t i = 0; i < point_count; i++)
        scores[i] = 4 / (4 + squared_distances[i]);
}

/* Implements score_cells. If `query` is nullptr, every point gets its exact score. */
static void score_species(const rk_model *model, rk_block *block, size_t species, const rk_cell_query *query,
                          float *scores) {
    const rk_auto_state *state = model->state;
    bool is_sparse = state->profiles[species].is_sparse > 0;
    if (!support_intersects_cap(model, species, ((const block_scratch *)block->scratch)->cap)) {
        memset(scores, 0, sizeof(rk_row));
        return;
    }
    rk_species_scoring scoring = begin_scoring(model, block, species);
    if (query && !is_sparse) {
        rk_score_coarse_to_fine(&scoring, query, block->point_count, scores);
        return;
    }
    const rk_features *features = compute_features(model, block, species);
    if (is_sparse) {
        score_by_distance(features->cluster_sums.nearest, block->point_count, scores);
    } else {
        rk_compute_logits(&scoring, block->point_count, scores);
        rk_get_kernels()->sigmoid(scores, block->point_count);
    }
    for (size_t i = 0; i < block->point_count; i++)
        scores[i] *= features->taper[i];
}

static rk_status score_block(rk_context *, const rk_model *model, rk_block *block, const size_t *species,
                             size_t species_count) {
    for (size_t s = 0; s < species_count; s++)
        score_species(model, block, species[s], nullptr, block->scores[s]);
    return RK_OK;
}

static void find_habitat(const rk_model *model, rk_block *block, size_t species, const bool *is_in_range,
                         bool *is_habitat) {
    const rk_auto_state *state = model->state;
    rk_species_scoring scoring = begin_scoring(model, block, species);
    rk_index_list range = {};
    rk_row logits;
    for (size_t i = 0; i < block->point_count; i++)
        if (is_in_range[i])
            range.indexes[range.count++] = (uint16_t)i;
    size_t padded_count = rk_index_list_pad(&range);
    rk_point_geometry_rows *geometry = &scoring.gathered_covariates->geometry;
    rk_gather_rows(scoring.covariates->geometry.position, sizeof geometry->position, range.indexes,
                   padded_count, geometry->position);
    rk_gather_rows(scoring.environment, offsetof(rk_environment_rows, coordinates), range.indexes,
                   padded_count, scoring.gathered_environment);
    rk_compute_terrain_features(&scoring.species, geometry, scoring.gathered_environment, padded_count,
                                scoring.features->rows);
    rk_get_kernels()->calibrate(&state->calibrations[RK_HABITAT_CALIBRATION], scoring.features->rows,
                                RK_TERRAIN_FEATURE_COUNT, padded_count, logits);
    for (size_t i = 0; i < range.count; i++)
        is_habitat[range.indexes[i]] = logits[i] >= 0;
}

static double estimate_f1(const rk_model *model, size_t species, rk_range_areas areas) {
    const rk_auto_state *state = model->state;
    const rk_calibration *calibration = &state->calibrations[RK_QUALITY_CALIBRATION];
    rk_row features[RK_QUALITY_FEATURE_COUNT] = {}, logits;
    if (calibration->width == 0)
        return NAN;
    rk_compute_quality_features(&state->profiles[species], areas, features);
    rk_get_kernels()->calibrate(calibration, features, RK_QUALITY_FEATURE_COUNT, 1, logits);
    return areas.range_km2 > 0 ? 1 / (1 + exp(-(double)logits[0])) : 0;
}

const rk_model_kind rk_auto_kind = {
    .name = "auto",
    .default_rule = "calibrated",
    .accepts_layers = true,
    .accepts_categorical = true,
    .supports_fine_resolution = true,
    .is_calibrated = true,
    .counts_distinct_points = true,
    .fit = rk_auto_fit,
    .migrate = rk_auto_migrate_tensors,
    .open = open_model,
    .prepare_block = prepare_block,
    .score_block = score_block,
    .find_habitat = find_habitat,
    .estimate_f1 = estimate_f1,
    .score_cells = score_species,
    .support_intersects_cap = support_intersects_cap,
};
