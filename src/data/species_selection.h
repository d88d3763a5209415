/* A subset of a list of species, such as the one that --species selects. */
#pragma once

#include "base/memory.h"

/* Ascending indexes into a list of species. It owns `indexes`; zero-initialize it. */
typedef struct {
    size_t *indexes, count;
} rk_species_selection;

/* Makes the zeroed `out` select all of `species_count` species. */
static inline rk_status rk_select_all_species(rk_context *ctx, size_t species_count,
                                              rk_species_selection *out) {
    RK_TRY(RK_NEW(out->indexes, species_count));
    for (; out->count < species_count; out->count++)
        out->indexes[out->count] = out->count;
    return RK_OK;
}

static inline void rk_species_selection_free(rk_species_selection *selection) {
    free(selection->indexes);
    *selection = (rk_species_selection){};
}
