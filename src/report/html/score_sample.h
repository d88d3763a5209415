/* Scores at a regular sample of each range's cells, from which the page estimates the map and its area at
 * other thresholds. A cell has the same center as its central child, so the sample is stored as coarser
 * cells. */
#pragma once

#include "ranges/range_generation.h"
#include "report/html/species_payloads.h"

/* For each payload i, samples up to about `max_cell_count` cells of the widest level of ranges[i], which was
 * generated from rows[i]. Appends them as the entry "sampled", and their scores as "scores": the log-odds
 * above that level's threshold, in 64ths, rounded down. */
rk_status rk_species_payloads_add_scores(rk_context *ctx, rk_species_payloads *payloads,
                                         const rk_model *model, const rk_threshold_row *rows,
                                         const rk_range *ranges, size_t max_cell_count);
