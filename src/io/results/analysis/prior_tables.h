/* Writes the tables of the prior command. */
#pragma once

#include "analysis/prior/reranking.h"

/* Writes the first `max_rank` candidates of each photo. `predictions` must be re-ranked with the same
 * `delta`. */
rk_status rk_write_ranking_table(rk_context *ctx, const rk_predictions *predictions, double delta,
                                 size_t max_rank, const char *path);
/* Writes the top-1 accuracy of each of `classes` that has photos. `class_counts` is indexed like `classes`.
 */
rk_status rk_write_accuracy_table(rk_context *ctx, const rk_string_list *classes,
                                  const rk_top1_counts *class_counts, const char *path);
