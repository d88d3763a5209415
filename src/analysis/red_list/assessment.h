/* Extent of occurrence (EOO) and area of occupancy (AOO) for criterion B of the IUCN Red List, computed from
 * occurrence records alone. */
#pragma once

#include "analysis/red_list/occupancy.h"
#include "grid/sphere.h"

/* The results for one species. Areas are NaN if all its records are introduced, and an EOO is NaN if the
 * records span more than a hemisphere. */
typedef struct {
    size_t record_count, obscured_count;  /* excluding introduced records */
    size_t location_count, outlier_count; /* distinct locations, and the suspected outliers among them */
    size_t introduced_count;
    double eoo_km2, eoo_without_outliers_km2;
    rk_occupancy aoo;
    double min_outlier_distance_km; /* from spatial_median to the nearest suspected outlier */
    rk_vector spatial_median;       /* of the locations; a unit vector */
} rk_assessment;

/* Fills out[i] for species[i], an index in `records`, for each i below `species_count`. */
rk_status rk_assess_species(rk_context *ctx, const rk_records *records, const size_t *species,
                            size_t species_count, rk_assessment *out);

/* Returns the distance from the spatial median to `point` if the point is a suspected outlier, and else 0. */
double rk_assessment_get_outlier_distance_km(const rk_assessment *assessment, rk_point point);

/* These return the most threatened category whose area limit is met: "CR", "EN", "VU", or nullptr for none.
 */
const char *rk_get_eoo_category(double area_km2);
const char *rk_get_aoo_category(double area_km2);
