#include "io/results/species_table.h"

#include "io/results/analysis/assessment_tables.h"
#include "io/results/threshold_table.h"
#include "models/maxent/score_scale.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#define COMMON_COLUMNS                                                                                       \
    "species,status,records,rule,threshold,area_km2,omission,area_low_km2,area_high_km2,polygons,"           \
    "resolution,mask," RK_SCORE_SOURCE_COLUMN
/* The number of those columns from "rule" on. */
constexpr size_t RANGE_COLUMN_COUNT = 10;
#define FINAL_COLUMNS RK_ASSESSMENT_COLUMNS ",habitat_area_km2,expected_f1,outline"
constexpr size_t HOLDOUT_COLUMN_COUNT = 2;
constexpr int RATE_DIGITS = 4;

/* A rule that uses expert maps cannot be combined with a holdout, so at most one set of columns is added. */
static const char *get_header(const rk_species_table *table) {
    if (table->holdout_scores)
        return COMMON_COLUMNS ",holdout_recall,holdout_auroc," FINAL_COLUMNS;
    return table->ranges->thresholds->rule->expert_method ? COMMON_COLUMNS "," RK_REFERENCE_USAGE_COLUMN
                                                                           "," FINAL_COLUMNS
                                                          : COMMON_COLUMNS "," FINAL_COLUMNS;
}

/* Rounds to 0.1 km2. */
static void write_area(rk_csv *csv, double area_km2) {
    rk_csv_write_number(csv, round(10 * area_km2) / 10, DBL_DIG);
}

static void finish_row(rk_csv *csv, double habitat_area_km2, double expected_f1, const char *outline) {
    write_area(csv, habitat_area_km2);
    rk_csv_write_number(csv, expected_f1, RATE_DIGITS);
    rk_csv_write_string(csv, outline);
    rk_csv_end_row(csv);
}

static void write_unmapped_row(rk_csv *csv, const rk_species_table *table, const char *species_name,
                               const char *status, size_t record_count) {
    bool uses_expert_maps = table->ranges->thresholds->rule->expert_method;
    size_t optional_column_count = table->holdout_scores ? HOLDOUT_COLUMN_COUNT : uses_expert_maps;
    rk_csv_write_string(csv, species_name);
    rk_csv_write_string(csv, status);
    rk_csv_write_count(csv, record_count);
    for (size_t i = 0; i < RANGE_COLUMN_COUNT + optional_column_count; i++)
        rk_csv_write_number(csv, NAN, 1);
    rk_write_missing_assessment_fields(csv, status);
    finish_row(csv, NAN, NAN, "NA");
}

static void write_mask_name(rk_csv *csv, const rk_mask *mask, rk_footprint footprint) {
    char name[32];
    snprintf(name, sizeof name, "%s%s", mask->study_area ? RK_REGION_MASK_PREFIX : "",
             mask->allowed_region ? "file" : rk_realm_get_name(rk_mask_get_realm(mask, footprint)));
    rk_csv_write_string(csv, name);
}

static void write_mapped_row(rk_csv *csv, const rk_species_table *table, size_t species, size_t record_count,
                             const char *score_name) {
    const rk_range_results *ranges = table->ranges;
    const rk_range_summary *summary = &ranges->summaries[species];
    rk_csv_write_string(csv, ranges->model->species.items[species]);
    rk_csv_write_string(csv, table->statuses->items[species]);
    rk_csv_write_count(csv, record_count);
    rk_csv_write_string(csv, ranges->thresholds->rule->name);
    rk_csv_write_number(csv, ranges->thresholds->rows[species].levels[RK_LEVEL_RANGE], FLT_DECIMAL_DIG);
    write_area(csv, summary->area_km2[RK_LEVEL_RANGE]);
    rk_csv_write_number(csv, summary->omission.records, RATE_DIGITS);
    write_area(csv, summary->area_km2[RK_LEVEL_CORE]);
    write_area(csv, summary->area_km2[RK_LEVEL_POSSIBLE]);
    rk_csv_write_count(csv, summary->polygon_count);
    rk_csv_write_count(csv, (size_t)summary->resolution);
    write_mask_name(csv, &ranges->plan->mask, rk_footprints_get(&ranges->model->footprints, species));
    rk_csv_write_string(csv, score_name);
    if (ranges->thresholds->rule->expert_method)
        rk_write_reference_usage(csv, ranges->thresholds, species);
    if (table->holdout_scores) {
        rk_csv_write_number(csv, table->holdout_scores[species].recall, RATE_DIGITS);
        rk_csv_write_number(csv, table->holdout_scores[species].auroc, RATE_DIGITS);
    }
    if (table->assessments)
        rk_write_assessment_fields(csv, &table->assessments[species]);
    else
        rk_write_missing_assessment_fields(csv, "thinned records would understate both areas: use assess");
    finish_row(csv, summary->area_km2[RK_RANGE_SET_HABITAT], rk_estimate_map_f1(ranges, species),
               ranges->plan->outliner ? "smooth" : "cells");
}

rk_status rk_species_table_write(rk_context *ctx, const rk_species_table *table, const char *path) {
    const rk_string_list *usable = &table->records->species, *lost = &table->cleaning_summary->lost_species;
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    rk_score_name score_name;
    RK_TRY(rk_model_get_score_name(ctx, table->ranges->model, &score_name));
    RK_TRY(rk_csv_open(ctx, path, get_header(table), &csv));
    /* Merges the two sorted lists of species. */
    for (size_t usable_index = 0, lost_index = 0; usable_index < usable->count || lost_index < lost->count;) {
        if (usable_index == usable->count ||
            (lost_index < lost->count && strcmp(lost->items[lost_index], usable->items[usable_index]) < 0)) {
            write_unmapped_row(csv, table, lost->items[lost_index],
                               table->cleaning_summary->lost_reasons.items[lost_index], 0);
            lost_index++;
            continue;
        }
        size_t species = 0, record_count = rk_records_get_count(table->records, usable_index);
        const char *name = usable->items[usable_index++];
        if (rk_string_list_find(&table->ranges->model->species, name, &species))
            write_mapped_row(csv, table, species, record_count, score_name.chars);
        else
            write_unmapped_row(csv, table, name, "not requested", record_count);
    }
    return rk_csv_finish(ctx, csv);
}
