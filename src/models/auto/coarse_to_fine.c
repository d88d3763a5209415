#include "models/auto/coarse_to_fine.h"

#include "base/memory.h"
#include "geodata/environment.h"
#include "grid/neighbors.h"
#include "kernels/kernels.h"
#include "models/auto/gather.h"

#include <stdcountof.h>

#include <string.h>

/* A pass groups the cells by a common ancestor, and scores one cell of each group: its probe. As terrain and
 * layers vary between cells, the probe is the most suitable cell when testing for OUTSIDE, and the least
 * suitable for INSIDE. A group is classified if its own and its neighbors' probes are all beyond the
 * thresholds by a margin. */
typedef struct {
    int ancestor_depth; /* resolutions between a cell and that ancestor */
    size_t group_size;
    float margin; /* in logits */
} pass_config;
static const pass_config PASSES[] = {{2, 49, 3.0F}, {1, 7, 1.2F}};

/* Probes that are further apart could miss a whole patch of the range. */
constexpr double MAX_PROBE_SPACING_SCALES = 1;

typedef enum { OUTSIDE = -1, INSIDE = 1 } range_side;

constexpr size_t MAX_GROUPS = RK_TILE_CELL_COUNT / 7;
constexpr uint16_t NO_PROBE = RK_BLOCK_POINTS;
constexpr size_t MIN_POINTS_TO_PROBE = 24;

typedef struct {
    size_t count;
    uint16_t offsets[MAX_GROUPS + 1]; /* of each group in the list of pending points */
    uint16_t probes[MAX_GROUPS];
} cell_groups;

typedef struct {
    const rk_species_scoring *scoring;
    const rk_cell_query *query;
    float *scores;
    float min_logit, max_logit; /* the query's thresholds, as logits */
    rk_index_list pending;      /* the points that are not yet classified */
    bool is_scored[RK_BLOCK_POINTS], is_classified[RK_BLOCK_POINTS];
    rk_row logits, taper, suitability;
} refinement_state;

void rk_compute_logits(const rk_species_scoring *scoring, size_t point_count, float *logits) {
    rk_get_kernels()->calibrate(scoring->calibration, scoring->features->rows, scoring->features->row_count,
                                point_count, logits);
    const rk_terrain_profile *profile = &scoring->species.profile->terrain;
    for (size_t i = 0; i < point_count; i++)
        logits[i] -= profile->distance_penalty * scoring->features->cluster_sums.nearest[i];
}

static void score_points(refinement_state *state, rk_index_list *list) {
    const rk_species_scoring *scoring = state->scoring;
    rk_features *features = scoring->features;
    rk_niche_sums niche;
    rk_row logits, scores;
    if (list->count == 0)
        return;
    size_t padded_count = rk_index_list_pad(list);
    rk_gather_rows(scoring->covariates, sizeof *scoring->covariates, list->indexes, padded_count,
                   scoring->gathered_covariates);
    rk_gather_rows(scoring->environment, sizeof *scoring->environment, list->indexes, padded_count,
                   scoring->gathered_environment);
    if (rk_species_has_niche(&scoring->species))
        rk_gather_rows(scoring->niche, sizeof niche, list->indexes, padded_count, &niche);
    rk_features_compute(&scoring->species, scoring->gathered_covariates, scoring->gathered_environment,
                        &niche, padded_count, features);
    rk_compute_logits(scoring, padded_count, logits);
    memcpy(scores, logits, padded_count * sizeof *scores);
    rk_get_kernels()->sigmoid(scores, padded_count);
    for (size_t i = 0; i < list->count; i++) {
        size_t point = list->indexes[i];
        state->is_scored[point] = true;
        state->logits[point] = logits[i];
        state->taper[point] = features->taper[i];
        state->scores[point] = scores[i] * features->taper[i];
    }
}

static void compute_suitability(refinement_state *state, size_t point_count) {
    const rk_niche_sums *niche = state->scoring->niche;
    const rk_species_view *species = &state->scoring->species;
    rk_row ranks;
    rk_get_kernels()->evaluate_response(&species->profile->terrain.responses[RK_TERRAIN_HEIGHT],
                                        state->scoring->environment->terrain[RK_TERRAIN_HEIGHT], point_count,
                                        ranks, state->suitability);
    for (size_t i = 0; rk_species_has_niche(species) && i < point_count; i++)
        state->suitability[i] += niche->fits[0][i] + niche->fits[1][i] + niche->smooth_fit[i];
}

static void find_groups(const refinement_state *state, const pass_config *pass, cell_groups *out) {
    size_t size = pass->group_size;
    for (size_t group = 0, i = 0; group < MAX_GROUPS; group++) {
        out->offsets[group] = (uint16_t)i;
        out->probes[group] = NO_PROBE;
        while (i < state->pending.count &&
               state->query->slots[state->pending.indexes[i]] < (group + 1) * size)
            i++;
    }
    out->offsets[MAX_GROUPS] = (uint16_t)state->pending.count;
    out->count = RK_TILE_CELL_COUNT / size;
}

/* Selects and scores each group's probe. For INSIDE, it replaces only those probes of the OUTSIDE test that
 * are above the upper threshold by the margin. */
static void score_probes(refinement_state *state, const pass_config *pass, range_side side,
                         cell_groups *groups) {
    rk_index_list unscored = {};
    for (size_t group = 0; group < groups->count; group++) {
        const uint16_t *point = state->pending.indexes + groups->offsets[group],
                       *end = state->pending.indexes + groups->offsets[group + 1];
        if (point == end ||
            (side == INSIDE && !(state->logits[groups->probes[group]] > state->max_logit + pass->margin)))
            continue;
        uint16_t best = *point;
        for (float min_key = INFINITY; point < end; point++) {
            float key = (float)side * state->suitability[*point];
            best = key < min_key ? *point : best;
            min_key = RK_MIN(key, min_key);
        }
        groups->probes[group] = best;
        if (!state->is_scored[best])
            unscored.indexes[unscored.count++] = best;
    }
    score_points(state, &unscored);
}

/* Whether the probes of `group` and of its neighbors are all on `side` of the thresholds, by the margin. */
static bool are_probes_on_side(const refinement_state *state, const pass_config *pass, range_side side,
                               const uint16_t *probes, size_t group) {
    const uint16_t *neighbors = rk_get_neighbor_slots(state->query->resolution - pass->ancestor_depth, group);
    for (size_t i = 0; i <= RK_CELL_EDGE_COUNT; i++) {
        size_t other = i ? neighbors[i - 1] : group;
        if (other >= MAX_GROUPS || probes[other] == NO_PROBE)
            continue;
        float logit = state->logits[probes[other]];
        if (!(side == OUTSIDE ? logit < state->min_logit - pass->margin
                              : logit > state->max_logit + pass->margin && state->taper[probes[other]] == 1))
            return false;
    }
    return true;
}

static void classify_groups(refinement_state *state, const pass_config *pass, range_side side,
                            cell_groups *groups) {
    const rk_block_covariates *covariates = state->scoring->covariates;
    score_probes(state, pass, side, groups);
    for (size_t group = 0; group < groups->count; group++) {
        size_t probe = groups->probes[group];
        if (probe == NO_PROBE || !are_probes_on_side(state, pass, side, groups->probes, group))
            continue;
        for (size_t i = groups->offsets[group]; i < groups->offsets[group + 1]; i++) {
            size_t point = state->pending.indexes[i];
            /* Scores are discontinuous between landmasses, and at the edge of the layers. */
            state->is_classified[point] =
                covariates->geometry.landmass[point] == covariates->geometry.landmass[probe] &&
                covariates->has_values[point] == covariates->has_values[probe];
            if (side == INSIDE && state->is_classified[point] && !state->is_scored[point])
                state->scores[point] = 1;
        }
    }
}

static void remove_indexes(const bool *is_removed, rk_index_list *list) {
    size_t kept_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->indexes[kept_count] = list->indexes[i];
        kept_count += !is_removed[list->indexes[i]];
    }
    list->count = kept_count;
}

static void run_pass(refinement_state *state, const pass_config *pass) {
    cell_groups groups;
    double spacing_km = sqrt(3) * rk_get_mean_cell_edge_km(state->query->resolution - pass->ancestor_depth);
    if (state->pending.count < MIN_POINTS_TO_PROBE ||
        spacing_km > MAX_PROBE_SPACING_SCALES * state->scoring->species.profile->scale_km)
        return;
    find_groups(state, pass, &groups);
    classify_groups(state, pass, OUTSIDE, &groups);
    classify_groups(state, pass, INSIDE, &groups);
    remove_indexes(state->is_classified, &state->pending);
}

static float compute_logit(float score) {
    return score <= 0 ? -INFINITY : score >= 1 ? INFINITY : logf(score / (1 - score));
}

void rk_score_coarse_to_fine(const rk_species_scoring *scoring, const rk_cell_query *query,
                             size_t point_count, float *scores) {
    refinement_state state = {.scoring = scoring,
                              .query = query,
                              .scores = scores,
                              .min_logit = compute_logit(query->min_threshold),
                              .max_logit = compute_logit(query->max_threshold)};
    memset(scores, 0, point_count * sizeof *scores);
    for (size_t point = 0; point < point_count; point++)
        if (rk_tile_bitset_contains(&query->cells, query->slots[point]))
            state.pending.indexes[state.pending.count++] = (uint16_t)point;
    compute_suitability(&state, point_count);

    for (size_t i = 0; i < countof(PASSES); i++)
        run_pass(&state, &PASSES[i]);
    remove_indexes(state.is_scored, &state.pending);
    score_points(&state, &state.pending);
}
