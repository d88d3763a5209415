/* The report.html of map, which is written while the ranges are generated. */
#pragma once

#include "cleaning/cleaning_summary.h"
#include "evaluation/truth.h"
#include "ranges/range_summary.h"
#include "report/html/richness_map.h"

#include <jansson.h>

/* Zero-initialize it. It borrows `model` and `truth`. */
typedef struct {
    rk_page *page; /* nullptr except on rank 0 */
    const rk_model *model;
    const rk_truth *truth;
    rk_thresholds thresholds; /* a copy that has all three levels, for the page's threshold slider */
    rk_richness_map richness;
} rk_map_report;

/* Creates the page at `path`, for the model, plan and thresholds of `ranges`. `truth` supplies expert ranges
 * to show, and may be nullptr. The caller frees `out`, even on failure. */
rk_status rk_map_report_open(rk_context *ctx, const char *path, const rk_range_results *ranges,
                             const rk_truth *truth, rk_map_report *out);
/* An rk_range_sink whose user data is the report. `ranges` must be generated from report->thresholds. All
 * ranks must call it. */
rk_status rk_map_report_add_ranges(rk_context *ctx, void *report, size_t first_row, size_t range_count,
                                   const rk_range *ranges);
/* Adds the polygons that were written for the species of `row`, one shape for each set of its range. The page
 * then shows them instead of cells. Only rank 0 may call it. */
rk_status rk_map_report_add_outlines(rk_context *ctx, void *report, size_t row, const rk_shape *shapes);
/* Adds the species table at `species_table_path`, the basemap and the richness map, after all the ranges. */
rk_status rk_map_report_add_overview(rk_context *ctx, const rk_map_report *report,
                                     const char *species_table_path);
/* Returns new metadata for rk_report_finish, or nullptr if allocation fails. */
json_t *rk_map_report_make_metadata(const rk_map_report *report, const rk_cleaning_summary *cleaning_summary);
void rk_map_report_free(rk_map_report *report);
