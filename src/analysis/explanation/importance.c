#include "analysis/explanation/importance.h"

#include "base/memory.h"

#include <string.h>

rk_status rk_compute_permuted_auroc(rk_context *ctx, rk_species_scorer target, const rk_labeled_sites *rows,
                                    size_t term, size_t permutation_count, rk_random random, double *out) {
    const rk_sites *sites = &rows->sites;
    RK_AUTO(rk_labeled_sites) permuted = {{.predictor_count = sites->predictor_count}, rows->presence_count};
    RK_AUTO_FREE uint32_t *order = nullptr;
    bool is_location = term == sites->predictor_count;
    RK_TRY(RK_NEW(order, sites->count));
    RK_TRY(rk_sites_append(ctx, &permuted.sites, sites));
    for (uint32_t i = 0; i < sites->count; i++)
        order[i] = i;
    *out = 0;
    for (size_t permutation = 0; permutation < permutation_count; permutation++) {
        rk_random_shuffle(&random, order, sites->count);
        for (size_t i = 0; i < sites->count; i++) {
            float *destination = rk_sites_get_values(&permuted.sites, i);
            const float *source = rk_sites_get_values(sites, order[i]);
            permuted.sites.points[i] = sites->points[order[i]];
            if (is_location)
                memcpy(destination, source, sites->predictor_count * sizeof *destination);
            else
                destination[term] = source[term];
        }
        double auroc = 0;
        RK_TRY(is_location
                   ? rk_labeled_sites_compute_auroc(ctx, &permuted, target, sites->values, &auroc)
                   : rk_labeled_sites_compute_auroc(ctx, rows, target, permuted.sites.values, &auroc));
        /* A running mean is exact if every permutation gives the same AUROC. */
        *out += (auroc - *out) / (double)(permutation + 1);
    }
    return RK_OK;
}
