/* Reads a vector file of range polygons, written by rangekit or by experts, one species at a time. */
#pragma once

#include "base/strings.h"
#include "data/shape.h"
#include "options/values.h"

typedef struct rk_range_reader rk_range_reader;

/* Opens `path` and indexes its rows by species, omitting those that their Red List codes exclude. `options`
 * may be nullptr; it supplies synonyms and the preferred species field, and its strings must outlive the
 * reader. Returns RK_ERROR_INPUT if the file has no polygon layer or no species field. The caller frees *out.
 */
rk_status rk_range_reader_open(rk_context *ctx, const rk_record_options *options, const char *path,
                               rk_range_reader **out);
/* Like rk_range_reader_open. Unless `layer_name` is nullptr, reads only that layer, without filtering its
 * rows by Red List codes, and returns RK_ERROR_INPUT if the file lacks it. */
rk_status rk_range_reader_open_layer(rk_context *ctx, const rk_record_options *options, const char *path,
                                     const char *layer_name, rk_range_reader **out);
/* Accepts nullptr. */
void rk_range_reader_free(rk_range_reader *reader);
RK_DEFINE_CLEANUP(rk_range_reader, rk_range_reader_free);

/* Whether the file has the fields that rangekit writes: species, threshold and area_km2. */
bool rk_range_reader_is_rangekit_output(const rk_range_reader *reader);
/* Whether the file is rangekit's output, and has both the layer "ranges" and the layer `layer_name`. */
bool rk_range_reader_has_layer(const rk_range_reader *reader, const char *layer_name);
/* Opens a second reader on the layer `layer_name`, without filtering its rows by Red List codes. Leaves *out
 * unchanged if rk_range_reader_has_layer is false. */
rk_status rk_range_reader_open_sibling_layer(rk_context *ctx, const rk_range_reader *reader,
                                             const char *layer_name, rk_range_reader **out);

/* The species names in strcmp order, owned by the reader. */
const rk_string_list *rk_range_reader_get_species(const rk_range_reader *reader);
/* Reads the polygons of all rows of one species; they may overlap. Thread-safe. Returns RK_ERROR_INPUT if a
 * row is unreadable. The caller frees *out, which is empty on failure. */
rk_status rk_range_reader_read_shape(rk_context *ctx, rk_range_reader *reader, size_t species_index,
                                     rk_shape *out);
/* Emits notes on the polygons repaired since the previous call. Call it outside parallel loops. */
void rk_range_reader_report_repairs(rk_context *ctx, rk_range_reader *reader);
