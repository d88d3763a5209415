/* The spatial limits of ranges: a realm, a user's mask, and a study area. */
#pragma once

#include "grid/cell_set.h"
#include "grid/region.h"
#include "models/footprints.h"

typedef struct rk_mask {
    rk_realm realm;            /* RK_REALM_UNSPECIFIED uses each species' own realm */
    rk_region *allowed_region; /* the user's mask, or nullptr */
    rk_region
        *study_area; /* or nullptr; unlike the realm and the mask, it also excludes cells with records */
    const rk_region *land; /* borrowed */
    /* Borrowed. They are nullptr unless rk_mask_load_inland_waters finds that a species needs them. */
    const rk_region *lakes, *freshwater;
} rk_mask;

/* Releases allowed_region and study_area. */
void rk_mask_free(rk_mask *mask);

/* Loads the regions that are needed to evaluate `mask` for the `species_count` species of `footprints`. */
rk_status rk_mask_load_inland_waters(rk_context *ctx, rk_mask *mask, const rk_footprints *footprints,
                                     size_t species_count);

/* The cells of a tile that the mask allows for each realm, and those in the study area. */
typedef struct {
    rk_tile_bitset in_realm[RK_REALM_LIMIT], in_study_area;
} rk_tile_mask;

/* Returns the realm that applies to the species with this `footprint`. */
static inline rk_realm rk_mask_get_realm(const rk_mask *mask, rk_footprint footprint) {
    return mask->realm != RK_REALM_UNSPECIFIED ? mask->realm : footprint.realm;
}

/* Evaluates the mask on the cells of `tile`, whose H3 resolution is `resolution`. Also fills centers[slot].
 */
rk_tile_mask rk_mask_evaluate_tile(const rk_mask *mask, size_t tile, int resolution,
                                   rk_point centers[RK_TILE_CELL_COUNT]);

/* Cells with records are exempt from the realm and the user's mask. Fills the empty set `out`, at its
 * resolution, with the cells that may contain a record of `footprint` and that those could exclude. */
rk_status rk_mask_find_exempt_cells(rk_context *ctx, const rk_mask *mask, rk_footprint footprint,
                                    rk_cell_set *out);

/* Returns the realms that are allowed in a cell of `resolution` centered at `point`; RK_REALM_UNSPECIFIED for
 * none. */
rk_realm rk_mask_evaluate_point(const rk_mask *mask, rk_point point, int resolution);
