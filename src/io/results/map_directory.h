/* The output directory of map, which other commands accept in place of its ranges or its model. */
#pragma once

#include "base/context.h"

/* The name of the HTML report in any command's output directory. */
#define RK_REPORT_FILE_NAME "report.html"

typedef enum {
    RK_MAP_FILE_RANGES,
    RK_MAP_FILE_SPECIES,
    RK_MAP_FILE_DROPPED,
    RK_MAP_FILE_MODEL,
    RK_MAP_FILE_SUITABILITY,
    RK_MAP_FILE_REPORT,
    RK_MAP_FILE_RUN_RECORD,
    RK_MAP_FILE_COUNT
} rk_map_file;
extern const char *const RK_MAP_FILE_NAMES[RK_MAP_FILE_COUNT];

/* If `directory` is a map directory that contains `file`, sets *out to the file's path, which the caller
 * frees, and protects the file as an input. Otherwise sets *out to nullptr. */
rk_status rk_map_directory_find_file(rk_context *ctx, const char *directory, rk_map_file file, char **out);
