/* Opens the inputs of commands that select or apply thresholds: --truth and --thresholds. */
#pragma once

#include "commands/stages/loaded_model.h"
#include "evaluation/model_thresholds.h"
#include "io/truth/truth_file.h"
#include "ranges/range_generation.h"

/* Returns the H3 resolution at which reference data are compared: --resolution, or else 5. */
int rk_settings_get_truth_resolution(const rk_settings *settings);
/* Opens --truth at that resolution. The caller frees *out, even on failure. */
rk_status rk_open_truth_option(rk_context *ctx, const rk_settings *settings, rk_truth **out);
/* Calls rk_open_truth_option if `rule` uses expert maps, and otherwise leaves *out unchanged. Returns
 * RK_ERROR_USAGE if --truth is missing for such a rule, or is given for another. */
rk_status rk_open_truth_for_rule(rk_context *ctx, const rk_settings *settings, const rk_rule *rule,
                                 rk_truth **out);

/* Reads --thresholds, or else the species.csv beside the model, into the zeroed `out`. It gets a row for each
 * species of `selection` that has a threshold; the others get a note, and RK_ERROR_INPUT if that is all of
 * them. Unless --mask was given, mask->realm becomes the one that map recorded in the table. The caller frees
 * `out`, even on failure. */
rk_status rk_load_thresholds(rk_context *ctx, const rk_settings *settings, const rk_loaded_model *loaded,
                             const rk_species_selection *selection, rk_mask *mask, rk_thresholds *out);

/* If plan->resolution is unset, sets it to the --resolution that map recorded in the table, if any. */
void rk_inherit_map_resolution(rk_context *ctx, const rk_thresholds *thresholds, rk_range_plan *plan);
