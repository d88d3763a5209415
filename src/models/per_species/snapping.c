#include "models/per_species/snapping.h"

#include "base/memory.h"

/* Fills `candidates` with the center and then the vertices of the cell that contains `point`, and returns
 * their count. */
static size_t list_snap_candidates(rk_point point, int resolution,
                                   rk_point candidates[1 + RK_MAX_CELL_VERTICES]) {
    rk_cell cell = rk_cell_from_point(point, resolution);
    candidates[0] = rk_cell_get_center(cell, resolution);
    return 1 + rk_cell_get_vertices(cell, resolution, candidates + 1);
}

rk_status rk_get_snapping_resolution(rk_context *ctx, const rk_fit_request *request, int *out) {
    *out = 0;
    if (request->records->sites || request->background->options->exact_sites)
        return RK_OK;
    int resolution =
        RK_MAX(request->resolution == RK_UNSET ? 0 : (int)request->resolution, RK_FOOTPRINT_RESOLUTION);
    rk_box box = request->layers->extent;
    rk_point candidates[1 + RK_MAX_CELL_VERTICES];
    size_t count = list_snap_candidates((rk_point){(box.west + box.east) / 2, (box.south + box.north) / 2},
                                        resolution, candidates);
    /* Snapping is needed only if a cell's center and vertices all fall in different raster cells. */
    RK_TRY(request->layers->snap_to_cell_centers(ctx, request->layers, candidates, count));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (rk_compare_points(candidates[i], candidates[j]) == 0)
                return RK_OK;
    *out = resolution;
    return RK_OK;
}

rk_status rk_snap_sites(rk_context *ctx, const rk_sites *sites, const rk_predictors *layers, int resolution,
                        rk_sites *out) {
    out->predictor_count = sites->predictor_count;
    for (size_t i = 0; i < sites->count; i++) {
        rk_point candidates[1 + RK_MAX_CELL_VERTICES];
        size_t count = list_snap_candidates(sites->points[i], resolution, candidates);
        for (size_t k = 0; k < count && out->count == i; k++)
            RK_TRY(rk_sites_add_from_layers(ctx, out, layers, RK_SAMPLE_NEAREST, &candidates[k], 1));
        if (out->count == i)
            RK_TRY(rk_sites_add(ctx, out, sites->points[i], rk_sites_get_values(sites, i)));
    }
    return rk_sites_sort(ctx, out, RK_DROP_DUPLICATE_POINTS);
}

rk_status rk_emit_snapping_note(rk_context *ctx, const rk_fit_request *request) {
    int resolution = 0;
    if (rk_model_kind_needs_background(request->kind) && rk_model_kind_needs_heldout_rows(request->kind))
        RK_TRY(rk_get_snapping_resolution(ctx, request, &resolution));
    if (resolution)
        rk_emit_note(
            ctx,
            "At this layer resolution, trees would reveal the record locations, so they were trained at the "
            "centers of the records' %.2g km2 cells. For a model that you will not share, add --exact-sites.",
            rk_get_mean_cell_area_km2(resolution));
    return RK_OK;
}
