/* The command map: fits a model, selects thresholds, and writes the ranges with their table and report. */
#include "commands/command_table.h"
#include "commands/stages/fitting.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/red_list_validation.h"
#include "commands/stages/thresholding.h"
#include "distributed/communicator.h"
#include "io/json.h"
#include "io/model/model_file.h"
#include "io/results/map_directory.h"
#include "io/results/range_output.h"
#include "io/results/run_record.h"
#include "io/results/score_output.h"
#include "io/results/species_table.h"
#include "io/settings_json.h"
#include "ranges/realm_summary.h"
#include "report/html/map_report.h"
#include "report/html/run_metadata.h"

/* The inputs and results of the steps, in the order in which they are filled. */
typedef struct {
    const rk_settings *settings;
    rk_truth *truth; /* or nullptr */
    rk_range_plan plan;
    rk_staging *staging;
    rk_fit_inputs inputs;
    rk_model model;
    rk_species_selection all_species; /* of the model */
    rk_thresholds thresholds;
    rk_map_report report; /* has a page only on rank 0, and not with --no-report */
    rk_range_results ranges;
    rk_holdout_score *holdout_scores; /* nullptr without --holdout */
    rk_map_statuses statuses;
} map_run;

static void map_run_free(map_run *run) {
    rk_map_statuses_free(&run->statuses);
    free(run->holdout_scores);
    rk_range_results_free(&run->ranges);
    rk_map_report_free(&run->report);
    rk_thresholds_free(&run->thresholds);
    rk_species_selection_free(&run->all_species);
    rk_model_free(&run->model);
    rk_fit_inputs_free(&run->inputs);
    rk_staging_free(run->staging);
    rk_range_plan_free(&run->plan);
    rk_truth_free(run->truth);
}

static const char *get_staged_path(const map_run *run, rk_map_file file) {
    return rk_staging_get_path(run->staging, file);
}

/* Checks the options before the fit, which may be slow, and sets *rule to the threshold rule. */
static rk_status validate_options(rk_context *ctx, const rk_settings *settings, const char *output_directory,
                                  const rk_rule **rule) {
    const rk_model_kind *kind = nullptr;
    RK_TRY(rk_resolve_model_option(ctx, settings, &kind));
    if (rk_model_kind_accepts_tables(kind) && settings->layers.paths.count == 0)
        return rk_fail(
            ctx, RK_ERROR_USAGE,
            "a map from predictors needs them as --layers. For SWD tables, use fit and then predict");
    if (rk_has_extension(output_directory, ".gpkg") || rk_has_extension(output_directory, ".shp") ||
        rk_has_extension(output_directory, ".geojson") || rk_has_extension(output_directory, ".tif"))
        return rk_fail(
            ctx, RK_ERROR_USAGE,
            "%s: map writes a directory; name one, such as out/. For other formats, give that to ranges",
            output_directory);
    RK_TRY(rk_validate_red_list_options(ctx, settings, RK_MAP_FILE_NAMES[RK_MAP_FILE_RANGES]));
    RK_TRY(rk_resolve_rule_option(ctx, settings, kind, rule));
    if ((*rule)->expert_method && settings->command.holdout)
        return rk_fail(ctx, RK_ERROR_USAGE, "--holdout cannot evaluate --rule %s, which uses expert maps",
                       (*rule)->name);
    if (rk_rule_is_cross_species(*rule) && settings->command.species)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--rule %s learns from all the species; fit them all, and give --species to threshold",
                       (*rule)->name);
    return RK_OK;
}

static rk_status open_run(rk_context *ctx, map_run *run, const char *output_directory) {
    const rk_settings *settings = run->settings;
    const rk_rule *rule = nullptr;
    RK_TRY(validate_options(ctx, settings, output_directory, &rule));
    /* The report shows expert ranges even if the rule does not use them. */
    if (settings->command.truth_path && !settings->command.no_report)
        RK_TRY(rk_open_truth_option(ctx, settings, &run->truth));
    else
        RK_TRY(rk_open_truth_for_rule(ctx, settings, rule, &run->truth));
    RK_TRY(rk_range_plan_open(ctx, settings, &run->plan));
    return rk_staging_open_directory(ctx, output_directory, RK_MAP_FILE_NAMES, RK_MAP_FILE_COUNT,
                                     settings->run.force, &run->staging);
}

static rk_status select_thresholds(rk_context *ctx, map_run *run) {
    RK_TRY(rk_select_all_species(ctx, run->model.species.count, &run->all_species));
    if (run->truth)
        RK_TRY(rk_check_truth_species(ctx, run->truth, &run->inputs.records.species, "the usable records"));
    rk_threshold_request request = {.model = &run->model,
                                    .species = run->all_species.indexes,
                                    .species_count = run->all_species.count,
                                    .records = &run->inputs.records,
                                    .resolution = run->settings->command.resolution,
                                    .seed = run->settings->run.seed,
                                    .background_config = &run->inputs.background,
                                    .truth = run->truth,
                                    .mask = &run->plan.mask};
    RK_TRY(rk_select_thresholds(ctx, &request, &run->settings->rule, &run->thresholds));
    return rk_note_rule_caveats(ctx, &run->model, &run->thresholds);
}

static rk_status write_ranges(rk_context *ctx, map_run *run) {
    RK_TRY(rk_range_plan_open_outlines(ctx, run->settings, &run->model, RK_OUTLINE_AUTO, &run->plan));
    run->plan.includes_habitat = run->model.has_habitat;
    run->ranges =
        (rk_range_results){.model = &run->model, .plan = &run->plan, .thresholds = &run->thresholds};
    rk_range_output_options options = {.records = &run->inputs.records,
                                       .checkpoints = run->inputs.request.checkpoints,
                                       .red_list = &run->settings->red_list};
    if (!run->settings->command.no_report) {
        RK_TRY(rk_map_report_open(ctx, get_staged_path(run, RK_MAP_FILE_REPORT), &run->ranges, run->truth,
                                  &run->report));
        options.observer = rk_map_report_add_ranges;
        options.shape_observer = run->plan.outliner ? rk_map_report_add_outlines : nullptr;
        options.observer_data = &run->report;
        options.observed_thresholds = &run->report.thresholds;
    }
    return rk_range_output_write(ctx, &options, get_staged_path(run, RK_MAP_FILE_RANGES), &run->ranges);
}

/* The steps in which all ranks take part. */
static rk_status run_collective_steps(rk_context *ctx, map_run *run, rk_files files) {
    const rk_settings *settings = run->settings;
    RK_TRY(rk_fit_model_from_files(ctx, settings, RK_COMMAND_MAP, files, run->staging,
                                   get_staged_path(run, RK_MAP_FILE_DROPPED), &run->inputs, &run->model));
    if (rk_comm_is_root(ctx))
        RK_TRY(rk_model_save(ctx, &run->model, get_staged_path(run, RK_MAP_FILE_MODEL)));
    RK_TRY(select_thresholds(ctx, run));
    RK_TRY(write_ranges(ctx, run));
    if (settings->command.suitability && rk_comm_is_root(ctx))
        RK_TRY(rk_write_score_raster(ctx, &run->model, &run->all_species, &run->plan.mask, nullptr,
                                     run->ranges.bounds, get_staged_path(run, RK_MAP_FILE_SUITABILITY)));
    if (!settings->command.holdout)
        return RK_OK;
    RK_TRY(RK_NEW(run->holdout_scores, run->all_species.count));
    return rk_evaluate_holdout(ctx, &run->inputs.request, &run->model, &settings->rule, run->holdout_scores);
}

static rk_status write_species_table(rk_context *ctx, map_run *run) {
    const rk_fit_inputs *inputs = &run->inputs;
    RK_AUTO_FREE rk_assessment *assessments = nullptr;
    /* Thinned records would understate the extent of occurrence and the area of occupancy. */
    if (!inputs->cleaning_summary.drop_counts[RK_DROP_THINNED]) {
        RK_TRY(RK_NEW(assessments, inputs->selection.count));
        RK_TRY(rk_assess_species(ctx, &inputs->records, inputs->selection.indexes, inputs->selection.count,
                                 assessments));
    }
    RK_TRY(rk_compute_map_statuses(ctx, &run->ranges, &inputs->records, &inputs->selection, &run->statuses));
    rk_species_table table = {.records = &inputs->records,
                              .cleaning_summary = &inputs->cleaning_summary,
                              .ranges = &run->ranges,
                              .statuses = &run->statuses,
                              .holdout_scores = run->holdout_scores,
                              .assessments = assessments};
    return rk_species_table_write(ctx, &table, get_staged_path(run, RK_MAP_FILE_SPECIES));
}

static rk_status finish_report(rk_context *ctx, const map_run *run) {
    RK_TRY(rk_map_report_add_overview(ctx, &run->report, get_staged_path(run, RK_MAP_FILE_SPECIES)));
    return rk_report_finish(ctx, run->report.page, "map", run->settings,
                            rk_command_get_recorded_options(RK_COMMAND_MAP),
                            rk_map_report_make_metadata(&run->report, &run->inputs.cleaning_summary));
}

static rk_status write_run_record(rk_context *ctx, const map_run *run) {
    RK_AUTO_PTR(json_t) option_values = nullptr;
    RK_AUTO_PTR(json_t) output_files = json_array();
    RK_TRY(rk_settings_to_json(ctx, run->settings, rk_command_get_recorded_options(RK_COMMAND_MAP),
                               &option_values));
    for (rk_map_file file = 0; file < RK_MAP_FILE_RUN_RECORD; file++)
        if ((file != RK_MAP_FILE_SUITABILITY || run->settings->command.suitability) &&
            (file != RK_MAP_FILE_REPORT || run->report.page))
            RK_TRY(rk_append_file_checksum(ctx, output_files, RK_MAP_FILE_NAMES[file],
                                           get_staged_path(run, file), ""));
    rk_run_record record = {.settings = option_values,
                            .inputs = run->inputs.input_files,
                            .outputs = output_files,
                            .seed = run->settings->run.seed,
                            .cleaning_summary = &run->inputs.cleaning_summary};
    return rk_run_record_write(ctx, &record, get_staged_path(run, RK_MAP_FILE_RUN_RECORD));
}

static void note_doubtful_maps(rk_context *ctx, const rk_map_statuses *statuses) {
    if (statuses->doubtful_count)
        rk_emit_note(ctx, "Doubtful maps: %zu. Their status in %s says why.", statuses->doubtful_count,
                     RK_MAP_FILE_NAMES[RK_MAP_FILE_SPECIES]);
    if (statuses->low_f1_count)
        rk_emit_note(ctx, "Of those, likely to be poor, with an expected_f1 below %g: %zu.",
                     RK_MIN_RELIABLE_F1, statuses->low_f1_count);
}

rk_status rk_map(rk_context *ctx, const rk_settings *settings, rk_files files, const char *output_directory) {
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_MAP, settings, nullptr, files));
    /* The Red List attributes state that each range is native, so --red-list implies --drop-introduced. */
    rk_settings effective_settings = *settings;
    effective_settings.records.drop_introduced |= settings->red_list.is_enabled;
    RK_AUTO(map_run) run = {.settings = &effective_settings};
    RK_TRY(open_run(ctx, &run, output_directory));

    RK_TRY(run_collective_steps(ctx, &run, files));
    RK_TRY(rk_comm_release_workers(ctx));
    RK_TRY(write_species_table(ctx, &run));
    if (run.report.page)
        RK_TRY(finish_report(ctx, &run));
    RK_TRY(write_run_record(ctx, &run));
    RK_TRY(rk_staging_commit(ctx, run.staging));

    RK_TRY(rk_note_cleaning_summary(ctx, &run.inputs.cleaning_summary));
    RK_TRY(rk_note_realms(ctx, &run.model, &run.plan.mask));
    note_doubtful_maps(ctx, &run.statuses);
    rk_emit_completion(ctx, output_directory, "Mapped %zu species", run.all_species.count);
    return RK_OK;
}
