/* Reads a list of species: one name per line, or any table with a species column. */
#pragma once

#include "base/strings.h"

/* Appends the names in the file at `path` to `names`, without normalizing them. `encoding` is nullptr for
 * UTF-8. */
rk_status rk_species_list_read(rk_context *ctx, const char *path, const char *encoding,
                               rk_string_list *names);
