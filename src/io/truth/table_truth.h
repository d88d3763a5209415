/* Partial ground truth as a table, with one row per species and surveyed point. */
#pragma once

#include "io/truth/listed_truth.h"

/* Adds the rows of `path` to `listed`, skipping those whose `present` value is missing. Returns
 * RK_ERROR_INPUT for an invalid row. */
rk_status rk_table_truth_read(rk_context *ctx, const rk_record_options *options, const char *path,
                              rk_listed_truth *listed);
