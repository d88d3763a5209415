/* Location privacy for tree learners. Trees memorize their presences, so on high-resolution layers their
 * scores would peak at the raster cells of the records. They are therefore trained on presences snapped to H3
 * cell centers, which reveal no more than the model's footprints do. */
#pragma once

#include "models/model.h"

/* Sets *out to the H3 resolution to snap to; or to 0 if the records are a predictor table, the layers are too
 * coarse to need snapping, or --exact-sites is set. */
rk_status rk_get_snapping_resolution(rk_context *ctx, const rk_fit_request *request, int *out);

/* Fills *out, initially zeroed, with one site for each H3 cell that contains any of `sites`: the cell's
 * center, or else its first vertex at which `layers` have values. If there is none, as on a small island, the
 * original site is kept. The caller frees *out, even on failure. */
rk_status rk_snap_sites(rk_context *ctx, const rk_sites *sites, const rk_predictors *layers, int resolution,
                        rk_sites *out);

/* Emits a note if fitting request->kind snaps the presences. */
rk_status rk_emit_snapping_note(rk_context *ctx, const rk_fit_request *request);
