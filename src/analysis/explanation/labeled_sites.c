#include "analysis/explanation/labeled_sites.h"

#include "base/memory.h"
#include "base/sort.h"
#include "thresholds/sweep.h"

rk_status rk_labeled_sites_gather(rk_context *ctx, const rk_samples *samples, size_t selected_index,
                                  rk_labeled_sites *out) {
    const rk_fit_request *request = samples->request;
    const rk_sites *presences = &samples->presences[request->selected_species[selected_index]];
    RK_AUTO(rk_sites) negatives = {};
    out->sites.predictor_count = request->layers->names.count;
    out->presence_count = presences->count;
    RK_TRY(rk_samples_collect_negatives(ctx, samples, request->background->negative_source, selected_index,
                                        &negatives));
    RK_TRY(rk_sites_append(ctx, &out->sites, presences));
    return rk_sites_append(ctx, &out->sites, &negatives);
}

void rk_labeled_sites_free(rk_labeled_sites *rows) {
    rk_sites_free(&rows->sites);
}

rk_status rk_labeled_sites_compute_auroc(rk_context *ctx, const rk_labeled_sites *rows,
                                         rk_species_scorer target, const float *values, double *out) {
    size_t presence_count = rows->presence_count, negative_count = rows->sites.count - presence_count;
    *out = NAN;
    if (presence_count == 0 || negative_count == 0)
        return RK_OK;
    RK_AUTO_FREE float *scores = nullptr;
    RK_TRY(RK_NEW(scores, rows->sites.count));
    RK_TRY(rk_scorer_score_altered_sites(ctx, target.scorer, target.thread, &rows->sites, values,
                                         target.species, scores));
    /* No row has a missing value, so either all scores are NaN or none is. */
    if (isnan(scores[0]))
        return RK_OK;
    RK_TRY(rk_radix_sort_floats(ctx, scores, presence_count));
    RK_TRY(rk_radix_sort_floats(ctx, scores + presence_count, negative_count));
    rk_sweep sweep = rk_sweep_start(presence_count, negative_count);
    rk_sweep_add_scores(&sweep, scores, presence_count, scores + presence_count, negative_count);
    *out = sweep.roc_area / ((double)presence_count * (double)negative_count);
    return RK_OK;
}
