/* Summarizes the predictors of samples-with-data (SWD) tables, and removes those that carry no information.
 */
#pragma once

#include "data/predictors.h"
#include "data/records.h"

/* Sorts records->sites, `background` and `absences`, and fills predictors->summaries from all of their
 * values. Each predictor that is constant or equals an earlier one is removed from all four, with a note.
 * `absences` has an item for each species of `records`, or is nullptr. Returns RK_ERROR_INPUT if no predictor
 * remains. */
rk_status rk_screen_predictors(rk_context *ctx, rk_records *records, rk_sites *background, rk_sites *absences,
                               rk_predictors *predictors);
