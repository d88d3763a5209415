#include "commands/stages/analysis/evaluate_survey.h"

#include "commands/stages/loaded_model.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/thresholding.h"
#include "evaluation/comparison/model_comparison.h"
#include "io/model/model_file.h"
#include "io/records/sites/survey.h"
#include "io/results/evaluation/score_tables.h"
#include "io/vector/range_reader.h"
#include "report/evaluation_report.h"

/* What is evaluated: a model, or else a file of ranges. */
typedef struct {
    rk_loaded_model loaded; /* for ranges, only its `selection` is used */
    rk_range_plan plan;
    rk_range_reader *ranges; /* nullptr for a model */
    const rk_string_list *species;
} evaluated_input;

static void evaluated_input_free(evaluated_input *input) {
    rk_range_reader_free(input->ranges);
    rk_range_plan_free(&input->plan);
    rk_loaded_model_free(&input->loaded);
}

static rk_status open_input(rk_context *ctx, const rk_settings *settings, const char *path,
                            evaluated_input *out) {
    if (rk_is_model_file(path)) {
        out->species = &out->loaded.model.species;
        RK_TRY(rk_range_plan_open(ctx, settings, &out->plan));
        return rk_loaded_model_open_allowing_swd(ctx, settings, path, &out->loaded);
    }
    RK_TRY(rk_range_reader_open_layer(ctx, &settings->records, path, settings->command.range_layer,
                                      &out->ranges));
    out->species = rk_range_reader_get_species(out->ranges);
    return rk_select_species(ctx, settings->command.species, settings->records.encoding, out->species,
                             "the ranges", &out->loaded.selection);
}

static rk_status load_range_shape(rk_context *ctx, void *reader, size_t species, rk_shape *out) {
    return rk_range_reader_read_shape(ctx, reader, species, out);
}

static rk_status evaluate_input(rk_context *ctx, const rk_settings *settings, evaluated_input *input,
                                const rk_survey_request *request, rk_species_evaluation *results) {
    if (input->ranges)
        return rk_evaluate_shapes_on_survey(ctx, request, load_range_shape, input->ranges, results);
    RK_AUTO(rk_thresholds) thresholds = {};
    if (settings->command.thresholds_path)
        RK_TRY(rk_load_thresholds(ctx, settings, &input->loaded, request->selection, &input->plan.mask,
                                  &thresholds));
    return rk_evaluate_model_on_survey(ctx, request, &input->loaded.model, request->selection,
                                       &input->plan.mask, &thresholds, results);
}

/* Sets *out to the means of `results`, and notes the species and sites that they exclude. */
static rk_status summarize_results(rk_context *ctx, const evaluated_input *input,
                                   const rk_species_evaluation *results, rk_evaluation *out) {
    const rk_species_selection *selection = &input->loaded.selection;
    rk_metric_summary summaries[RK_METRIC_COUNT];
    for (rk_metric metric = 0; metric < RK_METRIC_COUNT; metric++)
        summaries[metric] = rk_summarize_metric(results, selection->count, metric);
    size_t evaluated_count = summaries[RK_METRIC_AUROC].count, incomplete_count = 0;
    if (evaluated_count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "no species can be evaluated; for %s, %s",
                       input->species->items[selection->indexes[0]], results[0].metrics.undefined_reason);
    for (size_t i = 0; i < selection->count; i++)
        incomplete_count += results[i].metrics.unscored_count > 0;
    if (incomplete_count)
        rk_emit_note(ctx, "Species with sites that have no score and are excluded: %zu.", incomplete_count);
    if (evaluated_count < selection->count)
        rk_emit_note(ctx, "Species without both a presence and an absence, so not evaluated: %zu.",
                     selection->count - evaluated_count);
    *out = (rk_evaluation){.species = evaluated_count,
                           .f1 = summaries[RK_METRIC_F1].mean,
                           .precision = NAN,
                           .recall = 1 - summaries[RK_METRIC_OMISSION].mean,
                           .oracle_f1 = NAN,
                           .is_on_survey = true,
                           .auroc = summaries[RK_METRIC_AUROC].mean,
                           .aupr = summaries[RK_METRIC_AUPR].mean,
                           .corr = summaries[RK_METRIC_CORRELATION].mean,
                           .boyce = summaries[RK_METRIC_BOYCE].mean,
                           .tss = summaries[RK_METRIC_TSS].mean,
                           .kappa = summaries[RK_METRIC_KAPPA].mean};
    return RK_OK;
}

rk_status rk_evaluate_file_on_survey(rk_context *ctx, const rk_settings *settings, const char *input_path,
                                     const char *table_path, rk_page *page, rk_evaluation *out) {
    RK_AUTO(evaluated_input) input = {};
    RK_AUTO(rk_survey) survey = {};
    rk_species_selection *selection = &input.loaded.selection;
    RK_TRY(open_input(ctx, settings, input_path, &input));
    bool is_swd = !input.ranges && rk_loaded_model_is_swd(&input.loaded);
    RK_TRY(rk_survey_read(ctx, &settings->records, settings->command.truth_path,
                          rk_loaded_model_get_site_request(&input.loaded, is_swd), input.species, &survey));
    RK_TRY(rk_select_surveyed_species(ctx, &survey, input.species, selection));

    RK_AUTO(rk_species_payloads) payloads = {};
    if (page)
        RK_TRY(rk_species_payloads_init(ctx, input.species, selection->indexes, selection->count,
                                        selection->count, &payloads));
    if (page && !is_swd)
        RK_TRY(rk_page_add_basemap(ctx, page));
    rk_survey_request request = {.survey = &survey,
                                 .selection = selection,
                                 .observe = page ? rk_survey_report_add_species : nullptr,
                                 .user =
                                     &(rk_survey_report){&payloads, !is_swd, settings->command.resolution}};
    RK_AUTO_FREE rk_species_evaluation *results = nullptr;
    RK_TRY(RK_NEW(results, selection->count));
    RK_TRY(evaluate_input(ctx, settings, &input, &request, results));
    RK_TRY(summarize_results(ctx, &input, results, out));
    RK_TRY(rk_species_payloads_write(ctx, &payloads, 0, page));
    return table_path ? rk_write_metric_table(ctx, input.species, selection, results, table_path) : RK_OK;
}
