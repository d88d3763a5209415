/* The source of the negatives (background points or absences) and the study area of per-species models. */
#pragma once

#include "data/sites.h"
#include "grid/region.h"
#include "options/values.h"

typedef enum {
    RK_NEGATIVES_RANDOM,          /* uniform by area in the study area, or weighted by the bias raster */
    RK_NEGATIVES_USER_BACKGROUND, /* rk_background_config.background */
    RK_NEGATIVES_TARGET_GROUP,    /* the distinct sites of all species in the same group */
    RK_NEGATIVES_UNRECORDED,      /* every raster cell of the study area with no record of the species */
    RK_NEGATIVES_ABSENCES         /* rk_background_config.absences */
} rk_negative_source;

/* Fitting only borrows the members. `absences` and `groups` are indexed by species of the records. */
typedef struct {
    const rk_background_options *options;
    rk_negative_source negative_source;
    rk_sites background;
    rk_sites *absences;
    size_t *groups;      /* each species' group index, which is below the species count */
    rk_predictors *bias; /* a raster of sampling effort, or nullptr */
    rk_region *region;   /* the study area; nullptr for a buffer around each species' records */
    rk_box region_box;   /* the bounding box of `region` */

    /* For cross-validation; otherwise nullptr. No presence or negative of any species is used for fitting or
     * for threshold selection if is_held_out(fold, point) is true. */
    rk_point_predicate *is_held_out;
    const void *fold;
} rk_background_config;

/* Removes the `sites` that config->is_held_out selects, preserving the order of the others. Does nothing if
 * `config` or that predicate is nullptr. */
static inline void rk_remove_held_out_sites(const rk_background_config *config, rk_sites *sites) {
    if (config && config->is_held_out)
        rk_sites_remove_if(sites, config->is_held_out, config->fold);
}
