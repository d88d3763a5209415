/* Infers each species' realm: the narrowest that probably contains its ecology. */
#pragma once

#include "data/records.h"

/* Sets realms[i] to the rk_realm of species selected_species[i] of `records`, or of species i if
 * `selected_species` is nullptr, for each i below `selected_count`. The other species of `records` inform
 * the prior, whether or not they are selected. Collective. */
rk_status rk_infer_realms(rk_context *ctx, const rk_records *records, const size_t *selected_species,
                          size_t selected_count, uint32_t *realms);
