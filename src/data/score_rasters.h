/* The interface to habitat suitability rasters from another tool, one for each species. src/io/raster
 * implements it. */
#pragma once

#include "data/predictors.h"

typedef struct rk_score_raster rk_score_raster;
struct rk_score_raster {
    rk_predictors layer; /* a single layer, named after the species; visit_cell_centers is nullptr */
    rk_box extent;       /* unlike layer.extent, east exceeds 180 if the raster crosses the antimeridian */
    double cell_area_km2;
    /* Sets *out to the total area of the cells that score at least `threshold`. Thread-safe. */
    rk_status (*compute_area_km2)(rk_context *ctx, const rk_score_raster *self, float threshold, double *out);
};

typedef struct {
    const rk_score_raster **items; /* sorted by species name */
    size_t count;
    size_t max_batch_species;   /* how many rasters fit in the memory budget at once */
    float min_score, max_score; /* the bounds of the scale that all the rasters share */
} rk_score_rasters;
