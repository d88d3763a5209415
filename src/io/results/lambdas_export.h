/* Exports a Maxent model in maxent.jar's formats: a .lambdas file and a cumulative curve for each species,
 * and the summary table maxent.csv. */
#pragma once

#include "data/species_selection.h"
#include "io/staging/staging.h"
#include "models/model.h"

/* Fills the empty list `file_names` with the names of the files for the selected species. Returns
 * RK_ERROR_INPUT if two species would share a name. */
rk_status rk_lambdas_list_file_names(rk_context *ctx, const rk_model *model,
                                     const rk_species_selection *selection, rk_string_list *file_names);

/* Writes the files into `staging`, which was opened with those `file_names`. `model` must have Maxent
 * coefficients. Species whose fit failed are skipped, with a note. */
rk_status rk_lambdas_export(rk_context *ctx, const rk_model *model, const rk_species_selection *selection,
                            const rk_string_list *file_names, const rk_staging *staging);
