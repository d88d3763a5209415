/* Reads an image classifier's predictions from a table or a NumPy archive. docs/priors.md describes both
 * formats. */
#pragma once

#include "data/predictions.h"
#include "options/values.h"

typedef struct {
    const char *path;
    const char *locations_path; /* for an .npz: the table of photo locations; nullptr for the default name */
    const rk_record_options *options;
    const rk_string_list *species; /* the model's */
    const uint32_t *taxon_ids;     /* parallel to `species`, or nullptr */
} rk_prediction_source;

/* Returns RK_ERROR_INPUT for a malformed or empty file, and RK_ERROR_USAGE if `locations_path` is missing or
 * does not apply. *out starts zeroed, and the caller frees it, also on failure. */
rk_status rk_predictions_read(rk_context *ctx, const rk_prediction_source *source, rk_predictions *out);
