/* Reads the names of taxon IDs from a JSON array, such as SINR's geo_prior_train_meta.json. */
#pragma once

#include "base/strings.h"

/* Appends each taxon's ID to `ids` and its name to `names`. IDs that share a name are different species, so
 * each is named "NAME (ID)". Returns RK_ERROR_INPUT if the file is malformed or the array is empty. */
rk_status rk_taxa_json_read(rk_context *ctx, const char *path, rk_string_list *ids, rk_string_list *names);
