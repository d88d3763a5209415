#include "analysis/explanation/explanation_plan.h"

#include "base/memory.h"

#include <math.h>

size_t rk_get_explanation_batch_size(const rk_context *ctx, const rk_model *model, const rk_samples *samples,
                                     bool has_jackknife) {
    const rk_background_config *config = samples->request->background;
    size_t predictor_count = model->predictors.count;
    size_t row_count = RK_MAX(config->background.count, config->options->max_point_count);
    size_t bytes_per_species = 2 * row_count * (sizeof(rk_point) + predictor_count * sizeof(float)) +
                               rk_count_predictor_pairs(predictor_count) * sizeof(rk_correlation);
    /* Every batch repeats the jackknife's fits, so those batches are as large as memory allows. */
    size_t max_size = has_jackknife && config->negative_source != RK_NEGATIVES_UNRECORDED
                          ? SIZE_MAX
                          : 4 * rk_get_thread_count(ctx);
    return RK_CLAMP(rk_get_memory_budget(ctx) / 4 / bytes_per_species, 1, max_size);
}

rk_status rk_assign_jackknife_folds(rk_context *ctx, const rk_model *model, const rk_samples *samples,
                                    const rk_fold_options *options, size_t seed, rk_site_folds *out) {
    size_t species_count = samples->request->records->species.count;
    *out = (rk_site_folds){.count = options->fold_count,
                           .block_size = options->block_size,
                           .random = rk_random_stream(seed, "", "folds")};
    if (isnan(out->block_size))
        RK_TRY(rk_compute_default_block_size(ctx, samples->presences, species_count, &out->block_size));
    rk_emit_note(ctx, "The jackknife holds out %zu spatial folds in turn, so it takes about %zu fits.",
                 out->count, (1 + out->count) * (model->predictors.count + rk_get_term_count(model) + 1));
    return rk_site_folds_assign(ctx, out, samples->presences, species_count);
}

rk_status rk_explanation_warnings_add(rk_context *ctx, rk_explanation_warnings *warnings,
                                      const rk_explanation_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        const rk_explanation *explanation = &batch->species[i];
        const char *name = rk_explanation_batch_get_species_name(batch, i);
        if (isnan(explanation->auroc))
            RK_TRY(rk_string_list_add(ctx, &warnings->unexplained_species, name, strlen(name)));
        else if (explanation->rows.presence_count <= RK_MAX_SPARSE_CELLS)
            RK_TRY(rk_string_list_add(ctx, &warnings->sparse_species, name, strlen(name)));
        /* The first correlation is the strongest. */
        warnings->collinear_species_count +=
            batch->model->predictors.count > 1 &&
            fabs(explanation->correlations[0].value) >= RK_COLLINEARITY_THRESHOLD;
    }
    return RK_OK;
}

void rk_explanation_warnings_free(rk_explanation_warnings *warnings) {
    rk_string_list_free(&warnings->unexplained_species);
    rk_string_list_free(&warnings->sparse_species);
}
