/* Reads entire site tables: presences with predictor values, background points and absences. Also reads the
 * species' target groups. */
#pragma once

#include "data/records.h"
#include "io/records/sites/site_table.h"
#include "rangekit/rangekit.h"

/* Predictor values are sampled from `predictors` if they are raster layers, and are otherwise read from the
 * table's columns. */
typedef struct {
    const rk_record_options *options;
    const rk_predictors *predictors;
} rk_site_source;

/* Defines a predictor for each data column of the table at `path`; these predictors cannot be sampled.
 * `categorical` is as in rk_site_request. Zero-initialize *out, and release it with rk_table_predictors_free
 * even after a failure. */
rk_status rk_table_predictors_read(rk_context *ctx, const rk_record_options *options, const char *path,
                                   const char *categorical, rk_predictors *out);
void rk_table_predictors_free(rk_predictors *predictors);

/* The next three functions skip rows without coordinates or a predictor value, and emit a note that counts
 * them. They return RK_ERROR_INPUT if a file has no usable row. Zero-initialize *out, and free it even after
 * a failure. */

/* Fills out->species and out->sites. Skips absences. */
rk_status rk_site_records_read(rk_context *ctx, rk_site_source source, rk_files files, rk_records *out);
/* Reads every row, regardless of its species and presence columns. */
rk_status rk_background_read(rk_context *ctx, rk_site_source source, const char *path, rk_sites *out);
/* Sets *out to an array with the absence sites of each of `species`. Skips presences. */
rk_status rk_absences_read(rk_context *ctx, rk_site_source source, const char *path,
                           const rk_string_list *species, rk_sites **out);

/* The next two functions read a table with the columns species and group. `species` must be sorted; those
 * that the table lacks form one group. They return RK_ERROR_INPUT if a species has two groups, or if none has
 * one. */

/* Appends the group name of each of `species` to `out`. */
rk_status rk_read_group_names(rk_context *ctx, const char *path, const char *encoding,
                              const rk_string_list *species, rk_string_list *out);
/* Sets groups[i], which must be 0 initially, to the index of the first species in the group of species i. */
rk_status rk_read_group_indexes(rk_context *ctx, const char *path, const char *encoding,
                                const rk_string_list *species, size_t *groups);
