/* Writes and formats the tables of a comparison of models. */
#pragma once

#include "evaluation/comparison/model_comparison.h"

/* Writes all metrics, with a row for each species and model. */
rk_status rk_write_comparison_scores(rk_context *ctx, const rk_model_comparison *comparison,
                                     const char *path);

/* Writes one metric, with a column for each model, a row for each species, and then a row for each
 * rk_comparison_statistic. */
rk_status rk_write_comparison_metric(rk_context *ctx, const rk_model_comparison *comparison, rk_metric metric,
                                     const char *path);

/* Appends to `text`, as aligned columns, that table for each of the three metrics of Johnson et al., and then
 * the means of the other metrics. */
rk_status rk_format_model_comparison(rk_context *ctx, const rk_model_comparison *comparison,
                                     rk_string_buffer *text);
