/* Access to the parameters of a Maxent model, one species at a time. */
#pragma once

#include "models/per_species/submodels.h"

/* Zero-initialize it. `variables` is the schema of the selected species. */
typedef struct {
    const rk_model *model;
    rk_submodels submodels;
    rk_variable *variables;
} rk_maxent_view;

static inline void rk_maxent_view_free(rk_maxent_view *view) {
    free(view->variables);
}

/* Borrows `model`, an open Maxent model. The caller frees *view, even on failure. */
rk_status rk_maxent_view_open(rk_context *ctx, const rk_model *model, rk_maxent_view *view);
/* Sets view->variables for `species`, and returns its parameters; or nullptr if its fit failed. */
const rk_parameter *rk_maxent_view_select_species(rk_maxent_view *view, size_t species);

/* Sets *out to the regularized training gain of `species`; or to NaN if its fit failed or `model` is not a
 * Maxent model. */
rk_status rk_maxent_get_gain(rk_context *ctx, const rk_model *model, size_t species, double *out);
