/* Checkpoints of per-species fits. Each holds a run of consecutive species, and the first run starts at 0. */
#pragma once

#include "distributed/checkpoint.h"
#include "distributed/serialization.h"
#include "models/per_species/learner.h"

/* Writes or reads `fit`. Reading allocates fit->parameters, and interns the strings in `ctx`. */
rk_status rk_learner_fit_serialize(rk_context *ctx, rk_learner_fit *fit, rk_serializer *serializer);

/* Saves the fits with indexes in [first, end). `name` identifies the learner. */
rk_status rk_save_fit_checkpoint(rk_context *ctx, rk_checkpoints *checkpoints, const char *name,
                                 rk_learner_fit *fits, size_t first, size_t end);

/* Loads the saved fits of the learner `name` into the zeroed array `fits`, and sets *loaded_count. */
rk_status rk_load_fit_checkpoints(rk_context *ctx, rk_checkpoints *checkpoints, const char *name,
                                  rk_learner_fit *fits, size_t *loaded_count);
