/* Sites are points with their predictor values: the rows that per-species models are fitted on. */
#pragma once

#include "data/predictors.h"

/* A growable table of sites. Zero-initialize it, apart from predictor_count. */
typedef struct {
    size_t predictor_count, count, capacity;
    rk_point *points; /* coordinates from a table may be in any units */
    float *values;    /* [count][predictor_count] */
} rk_sites;

/* Returns the predictor values of the site with index `site`. */
static inline float *rk_sites_get_values(const rk_sites *sites, size_t site) {
    return sites->values + site * sites->predictor_count;
}

/* Orders by longitude and then latitude. Returns -1, 0 or 1. */
static inline int rk_compare_points(rk_point a, rk_point b) {
    int order = (a.longitude > b.longitude) - (a.longitude < b.longitude);
    return order ? order : (a.latitude > b.latitude) - (a.latitude < b.latitude);
}

/* Returns whether all the predictor values of `site` are finite. */
bool rk_sites_is_complete(const rk_sites *sites, size_t site);

/* Appends one site, copying predictor_count `values`. */
rk_status rk_sites_add(rk_context *ctx, rk_sites *sites, rk_point point, const float *values);
/* Appends all the sites of `source`. */
rk_status rk_sites_append(rk_context *ctx, rk_sites *sites, const rk_sites *source);
/* Samples `layers` at `count` points, and appends those at which every layer has a value. Each is moved to
 * the center of its raster cell. */
rk_status rk_sites_add_from_layers(rk_context *ctx, rk_sites *sites, const rk_predictors *layers,
                                   rk_sampling sampling, const rk_point *points, size_t count);

typedef enum {
    RK_KEEP_DUPLICATES,
    RK_DROP_DUPLICATE_ROWS,  /* equal in both point and values */
    RK_DROP_DUPLICATE_POINTS /* equal in point; the first in sorted order is kept */
} rk_duplicate_policy;

/* Sorts by point and then by values. Every site must be complete. */
rk_status rk_sites_sort(rk_context *ctx, rk_sites *sites, rk_duplicate_policy policy);
/* Returns the index of the first site at `point`, or sorted->count if there is none. */
size_t rk_sites_find(const rk_sites *sorted, rk_point point);

typedef bool rk_point_predicate(const void *user, rk_point point);
/* Removes the sites whose points satisfy `predicate`, preserving the order of the others. */
void rk_sites_remove_if(rk_sites *sites, rk_point_predicate *predicate, const void *user);

/* Releases the sites, and keeps predictor_count. */
void rk_sites_free(rk_sites *sites);
/* Releases `count` tables and the array itself, which may be nullptr. */
void rk_sites_free_array(rk_sites *array, size_t count);
