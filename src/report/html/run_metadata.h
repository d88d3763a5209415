/* The item "run" of a report, which tells the page's script what produced it. The JSON keys are those that
 * the scripts in page/ read. */
#pragma once

#include "cleaning/cleaning_summary.h"
#include "options/settings.h"
#include "report/html/page.h"

#include <jansson.h>

/* Adds the item "run", and calls rk_page_finish. The item holds the library version, `view_name`, which
 * selects the view in page/main.js, the view's `metadata`, and the values of `options` without directories or
 * redacted values. It releases `metadata` in any case. */
rk_status rk_report_finish(rk_context *ctx, rk_page *page, const char *view_name, const rk_settings *settings,
                           rk_option_set options, json_t *metadata);

/* Returns a new object with the numbers of rows read, used and dropped, or nullptr if allocation fails. */
json_t *rk_cleaning_summary_to_report_json(const rk_cleaning_summary *summary);
