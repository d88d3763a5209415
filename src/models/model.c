#include "models/model.h"

#include "base/memory.h"
#include "models/interface.h"
#include "models/maxent/maxent.h"

#include <string.h>

static const char SUMMARIES_TENSOR[] = "predictor.summaries", LEGEND_TENSOR[] = "predictor.classes",
                  TAXON_IDS_TENSOR[] = "taxon.ids";
constexpr size_t LEGEND_COLUMN_COUNT = sizeof(rk_legend_entry) / sizeof(uint32_t);
constexpr int DEFAULT_RESOLUTION = 5;
constexpr int FINE_RESOLUTION = 6;

/* A row of SUMMARIES_TENSOR. */
typedef struct {
    float mean, standard_deviation, min, max, is_categorical;
} summary_row;
constexpr size_t SUMMARY_COLUMN_COUNT = sizeof(summary_row) / sizeof(float);

rk_status rk_model_store_predictors(rk_context *ctx, const rk_predictors *layers, rk_model *model) {
    size_t count = layers ? layers->names.count : 0;
    summary_row *rows = nullptr;
    RK_TRY(rk_tensors_add(ctx, &model->tensors, SUMMARIES_TENSOR, RK_FLOAT32, count, SUMMARY_COLUMN_COUNT,
                          &rows));
    for (size_t i = 0; i < count; i++) {
        const char *name = layers->names.items[i];
        if (layers->is_categorical[i] && !model->kind->accepts_categorical)
            return rk_fail(ctx, RK_ERROR_USAGE, "--model %s takes only numeric layers, and %s is categorical",
                           model->kind->name, name);
        RK_TRY(rk_string_list_add(ctx, &model->predictors, name, strlen(name)));
        rk_layer_summary summary = layers->summaries[i];
        rows[i] = (summary_row){.mean = (float)summary.mean,
                                .standard_deviation = (float)summary.standard_deviation,
                                .min = (float)summary.min,
                                .max = (float)summary.max,
                                .is_categorical = layers->is_categorical[i]};
    }
    if (!layers || !layers->legend.count)
        return RK_OK;
    return rk_tensors_add_copy(ctx, &model->tensors, LEGEND_TENSOR, RK_UINT32, layers->legend.count,
                               LEGEND_COLUMN_COUNT, layers->legend.entries);
}

/* Reads the tensors that do not depend on the kind: predictor summaries, legend, taxon IDs and footprints. */
static rk_status open_common_tensors(rk_context *ctx, rk_model *model) {
    const summary_row *rows = nullptr;
    RK_TRY(rk_tensors_get_values(ctx, &model->tensors, SUMMARIES_TENSOR, RK_FLOAT32, model->predictors.count,
                                 SUMMARY_COLUMN_COUNT, &rows));
    RK_TRY(RK_NEW(model->summaries, model->predictors.count));
    RK_TRY(RK_NEW(model->is_categorical, model->predictors.count));
    for (size_t i = 0; i < model->predictors.count; i++) {
        model->summaries[i] = (rk_layer_summary){.mean = rows[i].mean,
                                                 .standard_deviation = rows[i].standard_deviation,
                                                 .min = rows[i].min,
                                                 .max = rows[i].max};
        if (rows[i].standard_deviation <= 0)
            return rk_fail_invalid_tensor(ctx, SUMMARIES_TENSOR);
        model->is_categorical[i] = rows[i].is_categorical > 0;
        model->has_categorical |= model->is_categorical[i];
    }
    const rk_tensor *legend = rk_tensors_find(&model->tensors, LEGEND_TENSOR);
    if (legend) {
        RK_TRY(rk_tensors_get_values(ctx, &model->tensors, LEGEND_TENSOR, RK_UINT32, legend->row_count,
                                     LEGEND_COLUMN_COUNT, &model->legend.entries));
        model->legend.count = legend->row_count;
    }
    model->presence_sampling = (rk_presence_sampling){.max_record_count = SIZE_MAX};
    if (rk_tensors_find(&model->tensors, TAXON_IDS_TENSOR))
        RK_TRY(rk_tensors_get_values(ctx, &model->tensors, TAXON_IDS_TENSOR, RK_UINT32, 1,
                                     model->species.count, &model->taxon_ids));
    if (model->kind->has_optional_footprints && !rk_tensors_contain_footprints(&model->tensors))
        return RK_OK;
    return rk_footprints_open(ctx, &model->tensors, model->species.count, &model->footprints);
}

rk_status rk_model_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model) {
    model->kind = request->kind;
    if (!model->kind)
        RK_TRY(rk_model_kind_find(ctx, request->options->name, &model->kind));
    for (size_t i = 0; i < request->selected_count; i++) {
        const char *name = request->records->species.items[request->selected_species[i]];
        RK_TRY(rk_string_list_add(ctx, &model->species, name, strlen(name)));
    }
    model->layers = request->layers;
    RK_TRY(rk_model_store_predictors(ctx, request->layers, model));
    int resolution = request->resolution == RK_UNSET ? 0 : (int)request->resolution;
    rk_footprint_options options = {.resolution = RK_MAX(resolution, RK_FOOTPRINT_RESOLUTION),
                                    .counts_distinct_points = model->kind->counts_distinct_points};
    if (!request->records->sites)
        RK_TRY(rk_footprints_build(ctx, request->records, request->selected_species, request->selected_count,
                                   options, &model->tensors));
    RK_TRY(open_common_tensors(ctx, model));
    RK_TRY(model->kind->fit(ctx, request, model));
    RK_TRY(model->kind->open(ctx, model));
    return rk_model_use_device(ctx, request->network, model);
}

rk_status rk_model_use_device(rk_context *ctx, const rk_network_options *options, rk_model *model) {
    RK_TRY(rk_model_kind_check_device(ctx, options, model->kind));
    return options && options->device == RK_DEVICE_CUDA ? model->kind->use_gpu(ctx, model) : RK_OK;
}

rk_status rk_model_migrate(rk_context *ctx, int format_version, rk_model *model) {
    return model->kind->migrate ? model->kind->migrate(ctx, format_version, &model->tensors) : RK_OK;
}

rk_status rk_model_open(rk_context *ctx, rk_model *model) {
    RK_TRY(open_common_tensors(ctx, model));
    return model->kind->open(ctx, model);
}

void rk_model_free(rk_model *model) {
    if (model->state)
        (model->kind->destroy ? model->kind->destroy : free)(model->state);
    for (size_t s = 0; model->fit_results && s < model->species.count; s++)
        free(model->fit_results[s].message);
    free(model->fit_results);
    rk_string_list_free(&model->species);
    rk_string_list_free(&model->predictors);
    rk_tensors_free(&model->tensors);
    free(model->settings_json);
    free(model->background_sources.background);
    free(model->background_sources.absences);
    free(model->background_sources.bias);
    free(model->background_sources.groups);
    free(model->background_sources.region_km);
    free(model->summaries);
    free(model->is_categorical);
    *model = (rk_model){};
}

rk_model rk_model_make_view(const rk_model *model, const rk_predictors *layers, double margin_km) {
    rk_model view = *model;
    view.layers = layers;
    if (rk_model_has_study_area(model) && !isnan(margin_km)) {
        view.confined_model = model;
        view.support_margin_km = margin_km;
    }
    return view;
}

const char *rk_model_get_name(const rk_model *model) {
    return model->kind->name;
}

rk_fit_status rk_model_get_fit_status(const rk_model *model, size_t species) {
    return model->fit_results ? model->fit_results[species].status : RK_FIT_STATUS_OK;
}

const char *rk_model_get_fit_message(const rk_model *model, size_t species) {
    return model->fit_results ? model->fit_results[species].message : nullptr;
}

bool rk_model_is_constant(const rk_model *model, size_t species) {
    return model->kind->is_constant && model->kind->is_constant(model, species);
}

bool rk_model_is_pointwise(const rk_model *model) {
    return model->kind->is_pointwise;
}

bool rk_model_uses_location(const rk_model *model) {
    return !rk_model_is_pointwise(model) && !model->ignores_location;
}

bool rk_model_is_thresholded_at_sites(const rk_model *model) {
    return rk_model_is_pointwise(model) || rk_model_has_species_layers(model);
}

bool rk_model_has_maxent_coefficients(const rk_model *model) {
    return model->kind->learner == &rk_maxent_learner;
}

bool rk_model_has_species_layers(const rk_model *model) {
    return model->kind->get_species_layers;
}

const rk_predictors *rk_model_get_species_layers(const rk_model *model, size_t species) {
    return model->kind->get_species_layers ? model->kind->get_species_layers(model, species) : model->layers;
}

int rk_model_get_map_resolution(const rk_model *model, size_t species, size_t requested) {
    const rk_model_kind *kind = model->kind;
    if (requested != RK_UNSET)
        return (int)requested;
    bool is_fine = kind->get_native_resolution
                       ? kind->get_native_resolution(model, species) > DEFAULT_RESOLUTION
                       : kind->supports_fine_resolution &&
                             rk_footprint_is_narrow(rk_footprints_get(&model->footprints, species));
    return is_fine ? FINE_RESOLUTION : DEFAULT_RESOLUTION;
}

size_t rk_model_limit_batch_size(const rk_model *model, size_t requested_count) {
    return model->max_batch_species ? RK_MIN(model->max_batch_species, requested_count) : requested_count;
}

double rk_model_get_max_score(const rk_model *model) {
    return rk_model_has_species_layers(model) ? model->max_score : 1;
}

double rk_model_normalize_score(const rk_model *model, double score) {
    return (score - model->min_score) / (rk_model_get_max_score(model) - model->min_score);
}

double rk_model_denormalize_score(const rk_model *model, double fraction) {
    return model->min_score + fraction * (rk_model_get_max_score(model) - model->min_score);
}

bool rk_model_has_study_area(const rk_model *model) {
    return model->kind->confine && !model->confined_model;
}

bool rk_model_has_study_buffers(const rk_model *model) {
    return model->kind->has_study_buffers && model->kind->has_study_buffers(model);
}

void rk_model_confine_scores(const rk_model *model, size_t species, const rk_point *points,
                             size_t point_count, float *scores) {
    for (size_t first = 0; rk_model_has_study_area(model) && first < point_count; first += RK_BLOCK_POINTS)
        model->kind->confine(model, species, points + first, RK_MIN(RK_BLOCK_POINTS, point_count - first),
                             scores + first);
}

bool rk_model_has_bounded_support(const rk_model *model, bool is_confined) {
    return model->kind->support_intersects_cap && (is_confined || !rk_model_has_study_area(model));
}

bool rk_model_support_intersects_cap(const rk_model *model, size_t species, rk_cap cap, bool is_confined) {
    if (!rk_model_has_bounded_support(model, is_confined))
        return true;
    if (!model->confined_model)
        return model->kind->support_intersects_cap(model, species, cap);
    rk_cap widened = {cap.center, cap.radius_km + model->support_margin_km};
    return rk_box_intersects(rk_cap_get_bounding_box(cap), model->layers->extent) &&
           (isinf(model->support_margin_km) ||
            model->kind->support_intersects_cap(model->confined_model, species, widened));
}

bool rk_model_is_zero_outside_support(const rk_model *model) {
    return !rk_model_has_species_layers(model);
}

double rk_model_estimate_f1(const rk_model *model, size_t species, rk_range_areas areas) {
    return model->kind->estimate_f1 ? model->kind->estimate_f1(model, species, areas) : NAN;
}
