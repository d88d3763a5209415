/* The option --report, for commands whose result is a single table. */
#pragma once

#include "io/results/map_directory.h"
#include "io/staging/staging.h"
#include "report/html/run_metadata.h"

/* Zero-initialize it. */
typedef struct {
    rk_staging *staging;
    rk_page *page;              /* nullptr without --report */
    const char *table_path;     /* where the command must write its table; nullptr if nothing needs it */
    char *temporary_table_path; /* owns table_path if only the report needs the table */
} rk_optional_report;

/* `table_path` is the command's own output, or nullptr. Returns RK_ERROR_USAGE unless --report is absent or
 * ends in .html. The caller frees `out`, even on failure. */
rk_status rk_optional_report_open(rk_context *ctx, const rk_settings *settings, const char *table_path,
                                  rk_optional_report *out);
/* If there is a page, adds the written table as the item `table_name`, calls rk_report_finish and commits the
 * file. It releases `metadata` in any case. */
rk_status rk_optional_report_commit(rk_context *ctx, rk_optional_report *report, const char *table_name,
                                    const char *view_name, const rk_settings *settings, json_t *metadata);
void rk_optional_report_free(rk_optional_report *report);
