/* Reads the inputs of a fit: records, predictors and background. */
#pragma once

#include "cleaning/cleaning_summary.h"
#include "commands/stages/species_option.h"
#include "data/predictors.h"
#include "data/records.h"
#include "io/checksum.h"
#include "models/model.h"
#include "models/per_species/background_config.h"
#include "options/settings.h"
#include "rangekit/rangekit.h"

#include <jansson.h>

/* Zero-initialize it, and do not move it: `request` points to the other members. */
typedef struct {
    rk_records records;
    rk_cleaning_summary cleaning_summary; /* empty for samples-with-data (SWD) tables */
    rk_predictors *layers;                /* or nullptr */
    rk_predictors table_predictors;       /* the columns of SWD tables */
    rk_background_config background;
    rk_species_selection selection; /* the species of `records` to fit */
    json_t *input_files;            /* each file's path and checksum, as rk_list_input_files gives them */
    rk_checksum fingerprint;        /* borrowed by request.checkpoints */
    rk_fit_request request;
} rk_fit_inputs;

/* Reads the records in `files` and the inputs that `settings` names, and fills out->request except for its
 * kind and checkpoints. With `needs_background`, it also reads the background, and `files` are SWD tables
 * unless there are layers. Dropped records are written to `dropped_path` unless that is nullptr. The caller
 * frees `out`, even on failure. */
rk_status rk_fit_inputs_read(rk_context *ctx, const rk_settings *settings, bool needs_background,
                             rk_files files, const char *dropped_path, rk_fit_inputs *out);
void rk_fit_inputs_free(rk_fit_inputs *inputs);

/* Emits a note with the numbers of rows read, used and dropped. */
rk_status rk_note_cleaning_summary(rk_context *ctx, const rk_cleaning_summary *summary);
