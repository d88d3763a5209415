/* Cross-validation folds of locations that all species share, so that a model that also trains on other
 * species' sites never trains on a location where it is tested. */
#pragma once

#include "base/random.h"
#include "data/sites.h"

/* Set the first three members and zero `units`. */
typedef struct {
    size_t count;
    double block_size; /* the side of a square block, in the points' units; 0 assigns each point separately */
    rk_random random;
    rk_sites units; /* the points or blocks that contain presences, sorted; each has one value, its fold */
} rk_site_folds;

/* Fills `units` from presences[species_count], balancing each species' presences among the folds, rarest
 * species first. The caller frees `folds`, even on failure. */
rk_status rk_site_folds_assign(rk_context *ctx, rk_site_folds *folds, const rk_sites *presences,
                               size_t species_count);
void rk_site_folds_free(rk_site_folds *folds);

/* Returns the fold of any point. A unit without presences is assigned by a hash of its coordinates. */
size_t rk_site_folds_get_fold(const rk_site_folds *folds, rk_point point);

/* Sets *out to a quarter of the median, over species, of the longer side of the presences' bounding box.
 * Species at a single point are skipped; if all are, *out is 0. */
rk_status rk_compute_default_block_size(rk_context *ctx, const rk_sites *presences, size_t species_count,
                                        double *out);
