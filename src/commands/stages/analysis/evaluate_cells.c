#include "commands/stages/analysis/evaluate_cells.h"

#include "commands/stages/loaded_model.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/thresholding.h"
#include "evaluation/comparison/cell_evaluation.h"
#include "io/model/model_file.h"
#include "io/records/sites/read_sites.h"
#include "io/results/evaluation/score_tables.h"
#include "io/truth/truth_file.h"
#include "report/evaluation_report.h"

static rk_status evaluate_model_file(rk_context *ctx, const rk_settings *settings, const char *path,
                                     rk_page *page, rk_cell_evaluation *evaluation) {
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_AUTO(rk_expert_evaluation) details = {};
    RK_TRY(rk_range_plan_open(ctx, settings, &plan));
    RK_TRY(rk_loaded_model_open(ctx, settings, path, &loaded));
    RK_TRY(rk_load_thresholds(ctx, settings, &loaded, &loaded.selection, &plan.mask, &thresholds));
    RK_TRY(rk_evaluate_model_on_cells(ctx, evaluation, &loaded.model, &plan.mask, &thresholds, &details));
    return page ? rk_report_model_on_cells(ctx, page, &loaded.model, &plan, &thresholds, evaluation->truth,
                                           &details)
                : RK_OK;
}

/* The ranges have the same reader as expert polygons. */
static rk_status evaluate_range_file(rk_context *ctx, const rk_settings *settings, const char *path,
                                     rk_page *page, rk_cell_evaluation *evaluation) {
    const rk_species_selection *selection = evaluation->selection;
    RK_AUTO_PTR(rk_truth) ranges = nullptr;
    RK_AUTO(rk_species_payloads) payloads = {};
    RK_TRY(rk_polygon_truth_open(ctx, &settings->records, path, settings->command.range_layer,
                                 evaluation->truth->resolution, &ranges));
    evaluation->is_by_area = evaluation->truth->read_shape && settings->command.resolution == RK_UNSET;
    if (page)
        RK_TRY(rk_species_payloads_init(ctx, evaluation->truth->species, selection->indexes, selection->count,
                                        selection->count, &payloads));
    RK_TRY(rk_evaluate_ranges(ctx, evaluation, ranges, page ? rk_report_range_pair : nullptr, &payloads));
    ranges->report_repairs(ctx, ranges);
    return rk_species_payloads_write(ctx, &payloads, 0, page);
}

rk_status rk_evaluate_file_on_cells(rk_context *ctx, const rk_settings *settings, const char *input_path,
                                    const char *table_path, rk_page *page, rk_evaluation *out) {
    const char *encoding = settings->records.encoding;
    RK_AUTO_PTR(rk_truth) truth = nullptr;
    RK_AUTO(rk_species_selection) selection = {};
    RK_AUTO(rk_string_list) groups = {};
    RK_TRY(rk_truth_open(ctx, &settings->records, settings->command.truth_path,
                         rk_settings_get_truth_resolution(settings), &truth));
    RK_TRY(
        rk_select_species(ctx, settings->command.species, encoding, truth->species, "the truth", &selection));
    if (settings->background.groups_path)
        RK_TRY(rk_read_group_names(ctx, settings->background.groups_path, encoding, truth->species, &groups));
    if (page)
        RK_TRY(rk_page_add_basemap(ctx, page));

    RK_AUTO(rk_cell_evaluation) evaluation = {};
    bool is_model = rk_is_model_file(input_path);
    size_t unmapped_count = 0;
    RK_TRY(rk_cell_evaluation_init(ctx, truth, &selection, &groups, &evaluation));
    RK_TRY(
        (is_model ? evaluate_model_file : evaluate_range_file)(ctx, settings, input_path, page, &evaluation));
    if (truth->report_repairs)
        truth->report_repairs(ctx, truth);
    RK_TRY(rk_note_species_outcomes(ctx, &evaluation, &unmapped_count));
    rk_range_means means = rk_compute_range_means(evaluation.scores, selection.count);
    if (means.species_count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s has none of the truth's species to evaluate; they are matched by name",
                       input_path);

    RK_AUTO(rk_string_buffer) breakdown = {};
    if (table_path)
        RK_TRY(rk_write_range_score_table(ctx, &evaluation, table_path));
    RK_TRY(rk_format_class_means(ctx, evaluation.scores, selection.count, is_model, &breakdown));
    *out = (rk_evaluation){.species = means.species_count,
                           .species_without_map = unmapped_count,
                           .f1 = means.f1,
                           .precision = means.precision,
                           .recall = means.recall,
                           .aupr = means.average_precision,
                           .oracle_f1 = means.oracle_f1,
                           .breakdown = RK_MOVE(breakdown.chars),
                           .auroc = NAN,
                           .corr = NAN,
                           .boyce = NAN,
                           .tss = NAN,
                           .kappa = NAN};
    return RK_OK;
}
