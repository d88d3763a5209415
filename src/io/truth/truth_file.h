/* Reads the ground truth for evaluation: expert range polygons, a table of surveyed points, or the JSON of
 * Cole et al. (2023). */
#pragma once

#include "evaluation/truth.h"
#include "options/values.h"

/* Sets *out to whether the table at `path` has exactly the columns species, longitude, latitude and present.
 */
rk_status rk_is_partial_truth(rk_context *ctx, const rk_record_options *options, const char *path, bool *out);

/* Opens a file in any of the three formats, as H3 cells of `resolution`. `options` control how names and
 * coordinates are read. Returns RK_ERROR_INPUT for a malformed file. The caller frees *out, also on failure.
 */
rk_status rk_truth_open(rk_context *ctx, const rk_record_options *options, const char *path, int resolution,
                        rk_truth **out);
/* rk_truth_open for a polygon file only. `options` and `layer_name` are as in rk_range_reader_open_layer. */
rk_status rk_polygon_truth_open(rk_context *ctx, const rk_record_options *options, const char *path,
                                const char *layer_name, int resolution, rk_truth **out);
/* Accepts nullptr. */
void rk_truth_free(rk_truth *truth);
RK_DEFINE_CLEANUP(rk_truth, rk_truth_free);
