/* Ground truth in the JSON format of Cole et al. (2023):
 *
 *     {"locs": [[longitude, latitude], ...], "taxa_presence": {"ID": [index, ...], ...}}
 */
#pragma once

#include "io/truth/listed_truth.h"

/* Whether `path` is a .json file that starts with this format's keys. GeoJSON can have the same extension. */
bool rk_is_json_truth(const char *path);

/* Adds the file's species to `listed`; every location counts as surveyed for all of them. Returns
 * RK_ERROR_INPUT for malformed JSON. */
rk_status rk_json_truth_read(rk_context *ctx, const char *path, rk_listed_truth *listed);
