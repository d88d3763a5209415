/* The prior command: re-ranks an image classifier's predictions with a model as the geographic prior. */
#include "analysis/prior/geographic_prior.h"
#include "commands/command_table.h"
#include "commands/stages/loaded_model.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/reporting.h"
#include "commands/stages/thresholding.h"
#include "evaluation/metrics.h"
#include "io/predictions/prediction_file.h"
#include "io/results/analysis/prior_tables.h"

static rk_status validate_options(rk_context *ctx, const rk_settings *settings, const char *table_path) {
    RK_TRY(
        rk_reject_record_filters(ctx, settings,
                                 RK_OPTION_SET(RK_GROUP_SPECIES, RK_OPT_SPECIES_COLUMN, RK_OPT_SPECIES_NAME,
                                               RK_OPT_PRESENCE_COLUMN, RK_OPT_TRUST_COORDINATES),
                                 "predictions"));
    if (!table_path && settings->command.top_count != RK_UNSET)
        return rk_fail(ctx, RK_ERROR_USAGE, "--top limits the rows of the ranking table; add -o FILE.csv");
    RK_TRY(rk_validate_table_path(ctx, settings->command.per_species_path));
    return rk_validate_table_path(ctx, table_path);
}

/* Reads the predictions into *out, with the priors that the model gives them. */
static rk_status read_predictions_with_priors(rk_context *ctx, const rk_settings *settings,
                                              const char *model_path, const char *predictions_path,
                                              rk_predictions *out) {
    bool has_thresholds = settings->command.thresholds_path;
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_TRY(rk_range_plan_open(ctx, settings, &plan));
    RK_TRY(rk_loaded_model_open(ctx, settings, model_path, &loaded));
    if (has_thresholds)
        RK_TRY(rk_load_thresholds(ctx, settings, &loaded, &loaded.selection, &plan.mask, &thresholds));
    rk_prediction_source source = {.path = predictions_path,
                                   .locations_path = settings->command.points_path,
                                   .options = &settings->records,
                                   .species = &loaded.model.species,
                                   .taxon_ids = loaded.model.taxon_ids};
    RK_TRY(rk_predictions_read(ctx, &source, out));
    return rk_assign_geographic_priors(ctx, &loaded.model, &plan.mask, has_thresholds ? &thresholds : nullptr,
                                       out);
}

/* Sets *out to the overall top-1 accuracy, and writes that of each class to `table_path` unless it is
 * nullptr. */
static rk_status measure_accuracy(rk_context *ctx, const rk_predictions *predictions, double delta,
                                  const char *table_path, rk_prior_accuracy *out) {
    RK_AUTO_FREE rk_top1_counts *class_counts = nullptr;
    rk_top1_counts total = {};
    RK_TRY(RK_NEW(class_counts, predictions->classes.count));
    rk_count_top1_correct(predictions, delta, class_counts, &total);
    *out = (rk_prior_accuracy){
        .photos = total.photo_count,
        .classifier_alone =
            rk_compute_fraction(total.correct_counts[RK_RANKING_CLASSIFIER_ONLY], total.photo_count),
        .with_prior = rk_compute_fraction(total.correct_counts[RK_RANKING_WITH_PRIOR], total.photo_count),
        .without_delta =
            rk_compute_fraction(total.correct_counts[RK_RANKING_WITHOUT_DELTA], total.photo_count)};
    return table_path ? rk_write_accuracy_table(ctx, &predictions->classes, class_counts, table_path) : RK_OK;
}

rk_status rk_prior(rk_context *ctx, const rk_settings *settings, const char *model_path,
                   const char *predictions_path, const char *table_path, rk_prior_accuracy *out) {
    const rk_command_options *options = &settings->command;
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_PRIOR, settings, model_path, (rk_files){&predictions_path, 1}));
    RK_TRY(validate_options(ctx, settings, table_path));
    RK_AUTO_PTR(rk_staging) ranking_staging = nullptr;
    RK_AUTO_PTR(rk_staging) accuracy_staging = nullptr;
    RK_AUTO(rk_optional_report) report = {};
    if (table_path)
        RK_TRY(rk_staging_open_file(ctx, table_path, settings->run.force, &ranking_staging));
    if (options->per_species_path)
        RK_TRY(rk_staging_open_file(ctx, options->per_species_path, settings->run.force, &accuracy_staging));
    RK_TRY(rk_optional_report_open(
        ctx, settings, accuracy_staging ? rk_staging_get_path(accuracy_staging, 0) : nullptr, &report));

    RK_AUTO(rk_predictions) predictions = {};
    RK_TRY(read_predictions_with_priors(ctx, settings, model_path, predictions_path, &predictions));
    RK_TRY(measure_accuracy(ctx, &predictions, options->delta, report.table_path, out));
    if (out->photos == 0 && (report.table_path || !ranking_staging))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no true_species or labels, which accuracy needs; %s",
                       predictions_path,
                       accuracy_staging ? "omit --per-species"
                       : report.page    ? "omit --report"
                                        : "-o FILE.csv writes the new ranking");

    if (ranking_staging) {
        RK_TRY(rk_rerank_candidates(ctx, &predictions, options->delta));
        RK_TRY(rk_write_ranking_table(ctx, &predictions, options->delta, options->top_count,
                                      rk_staging_get_path(ranking_staging, 0)));
        RK_TRY(rk_staging_commit(ctx, ranking_staging));
        if (out->photos == 0)
            rk_emit_note(ctx, "A column true_species would also give the accuracy.");
        rk_emit_completion(ctx, table_path, "Re-ranked %zu photos", predictions.photo_ids.count);
    }
    RK_TRY(rk_optional_report_commit(ctx, &report, "accuracy.csv", "prior", settings, json_object()));
    return accuracy_staging ? rk_staging_commit(ctx, accuracy_staging) : RK_OK;
}
