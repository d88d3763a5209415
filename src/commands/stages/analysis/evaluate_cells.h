/* The evaluate command for a --truth of expert maps or partial truth, which are compared by area or on H3
 * cells. */
#pragma once

#include "options/settings.h"
#include "rangekit/rangekit.h"
#include "report/html/page.h"

/* Evaluates the ranges or the model at `input_path`, and sets *out to the means over species. Writes each
 * species' results to `table_path` and to `page`, either of which may be nullptr. Returns RK_ERROR_INPUT if
 * no species can be evaluated. */
rk_status rk_evaluate_file_on_cells(rk_context *ctx, const rk_settings *settings, const char *input_path,
                                    const char *table_path, rk_page *page, rk_evaluation *out);
