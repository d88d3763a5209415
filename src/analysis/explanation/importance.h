/* Variable importance by permutation. */
#pragma once

#include "analysis/explanation/labeled_sites.h"

/* Sets *out to the mean AUROC over `permutation_count` random permutations of one term among all `rows`.
 * `term` is a predictor index, or the predictor count for the location; the rows then keep their values and
 * exchange their points. */
rk_status rk_compute_permuted_auroc(rk_context *ctx, rk_species_scorer target, const rk_labeled_sites *rows,
                                    size_t term, size_t permutation_count, rk_random random, double *out);
