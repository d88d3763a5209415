/* Compares new predictor values with a model's training range, to detect wrong units and unseen classes. */
#pragma once

#include "data/sites.h"
#include "models/model.h"

/* Checks `summary`, of a new layer for the model's predictor number `predictor`, and emits a note if it is
 * suspect. Unless `allows_extrapolation`, returns RK_ERROR_INPUT if a numeric layer exceeds the training
 * range by more than the width of that range. */
rk_status rk_check_layer_range(rk_context *ctx, const rk_model *model, size_t predictor,
                               rk_layer_summary summary, bool allows_extrapolation);

/* Adds to site_counts[predictor] the number of sites whose value is far outside the training range. */
void rk_count_extrapolated_sites(const rk_model *model, const rk_sites *sites, size_t *site_counts);
/* Emits a note for each predictor whose count is not 0. */
void rk_note_extrapolated_sites(rk_context *ctx, const rk_model *model, const size_t *site_counts);
