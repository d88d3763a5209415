#include "io/results/evaluation/model_comparison_tables.h"

#include "io/results/evaluation/score_tables.h"

static const char *const STATISTIC_LABELS[RK_STATISTIC_COUNT] = {"mean",
                                                                 "standard deviation",
                                                                 "wins",
                                                                 "species with a value",
                                                                 "mean at imbalance under 10",
                                                                 "mean at imbalance 10 to 100",
                                                                 "mean at imbalance 100 to 1000",
                                                                 "mean at imbalance over 1000"};

/* Column widths of the text tables, in characters. */
constexpr int LABEL_WIDTH = 32;
constexpr size_t MIN_VALUE_WIDTH = 9;
/* With more species, the text tables have only the statistics. */
constexpr size_t MAX_FORMATTED_SPECIES = 60;

/* The table of a metric has a row for each species and then for each statistic. Column 0 is the imbalance,
 * and column 1 + i is model i. */
static double get_table_value(const rk_model_comparison *comparison, rk_metric metric, size_t row,
                              size_t column) {
    bool is_species = row < comparison->species_count;
    if (column == 0)
        return is_species ? rk_model_comparison_get_imbalance(comparison, row) : NAN;
    return is_species ? rk_model_comparison_get_result(comparison, column - 1, row)->metrics.values[metric]
                      : rk_model_comparison_compute_statistic(
                            comparison, metric, column - 1,
                            (rk_comparison_statistic)(row - comparison->species_count));
}

/* Returns nullptr for a row that is omitted: an imbalance bin without values. */
static const char *get_row_label(const rk_model_comparison *comparison, rk_metric metric, size_t row) {
    if (row < comparison->species_count)
        return comparison->species->items[comparison->species_indexes[row]];
    size_t statistic = row - comparison->species_count;
    for (size_t column = 1; column <= comparison->model_count; column++)
        if (statistic < RK_STATISTIC_IMBALANCE_MEANS ||
            !isnan(get_table_value(comparison, metric, row, column)))
            return STATISTIC_LABELS[statistic];
    return nullptr;
}

static const char *get_column_name(const rk_model_comparison *comparison, size_t column) {
    return column == 0 ? "imbalance" : rk_model_kind_get_name(comparison->kinds[column - 1]);
}

rk_status rk_write_comparison_scores(rk_context *ctx, const rk_model_comparison *comparison,
                                     const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path, nullptr, &csv));
    rk_csv_write_string(csv, "species");
    rk_csv_write_string(csv, "model");
    rk_write_metric_header(csv);
    for (size_t species = 0; species < comparison->species_count; species++)
        for (size_t model = 0; model < comparison->model_count; model++) {
            rk_csv_write_string(csv, comparison->species->items[comparison->species_indexes[species]]);
            rk_csv_write_string(csv, rk_model_kind_get_name(comparison->kinds[model]));
            rk_write_metric_fields(csv, rk_model_comparison_get_result(comparison, model, species));
        }
    return rk_csv_finish(ctx, csv);
}

rk_status rk_write_comparison_metric(rk_context *ctx, const rk_model_comparison *comparison, rk_metric metric,
                                     const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path, nullptr, &csv));
    rk_csv_write_string(csv, "species");
    for (size_t column = 0; column <= comparison->model_count; column++)
        rk_csv_write_string(csv, get_column_name(comparison, column));
    rk_csv_end_row(csv);
    for (size_t row = 0; row < comparison->species_count + RK_STATISTIC_COUNT; row++) {
        const char *label = get_row_label(comparison, metric, row);
        if (!label)
            continue;
        rk_csv_write_string(csv, label);
        for (size_t column = 0; column <= comparison->model_count; column++)
            rk_csv_write_number(csv, get_table_value(comparison, metric, row, column),
                                RK_METRIC_SIGNIFICANT_DIGITS);
        rk_csv_end_row(csv);
    }
    return rk_csv_finish(ctx, csv);
}

static int get_column_width(const rk_model_comparison *comparison, size_t column) {
    return 2 + (int)RK_MAX(strlen(get_column_name(comparison, column)), MIN_VALUE_WIDTH);
}

static rk_status format_header(rk_context *ctx, const rk_model_comparison *comparison, const char *title,
                               bool has_imbalance, rk_string_buffer *text) {
    RK_TRY(rk_string_buffer_printf(ctx, text, "%s%-*s", text->length ? "\n" : "", LABEL_WIDTH, title));
    for (size_t column = 0; column <= comparison->model_count; column++)
        RK_TRY(
            rk_string_buffer_printf(ctx, text, "%*s", get_column_width(comparison, column),
                                    column > 0 || has_imbalance ? get_column_name(comparison, column) : ""));
    return rk_string_buffer_printf(ctx, text, "\n");
}

static rk_status format_row(rk_context *ctx, const rk_model_comparison *comparison, rk_metric metric,
                            size_t row, const char *label, rk_string_buffer *text) {
    bool is_count = row == comparison->species_count + RK_STATISTIC_WIN_COUNT ||
                    row == comparison->species_count + RK_STATISTIC_DEFINED_COUNT;
    RK_TRY(rk_string_buffer_printf(ctx, text, "%-*s", LABEL_WIDTH, label));
    for (size_t column = 0; column <= comparison->model_count; column++) {
        double value = get_table_value(comparison, metric, row, column);
        int width = get_column_width(comparison, column), decimals = column == 0 ? 1 : is_count ? 0 : 3;
        RK_TRY(isnan(value) ? rk_string_buffer_printf(ctx, text, "%*s", width, column ? "NA" : "")
                            : rk_string_buffer_printf(ctx, text, "%*.*f", width, decimals, value));
    }
    return rk_string_buffer_printf(ctx, text, "\n");
}

rk_status rk_format_model_comparison(rk_context *ctx, const rk_model_comparison *comparison,
                                     rk_string_buffer *text) {
    size_t species_count = comparison->species_count;
    size_t first_row = species_count > MAX_FORMATTED_SPECIES ? species_count : 0;
    for (rk_metric metric = RK_METRIC_AUROC; metric <= RK_METRIC_CORRELATION; metric++) {
        RK_TRY(format_header(ctx, comparison, RK_METRIC_NAMES[metric], true, text));
        for (size_t row = first_row; row < species_count + RK_STATISTIC_COUNT; row++) {
            const char *label = get_row_label(comparison, metric, row);
            if (label)
                RK_TRY(format_row(ctx, comparison, metric, row, label, text));
        }
    }
    RK_TRY(format_header(ctx, comparison, "other means", false, text));
    for (rk_metric metric = RK_METRIC_CORRELATION + 1; metric < RK_METRIC_COUNT; metric++)
        RK_TRY(format_row(ctx, comparison, metric, species_count + RK_STATISTIC_MEAN, RK_METRIC_NAMES[metric],
                          text));
    return RK_OK;
}
