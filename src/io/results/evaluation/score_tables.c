#include "io/results/evaluation/score_tables.h"

#include <float.h>
#include <stdcountof.h>

/* Writes the three sizes in multiples of `unit`. */
static void write_sizes(rk_csv *csv, rk_overlap_sizes sizes, double unit, int digits) {
    double values[] = {sizes.shared, sizes.predicted, sizes.actual};
    for (size_t i = 0; i < countof(values); i++)
        rk_csv_write_number(csv, sizes.actual > 0 ? values[i] / unit : NAN, digits);
}

/* `cell_size` is the size of one cell in the unit of score->sizes. */
static void write_score_fields(rk_csv *csv, const rk_range_score *score, double cell_size, int size_digits) {
    rk_range_accuracy accuracy = rk_range_score_get_accuracy(score);
    rk_csv_write_string(csv, score->name);
    rk_csv_write_number(csv, accuracy.f1, RK_METRIC_SIGNIFICANT_DIGITS);
    rk_csv_write_number(csv, accuracy.precision, RK_METRIC_SIGNIFICANT_DIGITS);
    rk_csv_write_number(csv, accuracy.recall, RK_METRIC_SIGNIFICANT_DIGITS);
    write_sizes(csv, score->sizes, cell_size, size_digits);
    rk_csv_write_number(csv, score->average_precision, RK_METRIC_SIGNIFICANT_DIGITS);
    rk_csv_write_number(csv, score->oracle_f1, RK_METRIC_SIGNIFICANT_DIGITS);
    rk_csv_write_number(csv, accuracy.f1 - score->oracle_f1, RK_METRIC_SIGNIFICANT_DIGITS);
    rk_csv_write_number(csv, score->threshold, FLT_DECIMAL_DIG);
    rk_csv_write_number(csv, score->oracle_threshold, FLT_DECIMAL_DIG);
    rk_csv_write_number(csv, score->record_count ? (double)score->record_count : NAN, DBL_DIG);
    rk_csv_write_string(csv, score->group ? score->group : "NA");
}

void rk_write_range_score(rk_csv *csv, const rk_range_score *score) {
    write_score_fields(csv, score, 1, DBL_DIG);
    rk_csv_end_row(csv);
}

static void write_area_score(rk_csv *csv, const rk_range_score *score, int resolution) {
    constexpr int area_digits = 9;
    write_score_fields(csv, score, rk_get_mean_cell_area_km2(resolution), RK_METRIC_SIGNIFICANT_DIGITS);
    write_sizes(csv, score->sizes, 1, area_digits);
    rk_csv_end_row(csv);
}

rk_status rk_write_range_score_table(rk_context *ctx, const rk_cell_evaluation *evaluation,
                                     const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path,
                       evaluation->is_by_area ? RK_RANGE_SCORE_COLUMNS ",shared_km2,range_km2,truth_km2"
                                              : RK_RANGE_SCORE_COLUMNS,
                       &csv));
    for (size_t i = 0; i < evaluation->selection->count; i++)
        if (evaluation->is_by_area)
            write_area_score(csv, &evaluation->scores[i], evaluation->truth->resolution);
        else
            rk_write_range_score(csv, &evaluation->scores[i]);
    return rk_csv_finish(ctx, csv);
}

rk_status rk_format_class_means(rk_context *ctx, const rk_range_score *scores, size_t score_count,
                                bool has_model, rk_string_buffer *text) {
    RK_AUTO_FREE rk_class_means *classes = nullptr;
    size_t class_count = 0;
    RK_TRY(rk_compute_class_means(ctx, scores, score_count, &classes, &class_count));
    for (size_t i = 0; i < class_count; i++) {
        rk_range_means means = classes[i].means;
        if (i == 0 || strcmp(classes[i].grouping, classes[i - 1].grouping) != 0)
            RK_TRY(rk_string_buffer_printf(ctx, text, "\n%-24s species     F1 precision recall%s\n",
                                           classes[i].grouping, has_model ? "     AP oracle distance" : ""));
        RK_TRY(rk_string_buffer_printf(ctx, text, "%-24s %7zu %6.1f %9.1f %6.1f", classes[i].name,
                                       means.species_count, 100 * means.f1, 100 * means.precision,
                                       100 * means.recall));
        if (has_model)
            RK_TRY(rk_string_buffer_printf(ctx, text, " %6.1f %6.1f %8.1f", 100 * means.average_precision,
                                           100 * means.oracle_f1, 100 * (means.f1 - means.oracle_f1)));
        RK_TRY(rk_string_buffer_printf(ctx, text, "\n"));
    }
    return RK_OK;
}

void rk_write_metric_header(rk_csv *csv) {
    static const char *const LEADING_COLUMNS[] = {"status", "presences", "absences", "unscored"};
    for (size_t i = 0; i < countof(LEADING_COLUMNS); i++)
        rk_csv_write_string(csv, LEADING_COLUMNS[i]);
    for (size_t i = 0; i < RK_METRIC_COUNT; i++)
        rk_csv_write_string(csv, RK_METRIC_NAMES[i]);
    rk_csv_end_row(csv);
}

void rk_write_metric_fields(rk_csv *csv, const rk_species_evaluation *result) {
    const rk_metrics *metrics = &result->metrics;
    rk_csv_write_string(csv, result->fit_status          ? result->fit_status
                             : metrics->undefined_reason ? metrics->undefined_reason
                                                         : "ok");
    rk_csv_write_count(csv, metrics->presence_count);
    rk_csv_write_count(csv, metrics->absence_count);
    rk_csv_write_count(csv, metrics->unscored_count);
    for (size_t i = 0; i < RK_METRIC_COUNT; i++)
        rk_csv_write_number(csv, metrics->values[i], RK_METRIC_SIGNIFICANT_DIGITS);
    rk_csv_end_row(csv);
}

rk_status rk_write_metric_table(rk_context *ctx, const rk_string_list *species,
                                const rk_species_selection *selection, const rk_species_evaluation *results,
                                const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path, nullptr, &csv));
    rk_csv_write_string(csv, "species");
    rk_write_metric_header(csv);
    for (size_t i = 0; i < selection->count; i++) {
        rk_csv_write_string(csv, species->items[selection->indexes[i]]);
        rk_write_metric_fields(csv, &results[i]);
    }
    return rk_csv_finish(ctx, csv);
}
