/* Writes species' ranges as a GeoPackage, GeoJSON, Shapefile or GeoTIFF, according to the path's extension.
 * Failed writes return RK_ERROR_SYSTEM. */
#pragma once

#include "io/vector/range_feature.h"
#include "io/vector/red_list_fields.h"

constexpr int RK_SHAPEFILE_MAX_STRING_BYTES = 254;
constexpr size_t RK_MAX_NAMED_LAYERS = 8;

typedef struct rk_range_writer rk_range_writer;

typedef enum { RK_LAYER_RANGES, RK_LAYER_CORE, RK_LAYER_POSSIBLE, RK_LAYER_COUNT } rk_range_layer;

/* The layer that follows the levels if the model has a habitat. */
#define RK_HABITAT_LAYER_NAME "habitat"

/* Returns "ranges", "core" or "possible". */
const char *rk_range_layer_get_name(rk_range_layer layer);

/* Sets *layer_count to the number of layers that the format of `path` supports. Returns RK_ERROR_USAGE for an
 * unknown extension. */
rk_status rk_range_format_get_max_layers(rk_context *ctx, const char *path, size_t *layer_count);

/* Creates a file with the first `layer_count` layers of rk_range_layer. Returns RK_ERROR_USAGE if the format
 * supports fewer. The caller frees *out. */
rk_status rk_range_writer_open(rk_context *ctx, const char *path, size_t layer_count, rk_range_writer **out);
/* Creates a file with layers called `names`: up to RK_MAX_NAMED_LAYERS for a GeoPackage, and otherwise one.
 * rk_range_writer_add then takes an index into `names` as its layer. */
rk_status rk_range_writer_open_named(rk_context *ctx, const char *path, const char *const *names,
                                     size_t layer_count, rk_range_writer **out);
/* Sets a GeoTIFF's pixel size, at any time before rk_range_writer_finish. The default is 1/24 degree. Other
 * formats ignore it. */
void rk_range_writer_set_cell_degrees(rk_range_writer *writer, double cell_degrees);
/* Adds the Red List's fields to a vector format. Call it before adding features. Borrows `options`. */
rk_status rk_range_writer_add_red_list_fields(rk_context *ctx, rk_range_writer *writer,
                                              const rk_red_list_options *options);
/* Appends `feature` to `layer`. Not thread-safe. */
rk_status rk_range_writer_add(rk_context *ctx, rk_range_writer *writer, rk_range_layer layer,
                              const rk_range_feature *feature);
/* Completes and closes the file, and reports any write that failed. */
rk_status rk_range_writer_finish(rk_context *ctx, rk_range_writer *writer);
/* Accepts nullptr. */
void rk_range_writer_free(rk_range_writer *writer);
RK_DEFINE_CLEANUP(rk_range_writer, rk_range_writer_free);
