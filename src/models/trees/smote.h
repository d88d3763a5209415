/* SMOTE (Chawla et al. 2002): synthetic presences, each interpolated between a real presence and one of its
 * nearest neighbors. */
#pragma once

#include "models/per_species/learner.h"

/* Sets *out to the presences of `training_set` followed by synthetic ones; a single presence yields none.
 * `out` points into *values, which the caller frees, even on failure. */
rk_status rk_oversample_with_smote(rk_context *ctx, const rk_training_set *training_set, float **values,
                                   rk_learner_rows *out);
