#include "ranges/masked_scorer.h"

#include "base/parallel.h"

/* A point is masked as if it were the center of a cell of this H3 resolution. */
constexpr int MASK_RESOLUTION = 5;
constexpr rk_cell UNKNOWN_CELL = UINT32_MAX;

static rk_footprint get_band_footprint(const rk_masked_scorer *scorer, size_t band) {
    return rk_footprints_get(&scorer->model->footprints, scorer->selection->indexes[band]);
}

static rk_status find_exempt_cells(rk_context *ctx, void *job, size_t band, size_t) {
    const rk_masked_scorer *scorer = job;
    scorer->exempt_cells[band].resolution = MASK_RESOLUTION;
    return rk_mask_find_exempt_cells(ctx, &scorer->mask, get_band_footprint(scorer, band),
                                     &scorer->exempt_cells[band]);
}

static rk_status prepare_scorer(rk_context *ctx, rk_masked_scorer *scorer) {
    rk_mask *mask = &scorer->mask;
    RK_TRY(rk_scorer_new(ctx, scorer->model, &scorer->scorer));
    if (mask->realm == RK_REALM_UNSPECIFIED && !scorer->model->footprints.offsets)
        mask->realm = RK_REALM_ANY;
    if (mask->realm == RK_REALM_ANY && !mask->allowed_region && !mask->study_area)
        return RK_OK;
    RK_TRY(rk_mask_load_inland_waters(ctx, mask, &scorer->model->footprints, scorer->model->species.count));
    RK_TRY(RK_NEW(scorer->exempt_cells, scorer->selection->count));
    return rk_parallel_for(ctx, nullptr, scorer->selection->count, find_exempt_cells, scorer);
}

rk_status rk_masked_scorer_open(rk_context *ctx, const rk_model *model, const rk_species_selection *selection,
                                const rk_mask *mask, rk_masked_scorer *out) {
    *out = (rk_masked_scorer){
        .model = model, .selection = selection, .mask = *mask, .masked_score = model->min_score};
    if (mask->realm == RK_REALM_UNSPECIFIED && !rk_model_kind_is_calibrated(model->kind))
        out->mask.realm = RK_REALM_ANY;
    return prepare_scorer(ctx, out);
}

rk_status rk_masked_scorer_open_for_ranges(rk_context *ctx, const rk_model *model,
                                           const rk_species_selection *selection, const rk_mask *mask,
                                           rk_masked_scorer *out) {
    *out = (rk_masked_scorer){.model = model,
                              .selection = selection,
                              .mask = *mask,
                              .masked_score = -INFINITY,
                              .is_confined = !mask->study_area};
    return prepare_scorer(ctx, out);
}

void rk_masked_scorer_free(rk_masked_scorer *scorer) {
    for (size_t band = 0; scorer->exempt_cells && band < scorer->selection->count; band++)
        rk_cell_set_free(&scorer->exempt_cells[band]);
    free(scorer->exempt_cells);
    rk_scorer_free(scorer->scorer);
}

void rk_masked_scorer_apply_mask(const rk_masked_scorer *scorer, rk_point point, size_t first_band,
                                 size_t band_count, float *scores, size_t stride) {
    if (!scorer->exempt_cells)
        return;
    const rk_mask *mask = &scorer->mask;
    bool is_in_study_area = !mask->study_area || rk_region_contains(mask->study_area, point);
    /* The point's realms and cell are slow to compute, so each is computed on first use. */
    bool has_realms = false;
    rk_realm point_realms = RK_REALM_UNSPECIFIED;
    rk_cell cell = UNKNOWN_CELL;
    for (size_t band = first_band; band < first_band + band_count; band++, scores += stride) {
        if (*scores == scorer->masked_score)
            continue;
        if (!has_realms) {
            point_realms = rk_mask_evaluate_point(mask, point, MASK_RESOLUTION);
            has_realms = true;
        }
        bool is_in_realm = point_realms & rk_mask_get_realm(mask, get_band_footprint(scorer, band));
        if (!is_in_realm && cell == UNKNOWN_CELL)
            cell = rk_cell_from_point(point, MASK_RESOLUTION);
        if (!is_in_study_area || !(is_in_realm || rk_cell_set_contains(&scorer->exempt_cells[band], cell)))
            *scores = scorer->masked_score;
    }
}

rk_status rk_masked_scorer_score_points(rk_context *ctx, const rk_masked_scorer *scorer,
                                        const rk_point *points, size_t point_count, size_t first_band,
                                        size_t band_count, float *scores, size_t thread) {
    RK_TRY(rk_scorer_score_points(ctx, scorer->scorer, thread, points, point_count,
                                  scorer->selection->indexes + first_band, band_count, scores, point_count));
    for (size_t i = 0; scorer->exempt_cells && i < point_count; i++)
        rk_masked_scorer_apply_mask(scorer, points[i], first_band, band_count, scores + i, point_count);
    return RK_OK;
}

rk_status rk_masked_scorer_score_sites(rk_context *ctx, const rk_masked_scorer *scorer, const rk_sites *sites,
                                       size_t first_band, size_t band_count, float *scores, size_t thread) {
    if (sites->predictor_count == 0)
        return rk_masked_scorer_score_points(ctx, scorer, sites->points, sites->count, first_band, band_count,
                                             scores, thread);
    return rk_scorer_score_sites(ctx, scorer->scorer, thread, sites, scorer->selection->indexes + first_band,
                                 band_count, scores, sites->count);
}

void rk_masked_scorer_restrict_scores(const rk_masked_scorer *scorer, const rk_point *points,
                                      size_t point_count, size_t band, float *scores) {
    if (scorer->is_confined)
        rk_model_confine_scores(scorer->model, scorer->selection->indexes[band], points, point_count, scores);
    for (size_t i = 0; i < point_count; i++)
        rk_masked_scorer_apply_mask(scorer, points[i], band, 1, scores + i, 0);
}
