/* Writes and reads small rasters and vector files for tests. Band indexes start at 0. */
#pragma once

#include "support/support.h"

#include "data/shape.h"
#include "io/gdal_support.h"
#include "io/raster/layers/layers.h"

/* The defaults, for members that are zero, are a GeoTIFF in EPSG:4326 with one Float32 band of 1-degree
 * pixels, whose top left corner is at 0 E, 0 N. */
typedef struct {
    int width, height, band_count;
    double left, top, cell_width, cell_height; /* a negative cell_height makes a south-up raster */
    const char *driver, *crs, *options;        /* a crs of "" means none; options are separated by spaces */
    GDALDataType type;
    const char *nodata; /* the NoData value, as a string */
    double scale, offset;
    const char *const *band_names;
    const double *cells; /* [band][row][column]; if nullptr, compute_value gives the values */
    double (*compute_value)(int band, int column, int row); /* the default is encode_pixel_position */
} test_raster;

/* Returns 1000 * band + 100 * row + column. */
double encode_pixel_position(int band, int column, int row);

void write_raster(const char *path, test_raster raster);
/* Returns all the pixels of `band`, row by row, in memory that lasts until the test ends. */
float *read_band(GDALDatasetH raster, int band);
/* Returns the value of the pixel that contains `point`, which is in the raster's own coordinate system. */
float read_raster_value(const char *path, int band, rk_point point);
/* `open_flags` are GDAL_OF_* flags. The caller closes the dataset. */
GDALDatasetH open_dataset(const char *path, unsigned open_flags);

/* Calls rk_layers_open. `paths` and `required_names` are separated by spaces; `required_names` and
 * `categorical` may be nullptr. */
rk_status try_open_layers(const char *paths, const char *required_names, const char *categorical,
                          rk_predictors **out);
/* Opens all the layers at `paths`, or fails the test. The caller frees them. */
rk_predictors *open_layers(const char *paths);

/* Writes a layer with the string fields "name|name...", in which each feature is "WKT|value|value...". A
 * `crs` of "" means none. If the file exists, the layer is added to it. */
void write_polygons(const char *path, const char *layer_name, const char *crs, const char *fields,
                    const char *const *features, size_t feature_count);

/* Adds a counterclockwise exterior ring, or a clockwise hole. */
void add_box(rk_shape *shape, rk_box box, bool is_hole);

bool is_valid_in_geos(const rk_shape *shape);

/* Makes writes fail beyond `max_bytes` in any file, as on a full disk. 0 removes the limit. */
void limit_file_size(size_t max_bytes);
