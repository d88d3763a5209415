/* Red List areas for every species of an input, including those that lost all their records in cleaning. */
#pragma once

#include "analysis/red_list/assessment.h"
#include "cleaning/cleaning_summary.h"
#include "data/species_selection.h"

/* Fills the zeroed `out` with the sorted names of the species of `records`, and of those that `summary` lists
 * as lost. The caller frees it, even on failure. */
rk_status rk_list_input_species(rk_context *ctx, const rk_records *records,
                                const rk_cleaning_summary *summary, rk_string_list *out);

typedef struct {
    const char *name;         /* borrowed */
    const char *drop_reason;  /* why the species has no records, or nullptr; borrowed */
    size_t species;           /* index in the records, unless there is a drop_reason */
    rk_assessment assessment; /* zeroed if there is a drop_reason */
} rk_species_assessment;

/* Sets *out to a new array with an element for each of `selection`, which indexes the `names` from
 * rk_list_input_species. The caller frees *out, even on failure. */
rk_status rk_assess_input_species(rk_context *ctx, const rk_records *records,
                                  const rk_cleaning_summary *summary, const rk_string_list *names,
                                  const rk_species_selection *selection, rk_species_assessment **out);

constexpr size_t RK_AREA_STATUS_SIZE = 256;
/* Writes "ok", or the warnings that apply to the areas of `assessment`, separated by semicolons. */
void rk_format_area_status(const rk_assessment *assessment, char out[RK_AREA_STATUS_SIZE]);
