/* The project command: range loss and gain under the layers of another scenario, such as a future climate. */
#include "base/number.h"
#include "commands/command_table.h"
#include "commands/stages/analysis/training_data.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/thresholding.h"
#include "evaluation/threshold_selection.h"
#include "io/raster/layers/layers.h"
#include "io/results/analysis/projection_writer.h"

#include <strings.h>

static rk_status validate_options(rk_context *ctx, const rk_settings *settings, rk_files files) {
    const char *rule_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_RULE));
    if (settings->layers.paths.count == 0 || settings->command.scenario_paths.count == 0)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "give the present layers with --layers, and the scenario's with --onto. For tables of "
                       "predictors, use predict --points");
    if (settings->command.thresholds_path && !rk_is_first_file_model(files))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--thresholds needs the model that they belong to; give it before the records");
    if (settings->command.thresholds_path && rule_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--thresholds replaces --%s; omit one of them", rule_option);
    return RK_OK;
}

/* Sets *out_km to the `value` of --dispersal: infinity for "unlimited", and NaN for nullptr. */
static rk_status parse_dispersal(rk_context *ctx, const char *value, double *out_km) {
    *out_km = value ? INFINITY : NAN;
    if (value && strcasecmp(value, "unlimited") != 0 &&
        !(rk_number_parse(value, strlen(value), out_km) && *out_km >= 0))
        return rk_fail(ctx, RK_ERROR_USAGE, "--dispersal is '%s'; expected km from 0 up, or unlimited",
                       value);
    return RK_OK;
}

static rk_status open_scenario_layers(rk_context *ctx, const rk_settings *settings, const rk_model *model,
                                      rk_predictors **out) {
    RK_TRY(rk_open_model_layers(ctx, settings, model, "onto", settings->command.scenario_paths, out));
    if (rk_are_training_layers(model, *out) && !rk_are_training_layers(model, model->layers))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "the model was fitted on the layers of --onto, and not on --layers; swap them");
    return RK_OK;
}

/* Loads the thresholds from --thresholds or from the model's map directory, which may update `plan` to that
 * map's mask and resolution; or else selects them by the rule. */
static rk_status resolve_thresholds(rk_context *ctx, const rk_settings *settings,
                                    const rk_training_data *data, rk_range_plan *plan, rk_thresholds *out) {
    if (settings->command.thresholds_path ||
        (data->loaded.species_table_path &&
         !rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_RULE, RK_GROUP_MAXENT_SCORES)))) {
        RK_TRY(rk_load_thresholds(ctx, settings, &data->loaded, &data->selection, &plan->mask, out));
        rk_inherit_map_resolution(ctx, out, plan);
        return RK_OK;
    }
    const rk_rule *rule = nullptr;
    RK_TRY(rk_resolve_rule_option(ctx, settings, data->loaded.model.kind, &rule));
    if (rule->expert_method)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--rule %s uses expert maps; run threshold, and give its model and --thresholds",
                       rule->name);
    rk_threshold_request request = {.model = &data->loaded.model,
                                    .species = data->selection.indexes,
                                    .species_count = data->selection.count,
                                    .records = &data->inputs.records,
                                    .resolution = settings->command.resolution,
                                    .seed = settings->run.seed,
                                    .background_config = &data->inputs.background,
                                    .mask = &plan->mask};
    RK_TRY(rk_select_thresholds(ctx, &request, &settings->rule, out));
    return rk_note_rule_caveats(ctx, &data->loaded.model, out);
}

static rk_status project_and_write(rk_context *ctx, const rk_projection_request *request,
                                   rk_staging *staging) {
    RK_AUTO(rk_projection) projection = {};
    RK_AUTO(rk_projection_writer) writer = {};
    RK_TRY(rk_projection_init(ctx, request, &projection));
    RK_TRY(rk_projection_writer_open(ctx, &projection, staging, &writer));
    for (size_t first = 0; first < request->selection->count; first += RK_PROJECTION_BATCH_SIZE) {
        RK_TRY(rk_projection_compute_batch(ctx, &projection, first));
        RK_TRY(rk_projection_writer_add_batch(ctx, &writer));
    }
    RK_TRY(rk_projection_writer_finish(ctx, &writer));
    RK_TRY(rk_staging_commit(ctx, staging));
    if (projection.novel_species_count)
        rk_emit_note(
            ctx,
            "Species whose ranges include conditions outside those of the training data: %zu. The model "
            "extrapolates there; see novel_km2 and %s.",
            projection.novel_species_count, RK_PROJECTION_FILE_NAMES[RK_PROJECTED_MESS]);
    if (projection.unknown_species_count)
        rk_emit_note(
            ctx,
            "Species with cells where one set of layers has no values: %zu. Those count as unknown_km2, "
            "not as loss or gain.",
            projection.unknown_species_count);
    return RK_OK;
}

rk_status rk_project(rk_context *ctx, const rk_settings *settings, rk_files files,
                     const char *output_directory) {
    /* Two sets of layers are open and each caches half of the memory budget, so the budget is reduced. */
    rk_settings limited_settings = *settings;
    limited_settings.run.memory_bytes = settings->run.memory_bytes / 5 * 3;
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_PROJECT, &limited_settings, nullptr, files));
    double dispersal_km = NAN;
    RK_TRY(validate_options(ctx, settings, files));
    RK_TRY(parse_dispersal(ctx, settings->command.dispersal, &dispersal_km));

    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO(rk_training_data) data = {};
    RK_AUTO_PTR(rk_predictors) scenario_layers = nullptr;
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_TRY(rk_staging_open_directory(ctx, output_directory, RK_PROJECTION_FILE_NAMES,
                                     RK_PROJECTION_FILE_COUNT, settings->run.force, &staging));
    RK_TRY(rk_range_plan_open(ctx, settings, &plan));
    RK_TRY(rk_training_data_open(ctx, RK_COMMAND_PROJECT, settings, files, staging, SIZE_MAX, &data));
    RK_TRY(open_scenario_layers(ctx, settings, &data.loaded.model, &scenario_layers));
    RK_TRY(resolve_thresholds(ctx, settings, &data, &plan, &thresholds));

    rk_projection_request request = {.model = &data.loaded.model,
                                     .scenario_layers = scenario_layers,
                                     .selection = &data.selection,
                                     .samples = &data.samples,
                                     .thresholds = &thresholds,
                                     .plan = &plan,
                                     .dispersal_km = dispersal_km};
    RK_TRY(project_and_write(ctx, &request, staging));
    rk_emit_completion(ctx, output_directory, "Projected %zu species", data.selection.count);
    return RK_OK;
}
