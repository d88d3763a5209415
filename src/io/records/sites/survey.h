/* Reads a presence-absence table, in wide format (a 0/1 column per species) or long format (the columns
 * species and presence). */
#pragma once

#include "data/survey.h"
#include "io/records/sites/site_table.h"

/* Returns whether `path` has a table's extension. Expert range maps have other extensions. */
bool rk_is_survey_file(const char *path);

/* Reads the observations of `species`, which must be sorted; out->observations has the same order. Returns
 * RK_ERROR_INPUT if the table has none of them. Zero-initialize *out, and free it even after a failure. */
rk_status rk_survey_read(rk_context *ctx, const rk_record_options *options, const char *path,
                         rk_site_request request, const rk_string_list *species, rk_survey *out);
