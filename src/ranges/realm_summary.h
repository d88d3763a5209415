/* Tells the user which realms were inferred. */
#pragma once

#include "models/model.h"
#include "ranges/mask.h"

/* Emits a note with the number of species of `model` in each realm, unless `mask` overrides their realms or
 * the model has no footprints. */
rk_status rk_note_realms(rk_context *ctx, const rk_model *model, const rk_mask *mask);
