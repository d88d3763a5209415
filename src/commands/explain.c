/* The explain command: variable importance, response curves, predictor correlations and the jackknife. */
#include "analysis/explanation/explanation_plan.h"
#include "analysis/explanation/jackknife.h"
#include "commands/command_table.h"
#include "commands/stages/analysis/training_data.h"
#include "commands/stages/reporting.h"
#include "io/results/analysis/explanation_tables.h"
#include "report/explanation_report.h"

#include <stdcountof.h>

static const char *const OUTPUT_NAMES[] = {RK_EXPLANATION_TABLE_NAMES, RK_REPORT_FILE_NAME};
constexpr size_t REPORT_INDEX = RK_EXPLANATION_TABLE_COUNT;

/* The default background size for a model that was fitted without one. Such models are slow to score. */
constexpr size_t DEFAULT_BACKGROUND_SIZE = 1000;
constexpr size_t MAX_PREDICTORS = 500;

typedef struct {
    const rk_settings *settings;
    rk_staging *staging;
    rk_training_data data;
    rk_site_folds folds; /* its count is 0 if no rows are held out */
    rk_explanation_tables tables;
    rk_explanation_warnings warnings;
    rk_page *page;          /* nullptr with --no-report */
    json_t *report_species; /* an element for each species on the page */
} explain_run;

static void explain_run_free(explain_run *run) {
    json_decref(run->report_species);
    rk_page_free(run->page);
    rk_explanation_warnings_free(&run->warnings);
    rk_explanation_tables_free(&run->tables);
    rk_site_folds_free(&run->folds);
    rk_training_data_free(&run->data);
    rk_staging_free(run->staging);
}

static rk_status validate_options(rk_context *ctx, const rk_settings *settings, rk_files files) {
    const char *fold_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_FOLDS));
    if (fold_option && !settings->command.jackknife)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for --jackknife", fold_option);
    if (settings->command.jackknife && rk_is_first_file_model(files))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--jackknife refits the model; omit %s, and give the options that it was fitted with",
                       files.paths[0]);
    return RK_OK;
}

static rk_status open_inputs(rk_context *ctx, explain_run *run, rk_files files) {
    const rk_settings *settings = run->settings;
    RK_TRY(rk_training_data_open(ctx, RK_COMMAND_EXPLAIN, settings, files, run->staging,
                                 DEFAULT_BACKGROUND_SIZE, &run->data));
    const rk_model *model = &run->data.loaded.model;
    if (model->predictors.count > MAX_PREDICTORS)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "the model has %zu predictors; explain supports at most %zu, so fit it on fewer",
                       model->predictors.count, MAX_PREDICTORS);
    bool needs_folds = rk_model_kind_needs_heldout_rows(model->kind) ||
                       rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_FOLDS));
    if (settings->command.jackknife && needs_folds)
        RK_TRY(rk_assign_jackknife_folds(ctx, model, &run->data.samples, &settings->folds, settings->run.seed,
                                         &run->folds));
    return RK_OK;
}

/* Explains and writes `count` of the selected species, starting at index `first`. */
static rk_status explain_batch(rk_context *ctx, explain_run *run, size_t first, size_t count) {
    RK_AUTO(rk_explanation_batch) batch = {.model = &run->data.loaded.model,
                                           .samples = &run->data.samples,
                                           .model_indexes = run->data.selection.indexes,
                                           .first = first,
                                           .count = count,
                                           .permutation_count = run->settings->command.shuffle_count};
    RK_TRY(rk_explain_species(ctx, &batch));
    if (run->settings->command.jackknife)
        RK_TRY(rk_run_jackknife(ctx, &batch, run->folds.count ? &run->folds : nullptr));
    RK_TRY(rk_explanation_tables_add(ctx, &run->tables, &batch));
    if (run->page)
        RK_TRY(rk_report_explanations(ctx, run->page, &batch, run->report_species));
    return rk_explanation_warnings_add(ctx, &run->warnings, &batch);
}

static rk_status finish_report(rk_context *ctx, const explain_run *run, size_t explained_count,
                               bool is_new_fit) {
    const rk_model *model = &run->data.loaded.model;
    return rk_report_finish(
        ctx, run->page, "explain", run->settings, rk_command_get_recorded_options(RK_COMMAND_EXPLAIN),
        json_pack("{s:I, s:b, s:I, s:s, s:o, s:O}", "explained", (json_int_t)explained_count, "isFitted",
                  is_new_fit, "folds", (json_int_t)run->folds.count, "model", rk_model_get_name(model),
                  "terms", rk_model_terms_to_json(model), "species", run->report_species));
}

static rk_status note_warnings(rk_context *ctx, const rk_model *model,
                               const rk_explanation_warnings *warnings) {
    if (rk_model_uses_location(model))
        rk_emit_note(
            ctx,
            "Model %s uses location as well as the layers, so the layers only adjust a range that location "
            "determines. The predictor (place) shows its importance; for a niche, explain --model maxent or "
            "ensemble.",
            rk_model_get_name(model));
    if (warnings->collinear_species_count)
        rk_emit_note(ctx,
                     "Species with predictors correlated at %g or more: %zu. Collinear predictors can "
                     "substitute for each "
                     "other; see " RK_CORRELATIONS_FILE_NAME ".",
                     RK_COLLINEARITY_THRESHOLD, warnings->collinear_species_count);
    RK_TRY(rk_note_names(ctx, "With presences in at most four cells, so the results are unreliable",
                         &warnings->sparse_species));
    return rk_note_names(ctx, "Not explained, because they have no model or no rows with every predictor",
                         &warnings->unexplained_species);
}

rk_status rk_explain(rk_context *ctx, const rk_settings *settings, rk_files files,
                     const char *output_directory) {
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_EXPLAIN, settings, nullptr, files));
    RK_TRY(validate_options(ctx, settings, files));
    RK_AUTO(explain_run) run = {.settings = settings, .report_species = json_array()};
    RK_TRY(rk_staging_open_directory(ctx, output_directory, OUTPUT_NAMES, countof(OUTPUT_NAMES),
                                     settings->run.force, &run.staging));
    RK_TRY(open_inputs(ctx, &run, files));
    RK_TRY(rk_explanation_tables_open(ctx, run.staging, settings->command.jackknife, &run.tables));
    if (!settings->command.no_report)
        RK_TRY(rk_page_open(ctx, rk_staging_get_path(run.staging, REPORT_INDEX), &run.page));

    size_t species_count = run.data.selection.count;
    size_t batch_size = rk_get_explanation_batch_size(ctx, &run.data.loaded.model, &run.data.samples,
                                                      settings->command.jackknife);
    for (size_t first = 0; first < species_count; first += batch_size)
        RK_TRY(explain_batch(ctx, &run, first, RK_MIN(batch_size, species_count - first)));

    size_t explained_count = species_count - run.warnings.unexplained_species.count;
    RK_TRY(rk_explanation_tables_finish(ctx, &run.tables));
    if (run.page)
        RK_TRY(finish_report(ctx, &run, explained_count, !rk_is_first_file_model(files)));
    RK_TRY(note_warnings(ctx, &run.data.loaded.model, &run.warnings));
    RK_TRY(rk_staging_commit(ctx, run.staging));
    rk_emit_completion(ctx, output_directory, "Explained %zu species", explained_count);
    return RK_OK;
}
