#include "evaluation/learned_thresholds.h"

#include "base/memory.h"

#include <string.h>

rk_status rk_learn_thresholds(rk_context *ctx, const rk_threshold_request *request,
                              const rk_expert_metrics *metrics, const float *descriptors,
                              rk_thresholds *set) {
    const rk_model *model = request->model;
    size_t species_count = request->species_count, labeled_count = 0;
    size_t feature_count = descriptors ? RK_SPECIES_DESCRIPTOR_LENGTH : model->head_width;
    RK_AUTO_FREE float *features = nullptr;
    RK_AUTO_FREE uint32_t *labeled_species = nullptr;
    RK_AUTO_FREE uint8_t *training_bins = nullptr;
    RK_AUTO_FREE uint8_t *predicted_bins = nullptr;
    RK_TRY(RK_NEW(features, species_count * feature_count));
    RK_TRY(RK_NEW(labeled_species, species_count));
    RK_TRY(RK_NEW(training_bins, species_count));
    RK_TRY(RK_NEW(predicted_bins, species_count));
    for (uint32_t i = 0; i < species_count; i++) {
        const float *row = descriptors ? descriptors + i * feature_count
                                       : model->heads + request->species[i] * feature_count;
        if (isnan(*row))
            continue;
        memcpy(features + i * feature_count, row, feature_count * sizeof *row);
        if (metrics[i].has_truth && !isnan(metrics[i].oracle_threshold))
            labeled_species[labeled_count++] = i;
    }
    if (labeled_count < 2)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "the rule %s needs the expert maps of at least 2 species; found %zu", set->rule->name,
                       labeled_count);

    rk_random split_stream = rk_random_stream(request->seed, "", "taught species");
    rk_random_shuffle(&split_stream, labeled_species, labeled_count);
    rk_classification_problem problem = {.rows = features,
                                         .row_count = species_count,
                                         .feature_count = feature_count,
                                         .training_rows = labeled_species,
                                         .labels = training_bins,
                                         .training_row_count = labeled_count * 3 / 4,
                                         .label_count = RK_THRESHOLD_BIN_COUNT,
                                         .random = rk_random_stream(request->seed, "", set->rule->name)};
    for (size_t i = 0; i < problem.training_row_count; i++) {
        training_bins[i] = (uint8_t)rk_get_threshold_bin(model, metrics[labeled_species[i]].oracle_threshold);
        set->rows[labeled_species[i]].reference_usage = RK_REFERENCE_TRAINED;
    }
    RK_TRY(set->rule->classify(ctx, &problem, predicted_bins));
    for (size_t i = 0; i < species_count; i++)
        if (!descriptors || !isnan(descriptors[i * feature_count]))
            set->rows[i].levels[RK_LEVEL_RANGE] = rk_get_threshold_bin_center(model, predicted_bins[i]);
    return RK_OK;
}
