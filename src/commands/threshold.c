/* The command threshold: selects a binarization threshold for each species of a model. */
#include "commands/command_table.h"
#include "commands/stages/background_checks.h"
#include "commands/stages/fit_inputs.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/thresholding.h"
#include "distributed/communicator.h"
#include "io/results/threshold_table.h"
#include "io/staging/staging.h"
#include "ranges/raster_diagnostics.h"

/* Returns the name of a given option that would have no effect on `rule`, or nullptr. */
static const char *find_unused_option(const rk_settings *settings, const rk_rule *rule,
                                      bool samples_background) {
    if (settings->background.source && !samples_background)
        return RK_OPTIONS[RK_OPT_BACKGROUND].name;
    if (rule->expert_method)
        return nullptr;
    return rk_settings_find_given(settings, samples_background
                                                ? RK_OPTION_SET(RK_GROUP_MASK)
                                                : RK_OPTION_SET(RK_GROUP_MASK, RK_GROUP_REGION));
}

static rk_status resolve_rule(rk_context *ctx, const rk_settings *settings, const rk_model *model,
                              const rk_rule **rule) {
    RK_TRY(rk_resolve_rule_option(ctx, settings, model->kind, rule));
    bool samples_background = rk_model_kind_needs_background(model->kind) && (*rule)->request_sample;
    const char *unused_option = find_unused_option(settings, *rule, samples_background);
    if (unused_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s does not change the rule %s for --model %s", unused_option,
                       (*rule)->name, rk_model_get_name(model));
    if (!samples_background)
        return RK_OK;
    RK_TRY(rk_check_background_options(ctx, settings, model));
    return rk_check_region_option(ctx, settings, model);
}

static rk_status read_records(rk_context *ctx, const rk_settings *settings, const rk_loaded_model *loaded,
                              rk_files files, rk_fit_inputs *inputs) {
    RK_TRY(rk_loaded_model_read_records(ctx, settings, loaded, files, &inputs->records,
                                        &inputs->cleaning_summary));
    if (loaded->score_rasters)
        return rk_note_records_outside_rasters(ctx, loaded->score_rasters, &loaded->selection,
                                               &inputs->records);
    if (!rk_model_kind_needs_background(loaded->model.kind))
        return RK_OK;
    return rk_loaded_model_open_background(ctx, settings, loaded, &inputs->records.species,
                                           &inputs->background);
}

/* Reads the records, if there are any, into `inputs`. */
static rk_status select_thresholds(rk_context *ctx, const rk_settings *settings,
                                   const rk_loaded_model *loaded, rk_files files, rk_fit_inputs *inputs,
                                   rk_thresholds *out) {
    const rk_model *model = &loaded->model;
    const rk_rule *rule = nullptr;
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO_PTR(rk_truth) truth = nullptr;
    RK_TRY(resolve_rule(ctx, settings, model, &rule));
    RK_TRY(rk_open_truth_for_rule(ctx, settings, rule, &truth));
    if (truth && rk_loaded_model_is_swd(loaded))
        return rk_fail(ctx, RK_ERROR_USAGE, "--rule %s scores the model on a map, which needs --layers",
                       rule->name);
    if (truth) {
        RK_TRY(rk_range_plan_open(ctx, settings, &plan));
        RK_TRY(rk_check_truth_species(ctx, truth, &model->species, "the model"));
    }
    if (files.count)
        RK_TRY(read_records(ctx, settings, loaded, files, inputs));
    rk_threshold_request request = {.model = model,
                                    .species = loaded->selection.indexes,
                                    .species_count = loaded->selection.count,
                                    .records = files.count ? &inputs->records : nullptr,
                                    .resolution = settings->command.resolution,
                                    .seed = settings->run.seed,
                                    .background_config = &inputs->background,
                                    .truth = truth,
                                    .mask = &plan.mask};
    RK_TRY(rk_select_model_thresholds(ctx, request, rule, &settings->rule, out));
    RK_TRY(rk_check_missing_thresholds(ctx, model, out,
                                       files.count ? files.paths[0] : settings->command.truth_path));
    return rk_note_rule_caveats(ctx, model, out);
}

rk_status rk_threshold(rk_context *ctx, const rk_settings *settings, const char *model_path, rk_files files,
                       const char *table_path) {
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_AUTO(rk_fit_inputs) inputs = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_THRESHOLD, settings, model_path, files));
    RK_TRY(rk_validate_table_path(ctx, table_path));
    if (table_path)
        RK_TRY(rk_staging_open_file(ctx, table_path, settings->run.force, &staging));
    RK_TRY(rk_loaded_model_open_allowing_swd(ctx, settings, model_path, &loaded));

    RK_TRY(select_thresholds(ctx, settings, &loaded, files, &inputs, &thresholds));
    RK_TRY(rk_comm_release_workers(ctx));
    RK_TRY(rk_threshold_table_write(ctx, &loaded.model, &thresholds,
                                    staging ? rk_staging_get_path(staging, 0) : nullptr));
    if (staging)
        RK_TRY(rk_staging_commit(ctx, staging));
    return files.count && !inputs.records.sites ? rk_note_cleaning_summary(ctx, &inputs.cleaning_summary)
                                                : RK_OK;
}
