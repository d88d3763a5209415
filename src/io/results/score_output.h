/* Writes habitat suitability scores, as a table of sites or as a GeoTIFF. */
#pragma once

#include "io/table/csv_writer.h"
#include "ranges/score_batch.h"

/* Writes a header row: `label_column`, and then the name of each species that `scorer` selects. */
void rk_score_table_write_header(rk_csv *csv, const char *label_column, const rk_masked_scorer *scorer);
/* Appends a row for each site i of the computed `batch`: labels->items[i], and then the site's scores, or NA
 * unless is_scorable[i]. */
rk_status rk_score_table_write_batch(rk_context *ctx, rk_csv *csv, const rk_score_batch *batch,
                                     const rk_string_list *labels, const bool *is_scorable);

/* Writes a band of masked scores for each selected species. The grid is that of `layers` or, if that is
 * nullptr, a longitude-latitude grid over `bounds`, in which an empty box means the whole globe. */
rk_status rk_write_score_raster(rk_context *ctx, const rk_model *model, const rk_species_selection *selection,
                                const rk_mask *mask, const rk_predictors *layers, rk_box bounds,
                                const char *path);
