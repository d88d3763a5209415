/* Predictions as a table: one row per photo and class, or one row per photo with numbered columns. */
#pragma once

#include "io/predictions/prediction_builder.h"

/* Adds the table's photos and candidates to `builder`. Returns RK_ERROR_INPUT for missing columns or an
 * invalid row. */
rk_status rk_read_prediction_table(rk_context *ctx, const rk_record_options *options, const char *path,
                                   rk_prediction_builder *builder);
