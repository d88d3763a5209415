/* Writes the tables of the evaluate command. The tables of the compare command end with the same columns. */
#pragma once

#include "data/species_selection.h"
#include "evaluation/comparison/cell_evaluation.h"
#include "evaluation/cross_validation.h"
#include "io/table/csv_writer.h"

/* Of the metrics in all evaluation tables. */
constexpr int RK_METRIC_SIGNIFICANT_DIGITS = 6;

#define RK_RANGE_SCORE_COLUMNS                                                                               \
    "species,f1,precision,recall,shared_cells,range_cells,truth_cells,average_precision,oracle_f1,"          \
    "oracle_distance,threshold,oracle_threshold,records,group"
/* Appends the fields of RK_RANGE_SCORE_COLUMNS, and ends the row. */
void rk_write_range_score(rk_csv *csv, const rk_range_score *score);
/* An evaluation by area has three more columns in km2, and its counts of cells are in units of the mean
 * cell's area. */
rk_status rk_write_range_score_table(rk_context *ctx, const rk_cell_evaluation *evaluation, const char *path);
/* Appends the means by group and by record count to `text`, as aligned columns of percentages. The columns
 * that need a model's scores are included if `has_model`. */
rk_status rk_format_class_means(rk_context *ctx, const rk_range_score *scores, size_t score_count,
                                bool has_model, rk_string_buffer *text);

/* These two append the names or the values of a result's status, counts and metrics, and end the row. */
void rk_write_metric_header(rk_csv *csv);
void rk_write_metric_fields(rk_csv *csv, const rk_species_evaluation *result);
/* Writes results[i] for selected species i of `species`. */
rk_status rk_write_metric_table(rk_context *ctx, const rk_string_list *species,
                                const rk_species_selection *selection, const rk_species_evaluation *results,
                                const char *path);
