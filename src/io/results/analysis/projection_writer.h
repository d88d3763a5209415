/* Writes the outputs of the project command, one batch of species at a time: four rasters with a band for
 * each species, the polygons of each change category, and the table of their areas. */
#pragma once

#include "analysis/projection/projection_sampler.h"
#include "io/raster/output/raster_writer.h"
#include "io/staging/staging.h"
#include "io/table/csv_writer.h"
#include "io/vector/range_writer.h"

/* The rasters come first, in the order of RK_PROJECTED_SCORE and the other values. */
enum { RK_PROJECTION_POLYGONS = RK_PROJECTED_VALUE_COUNT, RK_PROJECTION_TABLE, RK_PROJECTION_FILE_COUNT };
extern const char *const RK_PROJECTION_FILE_NAMES[RK_PROJECTION_FILE_COUNT];

/* Zero-initialize it, and do not move it once it is open. */
typedef struct {
    const rk_projection *projection;
    rk_projection_sampler *sampler;
    rk_string_list band_names, change_class_names;
    rk_raster_writer *rasters;
    rk_range_writer *polygons;
    rk_csv *table;
} rk_projection_writer;

/* Creates the files of `staging`, whose outputs are RK_PROJECTION_FILE_NAMES. The writer borrows
 * `projection`. The caller frees *out, even on failure. */
rk_status rk_projection_writer_open(rk_context *ctx, const rk_projection *projection,
                                    const rk_staging *staging, rk_projection_writer *out);
/* Writes the current batch of the projection. */
rk_status rk_projection_writer_add_batch(rk_context *ctx, rk_projection_writer *writer);
rk_status rk_projection_writer_finish(rk_context *ctx, rk_projection_writer *writer);
void rk_projection_writer_free(rk_projection_writer *writer);
