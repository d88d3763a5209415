#include "report/evaluation_report.h"

static rk_status add_site_map(rk_context *ctx, const rk_survey_report *report, rk_payload *payload,
                              const rk_survey_predictions *predictions) {
    int resolution = (int)RK_MIN(report->resolution, RK_FOOTPRINT_RESOLUTION);
    RK_AUTO(rk_confusion_cells) confusion = rk_confusion_cells_make(resolution);
    for (size_t i = 0; i < predictions->observations->count; i++) {
        /* False at every site if the threshold is NaN. */
        bool is_in_range = predictions->range_scores[i] >= predictions->threshold;
        if (!isnan(predictions->scores[i]))
            RK_TRY(rk_cell_set_insert(
                ctx, &confusion.cells[predictions->observations->items[i].is_present][is_in_range],
                rk_cell_from_point(predictions->points[i], resolution)));
    }
    return rk_payload_add_confusion_cells(ctx, payload, 0, &confusion, report->payloads->byte_budget);
}

rk_status rk_survey_report_add_species(rk_context *ctx, void *report, size_t index,
                                       const rk_survey_predictions *predictions) {
    const rk_survey_report *survey_report = report;
    rk_payload *payload = &survey_report->payloads->items[index].payload;
    if (survey_report->has_map)
        RK_TRY(add_site_map(ctx, survey_report, payload, predictions));
    return rk_payload_add_curve(ctx, payload, &predictions->metrics->curve);
}

rk_status rk_report_range_pair(rk_context *ctx, void *payloads, size_t index, const rk_cell_set *range,
                               const rk_species_truth *truth) {
    const rk_species_payloads *species_payloads = payloads;
    return rk_payload_add_ranges(ctx, &species_payloads->items[index].payload, range, 1, truth,
                                 species_payloads->byte_budget);
}

rk_status rk_report_model_on_cells(rk_context *ctx, rk_page *page, const rk_model *model,
                                   const rk_range_plan *plan, const rk_thresholds *thresholds,
                                   const rk_truth *truth, const rk_expert_evaluation *details) {
    RK_AUTO(rk_species_payloads) payloads = {};
    RK_AUTO_FREE rk_threshold_row *rows = nullptr;
    size_t row_count = 0;
    for (size_t row = 0; row < thresholds->count; row++)
        row_count += details->species[row].has_truth;
    RK_TRY(RK_NEW(rows, row_count));
    RK_TRY(rk_species_payloads_init(ctx, nullptr, nullptr, row_count, row_count, &payloads));
    for (size_t row = 0, index = 0; row < thresholds->count; row++) {
        if (!details->species[row].has_truth)
            continue;
        payloads.items[index].species = model->species.items[thresholds->rows[row].species];
        RK_TRY(rk_payload_add_curve(ctx, &payloads.items[index].payload, &details->species[row].curve));
        rows[index++] = thresholds->rows[row];
    }
    rk_thresholds evaluated = *thresholds;
    evaluated.rows = rows;
    evaluated.count = row_count;
    RK_TRY(rk_species_payloads_add_ranges(ctx, &payloads, model, *plan, &evaluated, 1, truth));
    return rk_species_payloads_write(ctx, &payloads, 0, page);
}
