/* Divides the explanation of many species into batches and folds, and collects the warnings of all batches.
 */
#pragma once

#include "analysis/explanation/explanation.h"
#include "evaluation/site_folds.h"
#include "options/values.h"

/* Returns the number of species in one rk_explanation_batch of `model`, within the memory budget. */
size_t rk_get_explanation_batch_size(const rk_context *ctx, const rk_model *model, const rk_samples *samples,
                                     bool has_jackknife);

/* Assigns the presences of `samples` to the spatial folds that a jackknife holds out, and notes the number of
 * fits that it will take. The caller frees *out, even on failure. */
rk_status rk_assign_jackknife_folds(rk_context *ctx, const rk_model *model, const rk_samples *samples,
                                    const rk_fold_options *options, size_t seed, rk_site_folds *out);

/* Predictors whose absolute correlation reaches this value are reported as collinear. */
constexpr double RK_COLLINEARITY_THRESHOLD = 0.7;

/* Zero-initialize it. */
typedef struct {
    rk_string_list
        unexplained_species;       /* without a fitted model, or without rows that have every predictor */
    rk_string_list sparse_species; /* with presences in at most RK_MAX_SPARSE_CELLS cells */
    size_t collinear_species_count;
} rk_explanation_warnings;

rk_status rk_explanation_warnings_add(rk_context *ctx, rk_explanation_warnings *warnings,
                                      const rk_explanation_batch *batch);
void rk_explanation_warnings_free(rk_explanation_warnings *warnings);
