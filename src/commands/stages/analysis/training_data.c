#include "commands/stages/analysis/training_data.h"

#include "commands/stages/background_checks.h"
#include "commands/stages/background_inputs.h"
#include "commands/stages/fitting.h"
#include "commands/stages/option_validation.h"
#include "io/model/model_file.h"
#include "io/raster/layers/layers.h"
#include "io/results/map_directory.h"

#include <limits.h>
#include <unistd.h>

bool rk_is_first_file_model(rk_files files) {
    if (!files.count)
        return false;
    char map_model_path[PATH_MAX];
    snprintf(map_model_path, sizeof map_model_path, "%s/%s", files.paths[0],
             RK_MAP_FILE_NAMES[RK_MAP_FILE_MODEL]);
    return rk_is_model_file(files.paths[0]) || access(map_model_path, F_OK) == 0;
}

static rk_status fail_without_predictors(rk_context *ctx, const rk_model_kind *kind) {
    return rk_fail(
        ctx, RK_ERROR_USAGE,
        "this %s model has no predictors: its scores depend only on location. Fit %s with --layers",
        rk_model_kind_get_name(kind), rk_model_kind_accepts_layers(kind) ? "it" : "auto or maxent");
}

static rk_status fit_model(rk_context *ctx, rk_command_id command, const rk_settings *settings,
                           rk_files record_files, rk_staging *staging, rk_training_data *out) {
    const rk_model_kind *kind = nullptr;
    rk_fit_inputs *inputs = &out->inputs;
    RK_TRY(rk_resolve_model_option(ctx, settings, &kind));
    if (!rk_model_kind_accepts_tables(kind) && settings->layers.paths.count == 0)
        return fail_without_predictors(ctx, kind);
    RK_TRY(rk_fit_model_from_files(ctx, settings, command, record_files, staging, nullptr, inputs,
                                   &out->loaded.model));
    if (!rk_model_kind_needs_background(kind))
        RK_TRY(rk_background_config_open(ctx, settings, inputs->layers, &inputs->records.species,
                                         &inputs->background));
    return rk_select_all_species(ctx, inputs->selection.count, &out->selection);
}

/* A model file does not contain its background points, so the options must say how to rebuild them. */
static rk_status validate_background_options(rk_context *ctx, const rk_settings *settings,
                                             const rk_model *model) {
    bool has_source = settings->background.source || settings->background.absences_path;
    RK_TRY(rk_check_background_options(ctx, settings, model));
    if (!has_source && !model->layers)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "give the model's --layers or, for tables, its --background or --absences");
    RK_TRY(rk_check_region_option(ctx, settings, model));
    if (!rk_model_has_study_buffers(model) && !settings->command.region_path && !has_source &&
        isnan(settings->background.region_buffer_km))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "the model does not store its study area; give its --background FILE or its --region");
    return RK_OK;
}

/* Selects, in the model and in the records, the loaded model's selected species that have records. */
static rk_status match_species(rk_context *ctx, const char *records_path, rk_training_data *out) {
    const rk_species_selection *requested = &out->loaded.selection;
    rk_species_selection *in_records = &out->inputs.selection;
    RK_AUTO(rk_string_list) missing = {};
    RK_TRY(RK_NEW(in_records->indexes, requested->count));
    RK_TRY(RK_NEW(out->selection.indexes, requested->count));
    for (size_t i = 0; i < requested->count; i++) {
        const char *name = out->loaded.model.species.items[requested->indexes[i]];
        if (rk_string_list_find(&out->inputs.records.species, name, &in_records->indexes[in_records->count]))
            out->selection.indexes[in_records->count++] = requested->indexes[i];
        else
            RK_TRY(rk_string_list_add(ctx, &missing, name, strlen(name)));
    }
    out->selection.count = in_records->count;
    if (missing.count && in_records->count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no record of the model's species, such as %s",
                       records_path, missing.items[0]);
    return rk_note_names(ctx, "In the model but not in the records, so omitted", &missing);
}

static rk_status load_model(rk_context *ctx, const rk_settings *settings, const char *path, bool has_records,
                            rk_loaded_model *out) {
    const char *fit_option = rk_settings_find_given(
        settings, RK_OPTION_SET(RK_GROUP_MODEL, RK_GROUP_SINR, RK_GROUP_LOGISTIC, RK_GROUP_MAXENT,
                                RK_GROUP_TREES, RK_OPT_CATEGORICAL, RK_OPT_EXACT_SITES));
    if (fit_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for fitting, and %s is already fitted; omit one of them",
                       fit_option, path);
    if (!has_records)
        return rk_fail(ctx, RK_ERROR_USAGE, "give the records that %s was fitted on after it", path);
    RK_TRY(rk_loaded_model_open_allowing_swd(ctx, settings, path, out));
    if (rk_model_has_species_layers(&out->model))
        return rk_fail(ctx, RK_ERROR_USAGE, "score rasters have no predictors; give a model");
    if (out->model.predictors.count == 0)
        return fail_without_predictors(ctx, out->model.kind);
    return rk_model_kind_needs_background(out->model.kind)
               ? validate_background_options(ctx, settings, &out->model)
               : RK_OK;
}

/* Loads the model at the first of `files`, and rebuilds the request that fitted it from the others. */
static rk_status load_model_and_records(rk_context *ctx, const rk_settings *settings, rk_files files,
                                        rk_training_data *out) {
    rk_files record_files = {files.paths + 1, files.count - 1};
    rk_fit_inputs *inputs = &out->inputs;
    const rk_model *model = &out->loaded.model;
    RK_TRY(load_model(ctx, settings, files.paths[0], record_files.count > 0, &out->loaded));
    RK_TRY(rk_loaded_model_read_records(ctx, settings, &out->loaded, record_files, &inputs->records,
                                        &inputs->cleaning_summary));
    RK_TRY(rk_layers_check_record_coverage(ctx, model->layers, &inputs->records));
    RK_TRY(rk_loaded_model_open_background(ctx, settings, &out->loaded, &inputs->records.species,
                                           &inputs->background));
    if (!model->layers && (inputs->background.negative_source == RK_NEGATIVES_RANDOM ||
                           inputs->background.negative_source == RK_NEGATIVES_UNRECORDED))
        return rk_fail(ctx, RK_ERROR_USAGE, "that --background is sampled from --layers; give them");
    RK_TRY(match_species(ctx, record_files.paths[0], out));
    inputs->request =
        (rk_fit_request){.kind = model->kind,
                         .records = &inputs->records,
                         .selected_species = inputs->selection.indexes,
                         .selected_count = inputs->selection.count,
                         .layers = model->layers ? model->layers : &out->loaded.table_predictors,
                         .background = &inputs->background,
                         .seed = settings->run.seed};
    return RK_OK;
}

rk_status rk_training_data_open(rk_context *ctx, rk_command_id command, const rk_settings *settings,
                                rk_files files, rk_staging *staging, size_t max_background_size,
                                rk_training_data *out) {
    rk_fit_inputs *inputs = &out->inputs;
    RK_TRY(rk_is_first_file_model(files) ? load_model_and_records(ctx, settings, files, out)
                                         : fit_model(ctx, command, settings, files, staging, out));
    if (!inputs->records.sites)
        RK_TRY(rk_note_cleaning_summary(ctx, &inputs->cleaning_summary));
    out->background_options = settings->background;
    if (!rk_model_kind_needs_background(out->loaded.model.kind) &&
        !settings->is_given[RK_OPT_BACKGROUND_SIZE])
        out->background_options.max_point_count =
            RK_MIN(settings->background.max_point_count, max_background_size);
    inputs->background.options = &out->background_options;
    return rk_samples_collect(ctx, &inputs->request, &out->study_areas, &out->samples);
}

void rk_training_data_free(rk_training_data *data) {
    rk_samples_free(&data->samples);
    rk_tensors_free(&data->study_areas);
    rk_species_selection_free(&data->selection);
    rk_loaded_model_free(&data->loaded);
    rk_fit_inputs_free(&data->inputs);
}
