/* Detects range maps that should not be taken at face value. */
#pragma once

#include "data/species_selection.h"
#include "ranges/range_summary.h"

/* Zero-initialize it. */
typedef struct {
    const char **items;    /* for each species, "ok" or its most serious problem; the strings are borrowed */
    size_t doubtful_count; /* of the statuses other than "ok" */
    size_t low_f1_count; /* of the maps whose expected F1 is below RK_MIN_RELIABLE_F1, all of them doubtful */
} rk_map_statuses;

/* Returns the expected F1 of the map in `row`, rounded to 0.001. Returns NaN if the model has no estimate, or
 * if the rule gives no core and possible ranges. */
double rk_estimate_map_f1(const rk_range_results *results, size_t row);

/* `results` must have a row for every species of its model. `fitted_species` gives the index in `records` of
 * each. The statuses are valid as long as the model is. */
rk_status rk_compute_map_statuses(rk_context *ctx, const rk_range_results *results, const rk_records *records,
                                  const rk_species_selection *fitted_species, rk_map_statuses *out);
void rk_map_statuses_free(rk_map_statuses *statuses);

/* Emits a note that names the species whose ranges are empty although the rule gave them a threshold. */
rk_status rk_note_empty_ranges(rk_context *ctx, const rk_range_results *results);
