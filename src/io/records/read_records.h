/* Reads and cleans occurrence records, for every command. */
#pragma once

#include "cleaning/cleaning_summary.h"
#include "data/records.h"
#include "options/values.h"
#include "rangekit/rangekit.h"

/* Reads `files` into `records`, applying the filters in `options`. Writes the dropped rows to `dropped_path`
 * as a CSV of file,line,reason, unless that is nullptr. Returns RK_ERROR_USAGE for an invalid option, and
 * RK_ERROR_INPUT for a malformed file or if no row is usable. Zero-initialize `records` and `summary`, and
 * free them even after a failure. */
rk_status rk_records_read(rk_context *ctx, const rk_record_options *options, rk_files files,
                          const char *dropped_path, rk_records *records, rk_cleaning_summary *summary);
