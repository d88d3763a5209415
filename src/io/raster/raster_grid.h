/* The georeferencing of a raster: conversions between pixel positions and longitude and latitude. */
#pragma once

#include "data/point.h"
#include "io/crs.h"
#include "io/gdal_support.h"

#include <pthread.h>
#include <stdatomic.h>

constexpr size_t RK_TRANSFORM_POOL_SIZE = 64;
constexpr size_t RK_EXTENT_STRING_SIZE = 96;

/* Fractional pixel coordinates: the first pixel's center is (0.5, 0.5). NaN for a point that cannot be
 * projected. */
typedef struct {
    double column, row;
} rk_pixel_position;

/* A rectangle of pixels. */
typedef struct {
    int column, row, width, height;
} rk_window;

static inline size_t rk_window_count_pixels(rk_window window) {
    return (size_t)window.width * (size_t)window.height;
}

typedef struct {
    char *path; /* for messages */
    int width, height;
    double pixel_to_map[6], map_to_pixel[6]; /* GDAL's affine geotransforms */
    OGRSpatialReferenceH crs;
    double longitude_period; /* 360 degrees in map units; 0 in a projected CRS */
    int wrap_column_count;   /* columns per 360 degrees if the grid spans all longitudes; otherwise 0 */
    rk_box extent;           /* in degrees; east exceeds 180 if the grid crosses the antimeridian */
    /* Indexed by rk_crs_direction; nullptr if the CRS is WGS 84. They are not thread-safe, so threads use
     * clones from the pool. */
    OGRCoordinateTransformationH transforms[2];
    _Atomic(OGRCoordinateTransformationH) transform_pool[2][RK_TRANSFORM_POOL_SIZE];
    pthread_mutex_t clone_mutex;
} rk_raster_grid;

/* Copies its arguments. A null `crs` means WGS 84, provided that the extent is plausible in degrees. Returns
 * RK_ERROR_INPUT for an invalid or oversized grid. The caller frees *out. */
rk_status rk_raster_grid_new(rk_context *ctx, const char *path, int width, int height,
                             const double pixel_to_map[6], OGRSpatialReferenceH crs, rk_raster_grid **out);
/* Creates the smallest north-up WGS 84 grid that covers `box`, with pixel edges at multiples of
 * `cell_degrees` from 180 W and 90 N. Returns RK_ERROR_USAGE for an invalid box or size. */
rk_status rk_raster_grid_new_covering(rk_context *ctx, const char *path, rk_box box, double cell_degrees,
                                      rk_raster_grid **out);
/* Accepts nullptr. */
void rk_raster_grid_free(rk_raster_grid *grid);
RK_DEFINE_CLEANUP(rk_raster_grid, rk_raster_grid_free);

/* Whether the arguments describe `grid`, to within 0.001 pixel. */
bool rk_raster_grid_matches(const rk_raster_grid *grid, int width, int height, const double pixel_to_map[6],
                            OGRSpatialReferenceH crs);
/* Whether the two extents intersect. */
bool rk_raster_grids_overlap(const rk_raster_grid *a, const rk_raster_grid *b);
/* Returns a nominal area, for comparing grids: a degree counts as its length at the equator. */
double rk_raster_grid_get_pixel_area_km2(const rk_raster_grid *grid);
/* Returns the extent, widened to all longitudes if it crosses the antimeridian. */
rk_box rk_raster_grid_get_normalized_extent(const rk_raster_grid *grid);

/* Thread-safe conversions of `count` items. An item that is outside the projection's domain or off the globe
 * gives NaN. */
rk_status rk_raster_grid_points_to_pixels(rk_context *ctx, rk_raster_grid *grid, const rk_point *points,
                                          size_t count, rk_pixel_position *positions);
rk_status rk_raster_grid_pixels_to_points(rk_context *ctx, rk_raster_grid *grid,
                                          const rk_pixel_position *positions, size_t count, rk_point *points);
/* Moves each point to the center of its pixel, unless that is off the globe. Thread-safe. */
rk_status rk_raster_grid_snap_to_centers(rk_context *ctx, rk_raster_grid *grid, rk_point *points,
                                         size_t count);

/* Whether `position` is on the grid or within `margin` pixels of it, edges included. */
static inline bool rk_raster_grid_contains(const rk_raster_grid *grid, rk_pixel_position position,
                                           double margin) {
    margin += 1e-6;
    return position.column >= -margin && position.column <= grid->width + margin && position.row >= -margin &&
           position.row <= grid->height + margin;
}

typedef struct {
    char chars[RK_EXTENT_STRING_SIZE];
} rk_extent_string;

/* Formats "longitude W to E, latitude S to N", for messages. */
rk_extent_string rk_format_extent(rk_box extent);
