/* Notes about information that is lost when another tool's score rasters are used as a model. */
#pragma once

#include "data/score_rasters.h"
#include "data/species_selection.h"
#include "ranges/range_summary.h"

/* Emits a note that counts, for each selected species, the records near which its raster has no value. */
rk_status rk_note_records_outside_rasters(rk_context *ctx, const rk_score_rasters *rasters,
                                          const rk_species_selection *selection, const rk_records *records);

/* Emits notes about rasters whose pixels are smaller than the cells of their ranges and, if no mask applies,
 * about ranges whose area differs by more than 5% from that of the thresholded raster. */
rk_status rk_note_raster_resampling_loss(rk_context *ctx, const rk_score_rasters *rasters,
                                         const rk_range_results *results);
