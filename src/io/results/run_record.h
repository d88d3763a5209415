/* The writer of run.json: the version, settings, input and output checksums, and row counts of a run. */
#pragma once

#include "cleaning/cleaning_summary.h"

#include <jansson.h>

/* Appends {"file": name, "sha256": checksum} to the JSON array `list`. `known_checksum` is in hexadecimal, or
 * "" to compute it from the file at `path`; the checksum is then null unless that is a regular file. */
rk_status rk_append_file_checksum(rk_context *ctx, json_t *list, const char *name, const char *path,
                                  const char *known_checksum);

/* All pointers are borrowed. */
typedef struct {
    json_t *settings;         /* from rk_settings_to_json */
    json_t *inputs, *outputs; /* from rk_append_file_checksum */
    size_t seed;
    const rk_cleaning_summary *cleaning_summary;
} rk_run_record;

/* Returns RK_ERROR_SYSTEM if `path` cannot be written. */
rk_status rk_run_record_write(rk_context *ctx, const rk_run_record *record, const char *path);
