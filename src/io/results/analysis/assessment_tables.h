/* Writes Red List areas: the tables of the assess command, and the area columns of species.csv. */
#pragma once

#include "analysis/red_list/species_assessments.h"
#include "io/table/csv_writer.h"

#define RK_ASSESSMENT_COLUMNS                                                                                \
    "eoo_km2,aoo_km2,aoo_high_km2,eoo_without_outliers_km2,eoo_limit,aoo_limit,aoo_high_limit,"              \
    "eoo_without_outliers_limit,area_status"

/* Appends the fields of RK_ASSESSMENT_COLUMNS to the current row. */
void rk_write_assessment_fields(rk_csv *csv, const rk_assessment *assessment);
/* Appends those fields for a species without areas: NA, with `reason` as the area_status. */
void rk_write_missing_assessment_fields(rk_csv *csv, const char *reason);

/* Writes each species' areas and record counts. A null `path` is standard output. */
rk_status rk_write_assessment_table(rk_context *ctx, const rk_species_assessment *rows, size_t row_count,
                                    const char *path);
/* Writes the `records` of those species that are suspected outliers. */
rk_status rk_write_outlier_table(rk_context *ctx, const rk_records *records,
                                 const rk_species_assessment *rows, size_t row_count, const char *path);
