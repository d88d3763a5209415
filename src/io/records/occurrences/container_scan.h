/* Finds the occurrence tables in an input file, and scans each. */
#pragma once

#include "io/records/occurrences/table_scan.h"

/* Follows a Darwin Core Archive's meta.xml. Otherwise scans the members that --sheet selects, or those that
 * best match the expected columns. Returns RK_ERROR_INPUT if there is no such member, or if a workbook or GIS
 * dataset has several and --sheet is not set. */
rk_status rk_scan_container(rk_context *ctx, rk_record_reader *record_reader, rk_container *container);
