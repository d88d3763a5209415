#include "commands/stages/analysis/compare_models.h"

#include "commands/command_table.h"
#include "commands/stages/fit_inputs.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/reporting.h"
#include "evaluation/threshold_selection.h"
#include "io/records/sites/survey.h"
#include "io/results/evaluation/model_comparison_tables.h"
#include "report/evaluation_report.h"

#include <stdio.h>

/* The outputs are a table for each rk_metric, and then these. */
enum { SCORE_TABLE = RK_METRIC_COUNT, REPORT, OUTPUT_COUNT };
#define SCORE_TABLE_NAME "scores.csv"

typedef struct {
    const rk_settings *settings;
    rk_string_list model_names;
    const rk_model_kind *kinds[RK_MAX_COMPARED_MODELS];
    bool needs_background; /* some model does */
    char metric_table_names[RK_METRIC_COUNT][32];
    const char *output_names[OUTPUT_COUNT];
    rk_staging *staging;
    rk_page *page; /* nullptr with --no-report */
    rk_fit_inputs inputs;
    rk_range_plan plan;
    rk_survey survey; /* of --truth */
    rk_model_comparison comparison;
} compare_run;

static void compare_run_free(compare_run *run) {
    rk_model_comparison_free(&run->comparison);
    rk_survey_free(&run->survey);
    rk_range_plan_free(&run->plan);
    rk_fit_inputs_free(&run->inputs);
    rk_page_free(run->page);
    rk_staging_free(run->staging);
    rk_string_list_free(&run->model_names);
}

static rk_status validate_options(rk_context *ctx, const rk_settings *settings) {
    const char *truth_path = settings->command.truth_path;
    const char *fold_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_FOLDS));
    const char *rule_option = rk_settings_find_given(
        settings, RK_OPTION_SET(RK_GROUP_RULE_COMPARISON, RK_GROUP_MASK, RK_GROUP_RESOLUTION));
    if (rule_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for comparing rules; add --rules", rule_option);
    if (truth_path && !rk_is_survey_file(truth_path))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--truth is %s; expected a table of presences and absences. For polygons, add --rules",
                       truth_path);
    if (truth_path && fold_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for cross-validation, which --truth replaces",
                       fold_option);
    if (settings->folds.scheme != RK_SPATIAL_FOLDS && !isnan(settings->folds.block_size))
        return rk_fail(ctx, RK_ERROR_USAGE, "--block-size is for --folds spatial");
    return RK_OK;
}

static rk_status validate_models(rk_context *ctx, compare_run *run) {
    const rk_settings *settings = run->settings;
    for (size_t i = 0; i < run->model_names.count; i++)
        run->needs_background |= rk_model_kind_needs_background(run->kinds[i]);
    for (size_t i = 0; i < run->model_names.count; i++) {
        const rk_model_kind *kind = run->kinds[i];
        RK_TRY(rk_resolve_rule_option(ctx, settings, kind, &(const rk_rule *){}));
        if (!rk_model_kind_needs_background(kind) && !settings->command.truth_path)
            return rk_fail(ctx, RK_ERROR_USAGE,
                           "model %s has no background points or absences to hold out; give --truth, or use "
                           "map --holdout",
                           rk_model_kind_get_name(kind));
        if (!rk_model_kind_accepts_tables(kind) && run->needs_background && settings->layers.paths.count == 0)
            return rk_fail(ctx, RK_ERROR_USAGE, "to compare %s with per-species models, give those --layers",
                           rk_model_kind_get_name(kind));
    }
    return RK_OK;
}

static rk_status open_outputs(rk_context *ctx, compare_run *run, const char *output_directory) {
    for (size_t i = 0; i < RK_METRIC_COUNT; i++) {
        snprintf(run->metric_table_names[i], sizeof run->metric_table_names[i], "%s.csv", RK_METRIC_NAMES[i]);
        run->output_names[i] = run->metric_table_names[i];
    }
    run->output_names[SCORE_TABLE] = SCORE_TABLE_NAME;
    run->output_names[REPORT] = RK_REPORT_FILE_NAME;
    RK_TRY(rk_staging_open_directory(ctx, output_directory, run->output_names, OUTPUT_COUNT,
                                     run->settings->run.force, &run->staging));
    return run->settings->command.no_report
               ? RK_OK
               : rk_page_open(ctx, rk_staging_get_path(run->staging, REPORT), &run->page);
}

/* Records from tables of predictors (SWD) have no geographic coordinates to map. */
static bool has_report_maps(const compare_run *run) {
    return run->page && !run->inputs.records.sites;
}

static rk_status read_inputs(rk_context *ctx, compare_run *run, rk_files record_files) {
    const rk_settings *settings = run->settings;
    rk_fit_inputs *inputs = &run->inputs;
    RK_TRY(rk_fit_inputs_read(ctx, settings, run->needs_background, record_files, nullptr, inputs));
    if (!inputs->records.sites)
        RK_TRY(rk_note_cleaning_summary(ctx, &inputs->cleaning_summary));
    if (settings->command.truth_path || has_report_maps(run))
        RK_TRY(rk_range_plan_open(ctx, settings, &run->plan));
    if (!settings->command.truth_path)
        return RK_OK;
    rk_site_request request = {.coordinate_mode =
                                   inputs->records.sites ? RK_COORDINATES_IGNORED : RK_COORDINATES_GEOGRAPHIC,
                               .predictors = &inputs->table_predictors};
    RK_TRY(rk_survey_read(ctx, &settings->records, settings->command.truth_path, request,
                          &inputs->records.species, &run->survey));
    RK_TRY(rk_select_surveyed_species(ctx, &run->survey, &inputs->records.species, &inputs->selection));
    inputs->request.selected_count = inputs->selection.count;
    return RK_OK;
}

static rk_status evaluate_on_survey(rk_context *ctx, const compare_run *run, const rk_model *model,
                                    const rk_thresholds *thresholds, rk_species_payloads *payloads,
                                    rk_species_evaluation *results) {
    rk_survey_request request = {
        .survey = &run->survey,
        .selection = &run->inputs.selection,
        .observe = run->page ? rk_survey_report_add_species : nullptr,
        .user = &(rk_survey_report){payloads, has_report_maps(run), run->settings->command.resolution}};
    RK_AUTO(rk_species_selection) all_species = {};
    RK_TRY(rk_select_all_species(ctx, model->species.count, &all_species));
    RK_TRY(rk_evaluate_model_on_survey(ctx, &request, model, &all_species, &run->plan.mask, thresholds,
                                       results));
    for (size_t species = 0; species < model->species.count; species++)
        RK_TRY(rk_species_evaluation_record_fit_status(ctx, &results[species], model, species));
    return RK_OK;
}

/* Fits the model to all records, for evaluation on the survey and for the report's maps. */
static rk_status evaluate_full_fit(rk_context *ctx, const compare_run *run, const rk_fit_request *request,
                                   rk_species_payloads *payloads, rk_species_evaluation *results) {
    RK_AUTO(rk_model) model = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_TRY(rk_model_fit(ctx, request, &model));
    RK_TRY(rk_select_thresholds_for_fit(ctx, request, &model, &run->settings->rule, &thresholds));
    if (run->settings->command.truth_path)
        RK_TRY(evaluate_on_survey(ctx, run, &model, &thresholds, payloads, results));
    return has_report_maps(run)
               ? rk_species_payloads_add_ranges(ctx, payloads, &model, run->plan, &thresholds, 1, nullptr)
               : RK_OK;
}

static rk_status evaluate_model(rk_context *ctx, const compare_run *run, size_t model_index) {
    const rk_settings *settings = run->settings;
    rk_species_evaluation *results = rk_model_comparison_get_result(&run->comparison, model_index, 0);
    rk_fit_request request = run->inputs.request;
    request.kind = run->kinds[model_index];
    request.layers = rk_model_kind_accepts_layers(request.kind) ? request.layers : nullptr;
    RK_AUTO(rk_species_payloads) payloads = {};
    if (run->page)
        RK_TRY(rk_species_payloads_init(ctx, &request.records->species, request.selected_species,
                                        request.selected_count,
                                        run->model_names.count * request.selected_count, &payloads));
    if (!settings->command.truth_path) {
        RK_TRY(rk_cross_validate(ctx, &request, &settings->folds, &settings->rule, results));
        for (size_t i = 0; i < payloads.count; i++)
            RK_TRY(rk_payload_add_curve(ctx, &payloads.items[i].payload, &results[i].metrics.curve));
    }
    if (settings->command.truth_path || has_report_maps(run))
        RK_TRY(evaluate_full_fit(ctx, run, &request, &payloads, results));
    return rk_species_payloads_write(ctx, &payloads, model_index, run->page);
}

static rk_status evaluate_models(rk_context *ctx, compare_run *run) {
    rk_model_comparison *comparison = &run->comparison;
    *comparison = (rk_model_comparison){.kinds = run->kinds,
                                        .model_count = run->model_names.count,
                                        .species = &run->inputs.records.species,
                                        .species_indexes = run->inputs.selection.indexes,
                                        .species_count = run->inputs.selection.count};
    size_t result_count = comparison->model_count * comparison->species_count, warning_count = 0;
    RK_TRY(RK_NEW(comparison->results, result_count));
    for (size_t i = 0; i < comparison->model_count; i++)
        RK_TRY(evaluate_model(ctx, run, i));
    for (size_t i = 0; i < result_count; i++)
        warning_count += comparison->results[i].fit_status || comparison->results[i].metrics.undefined_reason;
    if (warning_count)
        rk_emit_note(ctx, "Results with a warning: %zu. See the column status of " SCORE_TABLE_NAME ".",
                     warning_count);
    return RK_OK;
}

static rk_status finish_report(rk_context *ctx, const compare_run *run) {
    RK_TRY(
        rk_page_add_file(ctx, run->page, SCORE_TABLE_NAME, rk_staging_get_path(run->staging, SCORE_TABLE)));
    if (has_report_maps(run))
        RK_TRY(rk_page_add_basemap(ctx, run->page));
    json_t *models = json_array();
    for (size_t i = 0; i < run->model_names.count; i++)
        json_array_append_new(models, json_string(rk_model_kind_get_name(run->kinds[i])));
    return rk_report_finish(ctx, run->page, "compare models", run->settings,
                            rk_command_get_recorded_options(RK_COMMAND_COMPARE),
                            json_pack("{s:o}", "models", models));
}

rk_status rk_compare_models(rk_context *ctx, const rk_settings *settings, rk_files record_files,
                            const char *output_directory, rk_string_buffer *text) {
    RK_AUTO(compare_run) run = {.settings = settings};
    RK_TRY(rk_string_list_split(ctx, &run.model_names, settings->command.models));
    RK_TRY(rk_resolve_compared_models(ctx, settings, &run.model_names, run.kinds));
    RK_TRY(validate_options(ctx, settings));
    RK_TRY(validate_models(ctx, &run));
    RK_TRY(open_outputs(ctx, &run, output_directory));
    RK_TRY(read_inputs(ctx, &run, record_files));
    RK_TRY(evaluate_models(ctx, &run));
    for (rk_metric metric = 0; metric < RK_METRIC_COUNT; metric++)
        RK_TRY(rk_write_comparison_metric(ctx, &run.comparison, metric,
                                          rk_staging_get_path(run.staging, metric)));
    RK_TRY(rk_write_comparison_scores(ctx, &run.comparison, rk_staging_get_path(run.staging, SCORE_TABLE)));
    RK_TRY(rk_format_model_comparison(ctx, &run.comparison, text));
    if (run.page)
        RK_TRY(finish_report(ctx, &run));
    return rk_staging_commit(ctx, run.staging);
}
