/* Presents a worksheet or a GIS vector layer as CSV text, one line per row, so that one table reader serves
 * every format. A layer's point geometry becomes two final columns, longitude and latitude. */
#pragma once

#include "io/table/stream.h"

#include <gdal.h>

/* Opens a workbook or vector file. The caller closes *out with GDALClose, even after a failure. */
rk_status rk_open_layer_dataset(rk_context *ctx, const char *path, GDALDatasetH *out);

/* Returns the layer's borrowed CRS, or nullptr if it has none. The stream of a layer that has one yields WGS
 * 84 degrees. */
OGRSpatialReferenceH rk_get_dataset_layer_crs(GDALDatasetH dataset, size_t layer_index);

/* The stream borrows `dataset` and `name`, which is for messages. `encoding` may be nullptr, and applies only
 * if the layer declares none. The caller frees *out, even after a failure. */
rk_status rk_layer_stream_open(rk_context *ctx, const char *name, GDALDatasetH dataset, size_t layer_index,
                               const char *encoding, rk_stream **out);
