/* The evaluate command: the accuracy of ranges or of a model, against expert maps or a survey. */
#include "commands/command_table.h"
#include "commands/stages/analysis/evaluate_cells.h"
#include "commands/stages/analysis/evaluate_survey.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/reporting.h"
#include "io/model/model_file.h"
#include "io/records/sites/survey.h"
#include "io/results/map_directory.h"
#include "io/truth/truth_file.h"

static rk_status validate_options(rk_context *ctx, const rk_settings *settings, const char *input_path,
                                  const char *table_path) {
    const char *model_option = rk_settings_find_given(
        settings, RK_OPTION_SET(RK_GROUP_THRESHOLD_TABLE, RK_GROUP_LAYERS, RK_GROUP_EXTRAPOLATION,
                                RK_GROUP_MASK, RK_GROUP_REGION));
    if (!settings->command.truth_path)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "give expert ranges, or presences and absences, with --truth FILE");
    if (model_option && !rk_is_model_file(input_path))
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for generating a model's ranges, and %s is not a model",
                       model_option, input_path);
    if (settings->command.range_layer && rk_is_model_file(input_path))
        return rk_fail(
            ctx, RK_ERROR_USAGE,
            "--range-layer is for a file of ranges, and %s is a model; give the output of map or ranges",
            input_path);
    RK_TRY(rk_reject_record_filters(ctx, settings, (rk_option_set){}, "the truth"));
    return rk_validate_table_path(ctx, table_path);
}

/* Sets *is_survey if --truth is evaluated at its sites, and clears it if it is evaluated by area or on H3
 * cells. */
static rk_status detect_survey(rk_context *ctx, const rk_settings *settings, bool *is_survey) {
    const char *truth_path = settings->command.truth_path;
    bool is_partial = false;
    if (rk_is_survey_file(truth_path))
        RK_TRY(rk_is_partial_truth(ctx, &settings->records, truth_path, &is_partial));
    if (is_partial)
        rk_emit_note(
            ctx,
            "%s is partial truth, so each point represents its H3 cell. To evaluate scores at the points "
            "themselves, name its last column presence.",
            truth_path);
    *is_survey = rk_is_survey_file(truth_path) && !is_partial;
    const char *cell_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_OPT_GROUPS, RK_OPT_TAXA));
    if (*is_survey && cell_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for expert ranges or partial truth, and %s is a survey",
                       cell_option, truth_path);
    return RK_OK;
}

rk_status rk_evaluate(rk_context *ctx, const rk_settings *settings, const char *ranges_or_model,
                      const char *table_path, rk_evaluation *out) {
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_EVALUATE, settings, ranges_or_model, (rk_files){}));
    RK_AUTO_FREE char *map_ranges_path = nullptr;
    RK_TRY(rk_map_directory_find_file(ctx, ranges_or_model, RK_MAP_FILE_RANGES, &map_ranges_path));
    const char *input_path = map_ranges_path ? map_ranges_path : ranges_or_model;
    bool is_survey = false;
    RK_TRY(validate_options(ctx, settings, input_path, table_path));
    RK_TRY(detect_survey(ctx, settings, &is_survey));

    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_AUTO(rk_optional_report) report = {};
    if (table_path)
        RK_TRY(rk_staging_open_file(ctx, table_path, settings->run.force, &staging));
    RK_TRY(
        rk_optional_report_open(ctx, settings, staging ? rk_staging_get_path(staging, 0) : nullptr, &report));
    RK_TRY((is_survey ? rk_evaluate_file_on_survey : rk_evaluate_file_on_cells)(
        ctx, settings, input_path, report.table_path, report.page, out));

    /* The caller owns the breakdown only on success. */
    RK_AUTO_FREE char *breakdown = RK_MOVE(out->breakdown);
    RK_TRY(rk_optional_report_commit(ctx, &report, "scores.csv",
                                     is_survey ? "evaluate on a survey" : "evaluate on cells", settings,
                                     json_object()));
    if (staging)
        RK_TRY(rk_staging_commit(ctx, staging));
    out->breakdown = RK_MOVE(breakdown);
    return RK_OK;
}
