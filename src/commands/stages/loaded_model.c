#include "commands/stages/loaded_model.h"

#include "commands/stages/background_inputs.h"
#include "io/model/lambdas_model.h"
#include "io/model/model_file.h"
#include "io/raster/layers/layers.h"
#include "io/raster/scores/imported_scores.h"
#include "io/records/read_records.h"
#include "io/records/sites/read_sites.h"
#include "io/results/map_directory.h"
#include "models/maxent/score_scale.h"
#include "models/raster/raster_model.h"

static rk_predictors make_predictor_view(const rk_model *model) {
    return (rk_predictors){.names = model->predictors,
                           .summaries = model->summaries,
                           .is_categorical = model->is_categorical,
                           .legend = model->legend};
}

rk_status rk_open_model_layers(rk_context *ctx, const rk_settings *settings, const rk_model *model,
                               const char *option_name, rk_string_list paths, rk_predictors **out) {
    rk_predictors fitted_predictors = make_predictor_view(model);
    bool has_predictors = model->predictors.count > 0;
    rk_layer_options options = {.paths = paths,
                                .fitted_predictors = has_predictors ? &fitted_predictors : nullptr,
                                .option_name = option_name};
    RK_TRY(rk_layers_open(ctx, &options, has_predictors ? &model->predictors : nullptr, out));
    for (size_t layer = 0; layer < model->predictors.count; layer++)
        if (!rk_layers_has_named_classes(*out, layer))
            RK_TRY(rk_check_layer_range(ctx, model, layer, (*out)->summaries[layer],
                                        settings->command.extrapolate));
    return RK_OK;
}

static rk_status read_model_or_rasters(rk_context *ctx, const rk_settings *settings, const char *path,
                                       rk_loaded_model *out) {
    const char *raster_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_SCORE_RASTERS));
    bool uses_rasters = rk_path_has_rasters(path) || rk_has_extension(path, ".zip");
    /* An output directory of maxent.jar has both rasters and .lambdas files. */
    if (uses_rasters && !raster_option && rk_is_lambdas_path(path)) {
        uses_rasters = settings->layers.paths.count == 0;
        if (uses_rasters)
            rk_emit_note(ctx, "%s: its rasters are used; with --layers, its .lambdas files would be.", path);
    }
    if (raster_option && !uses_rasters)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for score rasters, and %s contains none", raster_option,
                       path);
    if (!uses_rasters)
        return rk_model_load(ctx, path, &out->model);
    RK_TRY(rk_score_rasters_open(ctx, path, &settings->score_rasters, &out->score_rasters));
    return rk_raster_model_open(ctx, out->score_rasters, &out->model);
}

rk_status rk_loaded_model_read(rk_context *ctx, const rk_settings *settings, const char *path,
                               rk_loaded_model *out) {
    RK_AUTO_FREE char *map_model_path = nullptr;
    RK_TRY(rk_map_directory_find_file(ctx, path, RK_MAP_FILE_SPECIES, &out->species_table_path));
    RK_TRY(rk_map_directory_find_file(ctx, path, RK_MAP_FILE_MODEL, &map_model_path));
    return read_model_or_rasters(ctx, settings, map_model_path ? map_model_path : path, out);
}

static rk_status apply_maxent_score_options(rk_context *ctx, const rk_settings *settings, rk_model *model) {
    const char *option_name = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_MAXENT_SCORES));
    if (!option_name)
        return RK_OK;
    if (!rk_model_has_maxent_coefficients(model))
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for --model maxent, and the model here is %s",
                       option_name, rk_model_get_name(model));
    const rk_maxent_options *options = &settings->learner.maxent;
    rk_maxent_score_overrides overrides = {
        .output_format = settings->is_given[RK_OPT_OUTPUT_FORMAT] ? options->output_format : RK_UNSET,
        .clamping = settings->is_given[RK_OPT_CLAMPING] ? options->clamping : RK_UNSET,
        .prevalence = settings->is_given[RK_OPT_PREVALENCE] ? options->prevalence : NAN,
    };
    return rk_maxent_override_scores(ctx, model, overrides);
}

static rk_status open_model(rk_context *ctx, const rk_settings *settings, const char *path, bool allows_swd,
                            rk_loaded_model *out) {
    rk_model *model = &out->model;
    RK_TRY(rk_loaded_model_read(ctx, settings, path, out));
    RK_TRY(rk_model_use_device(ctx, &settings->network, model));
    RK_TRY(apply_maxent_score_options(ctx, settings, model));
    RK_TRY(rk_select_species(ctx, settings->command.species, settings->records.encoding, &model->species,
                             "the model", &out->selection));
    out->table_predictors = make_predictor_view(model);
    if (allows_swd && rk_model_kind_accepts_tables(model->kind) && settings->layers.paths.count == 0) {
        const char *spatial_option =
            rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_MASK, RK_GROUP_REGION));
        if (spatial_option)
            return rk_fail(ctx, RK_ERROR_USAGE,
                           "--%s needs --layers: without them, rows are scored by their predictors alone",
                           spatial_option);
        return RK_OK;
    }
    RK_TRY(rk_open_model_layers(ctx, settings, model, RK_OPTIONS[RK_OPT_LAYERS].name, settings->layers.paths,
                                &out->layers));
    if (out->layers && model->predictors.count == 0)
        rk_emit_note(ctx, "The model was fitted without layers, so their values do not change its scores.");
    model->layers = model->predictors.count ? out->layers : nullptr;
    return RK_OK;
}

rk_status rk_loaded_model_open(rk_context *ctx, const rk_settings *settings, const char *path,
                               rk_loaded_model *out) {
    return open_model(ctx, settings, path, false, out);
}

rk_status rk_loaded_model_open_allowing_swd(rk_context *ctx, const rk_settings *settings, const char *path,
                                            rk_loaded_model *out) {
    return open_model(ctx, settings, path, true, out);
}

void rk_loaded_model_free(rk_loaded_model *loaded) {
    rk_model_free(&loaded->model);
    rk_layers_free(loaded->layers);
    rk_score_rasters_free(loaded->score_rasters);
    rk_species_selection_free(&loaded->selection);
    free(loaded->species_table_path);
}

rk_status rk_loaded_model_read_records(rk_context *ctx, const rk_settings *settings,
                                       const rk_loaded_model *loaded, rk_files files, rk_records *records,
                                       rk_cleaning_summary *summary) {
    if (!rk_loaded_model_is_swd(loaded))
        return rk_records_read(ctx, &settings->records, files, nullptr, records, summary);
    RK_TRY(rk_reject_swd_filters(ctx, settings));
    return rk_site_records_read(ctx, (rk_site_source){&settings->records, &loaded->table_predictors}, files,
                                records);
}

rk_status rk_loaded_model_open_background(rk_context *ctx, const rk_settings *settings,
                                          const rk_loaded_model *loaded, const rk_string_list *species,
                                          rk_background_config *out) {
    const rk_predictors *predictors = loaded->model.layers ? loaded->model.layers : &loaded->table_predictors;
    return rk_background_config_open(ctx, settings, predictors, species, out);
}

rk_site_request rk_loaded_model_get_site_request(const rk_loaded_model *loaded, bool is_swd) {
    static const rk_predictors NO_PREDICTORS = {};
    return (rk_site_request){.coordinate_mode = is_swd ? RK_COORDINATES_IGNORED : RK_COORDINATES_GEOGRAPHIC,
                             .predictors = is_swd ? &loaded->table_predictors : &NO_PREDICTORS};
}
