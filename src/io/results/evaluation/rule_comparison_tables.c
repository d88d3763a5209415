#include "io/results/evaluation/rule_comparison_tables.h"

#include "io/results/evaluation/score_tables.h"

#include <stdcountof.h>

#define RULE_COLUMNS "model,loss,inputs,rule,uses,"
#define MEAN_COLUMNS "species,unanswered,f1,precision,recall,average_precision,oracle_f1,oracle_distance"

rk_status rk_rule_tables_open(rk_context *ctx, const rk_staging *staging, rk_rule_tables *out) {
    static const char *const HEADERS[RK_RULE_TABLE_COUNT] = {RULE_COLUMNS MEAN_COLUMNS ",seeds,f1_deviation",
                                                             RULE_COLUMNS "by,class," MEAN_COLUMNS,
                                                             RULE_COLUMNS "seed," RK_RANGE_SCORE_COLUMNS};
    for (size_t i = 0; i < RK_RULE_TABLE_COUNT; i++)
        RK_TRY(rk_csv_open(ctx, rk_staging_get_path(staging, i), HEADERS[i], &out->files[i]));
    return RK_OK;
}

/* Returns the value of the column "uses". */
static const char *describe_rule_inputs(const rk_rule *rule) {
    return rule->expert_method     ? "expert maps"
           : rule->request_sample  ? "other cells"
           : rule->ignores_records ? "nothing"
                                   : "presences";
}

/* Writes the fields of RULE_COLUMNS. */
static void begin_row(rk_csv *csv, const rk_rule_comparison *comparison, rk_fit_labels labels, size_t rule) {
    const char *fields[] = {labels.model, labels.loss, labels.inputs, comparison->rule_names.items[rule],
                            describe_rule_inputs(comparison->rules[rule].rule)};
    for (size_t i = 0; i < countof(fields); i++)
        rk_csv_write_string(csv, fields[i] ? fields[i] : "NA");
}

/* Writes the fields of MEAN_COLUMNS. The two counts are averaged over the seeds. */
static void write_means(rk_csv *csv, rk_range_means means, size_t seed_count) {
    double values[] = {rk_compute_fraction(means.species_count, seed_count),
                       rk_compute_fraction(means.missing_threshold_count, seed_count),
                       means.f1,
                       means.precision,
                       means.recall,
                       means.average_precision,
                       means.oracle_f1,
                       means.f1 - means.oracle_f1};
    for (size_t i = 0; i < countof(values); i++)
        rk_csv_write_number(csv, values[i], RK_METRIC_SIGNIFICANT_DIGITS);
}

rk_status rk_rule_tables_add(rk_context *ctx, rk_rule_tables *tables, const rk_rule_comparison *comparison,
                             rk_fit_labels labels, size_t first_seed) {
    size_t seed_count = comparison->seed_count, score_count = seed_count * comparison->species_count;
    for (size_t rule = 0; rule < comparison->rule_names.count; rule++) {
        const rk_range_score *scores = rk_rule_comparison_get_scores(comparison, rule);
        rk_csv *csv = tables->files[RK_RULE_TABLE_MEANS];
        begin_row(csv, comparison, labels, rule);
        write_means(csv, rk_compute_range_means(scores, score_count), seed_count);
        rk_csv_write_count(csv, seed_count);
        rk_csv_write_number(csv, rk_rule_comparison_compute_f1_deviation(comparison, rule),
                            RK_METRIC_SIGNIFICANT_DIGITS);
        rk_csv_end_row(csv);

        RK_AUTO_FREE rk_class_means *classes = nullptr;
        size_t class_count = 0;
        RK_TRY(rk_compute_class_means(ctx, scores, score_count, &classes, &class_count));
        csv = tables->files[RK_RULE_TABLE_CLASSES];
        for (size_t i = 0; i < class_count; i++) {
            begin_row(csv, comparison, labels, rule);
            rk_csv_write_string(csv, classes[i].grouping);
            rk_csv_write_string(csv, classes[i].name);
            write_means(csv, classes[i].means, seed_count);
            rk_csv_end_row(csv);
        }

        csv = tables->files[RK_RULE_TABLE_SPECIES];
        for (size_t i = 0; i < score_count; i++) {
            begin_row(csv, comparison, labels, rule);
            rk_csv_write_count(csv, first_seed + i / comparison->species_count);
            rk_write_range_score(csv, &scores[i]);
        }
    }
    return RK_OK;
}

rk_status rk_rule_tables_finish(rk_context *ctx, rk_rule_tables *tables) {
    for (size_t i = 0; i < RK_RULE_TABLE_COUNT; i++)
        RK_TRY(rk_csv_finish(ctx, tables->files[i]));
    return RK_OK;
}

void rk_rule_tables_free(rk_rule_tables *tables) {
    for (size_t i = 0; i < RK_RULE_TABLE_COUNT; i++)
        rk_csv_free(tables->files[i]);
}

static rk_status format_heading(rk_context *ctx, rk_fit_labels labels, size_t seed_count,
                                rk_string_buffer *text) {
    RK_TRY(rk_string_buffer_printf(ctx, text, "%s%s", text->length ? "\n" : "", labels.model));
    if (labels.loss)
        RK_TRY(rk_string_buffer_printf(ctx, text, ", loss %s, inputs %s", labels.loss, labels.inputs));
    if (seed_count > 1)
        RK_TRY(rk_string_buffer_printf(ctx, text, ", over %zu seeds", seed_count));
    return rk_string_buffer_printf(ctx, text, "\n%-18s %-12s species     F1 precision recall distance%s\n",
                                   "rule", "uses", seed_count > 1 ? " F1 SD" : "");
}

rk_status rk_format_rule_comparison(rk_context *ctx, const rk_rule_comparison *comparison,
                                    rk_fit_labels labels, rk_string_buffer *text) {
    size_t seed_count = comparison->seed_count;
    RK_TRY(format_heading(ctx, labels, seed_count, text));
    for (size_t rule = 0; rule < comparison->rule_names.count; rule++) {
        rk_range_means means = rk_compute_range_means(rk_rule_comparison_get_scores(comparison, rule),
                                                      seed_count * comparison->species_count);
        RK_TRY(rk_string_buffer_printf(
            ctx, text, "%-18s %-12s %7.0f %6.1f %9.1f %6.1f %8.1f", comparison->rule_names.items[rule],
            describe_rule_inputs(comparison->rules[rule].rule),
            rk_compute_fraction(means.species_count, seed_count), 100 * means.f1, 100 * means.precision,
            100 * means.recall, 100 * (means.f1 - means.oracle_f1)));
        if (seed_count > 1)
            RK_TRY(rk_string_buffer_printf(ctx, text, " %5.1f",
                                           100 * rk_rule_comparison_compute_f1_deviation(comparison, rule)));
        if (means.missing_threshold_count)
            RK_TRY(rk_string_buffer_printf(ctx, text, "  no answer, so F1 0, for %g",
                                           rk_compute_fraction(means.missing_threshold_count, seed_count)));
        RK_TRY(rk_string_buffer_printf(ctx, text, "\n"));
    }
    return RK_OK;
}
