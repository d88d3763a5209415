/* File names for outputs that have one file per species. */
#pragma once

#include "base/strings.h"

/* Appends to `file_names` the first 200 bytes of `species`, followed by `suffix`. Spaces become underscores,
 * as in maxent.jar, and so do a leading dot and the characters that some file systems reject. */
rk_status rk_add_species_file_name(rk_context *ctx, const char *species, const char *suffix,
                                   rk_string_list *file_names);

/* Returns RK_ERROR_INPUT if two of the names are equal. */
rk_status rk_check_unique_file_names(rk_context *ctx, const rk_string_list *file_names);
