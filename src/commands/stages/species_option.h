/* Resolves the option --species against a list of species. */
#pragma once

#include "data/name_notes.h"
#include "data/species_selection.h"

/* Fills the zeroed `out` with the indexes in the sorted list `species` of the names in `option_value`, which
 * is "A,B", "@FILE" in `encoding`, or nullptr for all species. Names that are not in the list get a note, in
 * which `list_name` describes the list. Returns RK_ERROR_INPUT if no name matches. The caller frees `out`,
 * even on failure. */
rk_status rk_select_species(rk_context *ctx, const char *option_value, const char *encoding,
                            const rk_string_list *species, const char *list_name, rk_species_selection *out);
