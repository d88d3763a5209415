#include "io/results/analysis/assessment_tables.h"

#include <float.h>
#include <stdcountof.h>
#include <stdio.h>

constexpr size_t AREA_COUNT = 4;

/* A Red List category requires more than an area limit, so the field is a phrase and not the category alone.
 * `category` is nullptr if no limit is met. */
static void write_area_limit(rk_csv *csv, const char *category) {
    char phrase[32] = "meets no area limit";
    if (category)
        snprintf(phrase, sizeof phrase, "meets the area limit for %s", category);
    rk_csv_write_string(csv, phrase);
}

void rk_write_assessment_fields(rk_csv *csv, const rk_assessment *assessment) {
    if (!assessment->record_count) {
        rk_write_missing_assessment_fields(csv, "every record is flagged as introduced or vagrant");
        return;
    }
    const double areas_km2[AREA_COUNT] = {assessment->eoo_km2, assessment->aoo.min_km2,
                                          assessment->aoo.max_km2, assessment->eoo_without_outliers_km2};
    for (size_t i = 0; i < AREA_COUNT; i++)
        rk_csv_write_number(csv, areas_km2[i], DBL_DIG);
    write_area_limit(csv, rk_get_eoo_category(assessment->eoo_km2));
    write_area_limit(csv, rk_get_aoo_category(assessment->aoo.min_km2));
    write_area_limit(csv, rk_get_aoo_category(assessment->aoo.max_km2));
    write_area_limit(csv, rk_get_eoo_category(assessment->eoo_without_outliers_km2));
    char status[RK_AREA_STATUS_SIZE];
    rk_format_area_status(assessment, status);
    rk_csv_write_string(csv, status);
}

void rk_write_missing_assessment_fields(rk_csv *csv, const char *reason) {
    for (size_t i = 0; i < 2 * AREA_COUNT; i++)
        rk_csv_write_number(csv, NAN, 1);
    rk_csv_write_string(csv, reason);
}

rk_status rk_write_assessment_table(rk_context *ctx, const rk_species_assessment *rows, size_t row_count,
                                    const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(
        ctx, path, "species," RK_ASSESSMENT_COLUMNS ",records,places,obscured,outliers,introduced", &csv));
    for (const rk_species_assessment *row = rows; row < rows + row_count; row++) {
        const rk_assessment *assessment = &row->assessment;
        rk_csv_write_string(csv, row->name);
        if (row->drop_reason)
            rk_write_missing_assessment_fields(csv, row->drop_reason);
        else
            rk_write_assessment_fields(csv, assessment);
        const size_t counts[] = {assessment->record_count, assessment->location_count,
                                 assessment->obscured_count, assessment->outlier_count,
                                 assessment->introduced_count};
        for (size_t i = 0; i < countof(counts); i++)
            rk_csv_write_count(csv, counts[i]);
        rk_csv_end_row(csv);
    }
    return rk_csv_finish(ctx, csv);
}

rk_status rk_write_outlier_table(rk_context *ctx, const rk_records *records,
                                 const rk_species_assessment *rows, size_t row_count, const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path, "species,longitude,latitude,distance_km", &csv));
    for (const rk_species_assessment *row = rows; row < rows + row_count; row++) {
        if (row->drop_reason)
            continue;
        for (size_t i = records->offsets[row->species]; i < records->offsets[row->species + 1]; i++) {
            double distance_km = rk_assessment_get_outlier_distance_km(&row->assessment, records->points[i]);
            if (distance_km == 0 || rk_records_get_flag(records, i) == RK_RECORD_INTRODUCED)
                continue;
            rk_csv_write_string(csv, row->name);
            rk_csv_write_exact(csv, records->points[i].longitude);
            rk_csv_write_exact(csv, records->points[i].latitude);
            rk_csv_write_count(csv, (size_t)lround(distance_km));
            rk_csv_end_row(csv);
        }
    }
    return rk_csv_finish(ctx, csv);
}
