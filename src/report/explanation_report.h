/* Builds the data of the explain command's HTML report, which page/explain_report.js renders. */
#pragma once

#include "analysis/explanation/explanation.h"
#include "report/html/page.h"

#include <jansson.h>

/* Adds the explained species of `batch` to `page`, and a summary of each to the JSON array `species_rows`.
 * Stops when the array has 1,000 species. */
rk_status rk_report_explanations(rk_context *ctx, rk_page *page, const rk_explanation_batch *batch,
                                 json_t *species_rows);

/* Returns a new JSON array that describes the terms of `model`: its predictors, and location if it uses that.
 */
json_t *rk_model_terms_to_json(const rk_model *model);
