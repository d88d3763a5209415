/* Sampling effort, estimated as the number of (species, footprint cell) pairs in each area. */
#pragma once

#include "models/auto/global_grid.h"
#include "models/footprints.h"

/* Adds the effort tensor. `footprints` should cover all `species_count` species of the records. */
rk_status rk_effort_store(rk_context *ctx, const rk_footprints *footprints, size_t species_count,
                          rk_tensors *tensors);
/* Adds the stored effort to `grid` as an unsmoothed density. Returns RK_ERROR_INPUT for an invalid tensor. */
rk_status rk_effort_open(rk_context *ctx, const rk_tensors *tensors, rk_global_grid *grid);

/* With more species in the records, each has a smaller fraction of the effort, without being any rarer. Sets
 * *out to the logarithm, at least 0, of the factor that raises the mean fraction into the calibration's
 * training range. */
rk_status rk_effort_compute_log_correction(rk_context *ctx, const rk_footprints *footprints,
                                           size_t species_count, float *out);
