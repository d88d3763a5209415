#include "io/raster/raster_grid.h"

#include "base/memory.h"
#include "base/strings.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

constexpr size_t BATCH_SIZE = 512;
constexpr double MAX_SIDE_PIXELS = 2e6;
constexpr double MAX_PIXEL_COUNT = 1e11;

/* Added to pixel coordinates, so that a point on an edge falls in the next pixel despite rounding. */
constexpr double EDGE_EPSILON = 1e-9;

static rk_point apply_geotransform(const double affine[6], double x, double y) {
    return (rk_point){affine[0] + affine[1] * x + affine[2] * y, affine[3] + affine[4] * x + affine[5] * y};
}

static rk_box compute_map_bounds(const rk_raster_grid *grid) {
    rk_box box = {.west = INFINITY, .south = INFINITY, .east = -INFINITY, .north = -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        rk_point point = apply_geotransform(grid->pixel_to_map, corner & 1 ? grid->width : 0,
                                            corner & 2 ? grid->height : 0);
        box = (rk_box){.west = fmin(box.west, point.longitude),
                       .south = fmin(box.south, point.latitude),
                       .east = fmax(box.east, point.longitude),
                       .north = fmax(box.north, point.latitude)};
    }
    return box;
}

/* Assigns WGS 84 to a grid without a CRS, if its bounds are plausible in degrees. */
static rk_status assume_wgs84(rk_context *ctx, rk_raster_grid *grid) {
    rk_box box = compute_map_bounds(grid);
    /* A grid whose pixel centers lie on the poles extends half a pixel beyond them. */
    double tolerance = fmin(fabs(grid->pixel_to_map[5]), 5);
    if (box.south < -90 - tolerance || box.north > 90 + tolerance || box.west < -360 ||
        box.east > 360 + tolerance)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s names no coordinate system, and x from %.10g to %.10g with y from %.10g to %.10g "
                       "cannot be degrees. Put its .prj file beside it, or assign one with gdal_translate "
                       "-a_srs.",
                       grid->path, box.west, box.east, box.south, box.north);
    return rk_crs_parse(ctx, "EPSG:4326", &grid->crs);
}

/* Whether the corners survive a round trip through WGS 84. Those of a projected world map do not, and its
 * edges then do not determine its extent. */
static bool has_corners_on_globe(const rk_raster_grid *grid, rk_box box) {
    double x[] = {box.west, box.east, box.west, box.east}, y[] = {box.south, box.south, box.north, box.north};
    OCTTransform(grid->transforms[RK_TO_WGS84], 4, x, y, nullptr);
    OCTTransform(grid->transforms[RK_FROM_WGS84], 4, x, y, nullptr);
    for (int i = 0; i < 4; i++)
        if (!(fabs(x[i] - (i & 1 ? box.east : box.west)) < 0.01 * (box.east - box.west)))
            return false;
    return true;
}

static rk_box compute_wgs84_extent(const rk_raster_grid *grid) {
    rk_box map = compute_map_bounds(grid), box = map;
    bool is_global = grid->longitude_period > 0 && map.east - map.west >= grid->longitude_period;
    if (grid->transforms[RK_TO_WGS84] &&
        (is_global || !has_corners_on_globe(grid, map) ||
         !OCTTransformBounds(grid->transforms[RK_TO_WGS84], map.west, map.south, map.east, map.north,
                             &box.west, &box.south, &box.east, &box.north, 100)))
        return (rk_box){.west = -180, .south = -90, .east = 180, .north = 90};
    double width = box.east > box.west ? box.east - box.west : box.east - box.west + 360;
    double west = width >= 360 ? -180 : box.west - 360 * floor((box.west + 180 + 1e-6) / 360);
    return (rk_box){.west = west,
                    .south = fmax(box.south, -90),
                    .east = west + fmin(width, 360),
                    .north = fmin(box.north, 90)};
}

static rk_status check_size(rk_context *ctx, const char *path, double width, double height) {
    if (width <= MAX_SIDE_PIXELS && height <= MAX_SIDE_PIXELS && width * height <= MAX_PIXEL_COUNT)
        return RK_OK;
    return rk_fail(
        ctx, RK_ERROR_INPUT,
        "%s: %.0f x %.0f cells are more than the limit of %.0f a side and %.0f billion in all. Use "
        "larger cells or a smaller area.",
        path, width, height, MAX_SIDE_PIXELS, MAX_PIXEL_COUNT / 1e9);
}

static rk_status georeference_grid(rk_context *ctx, rk_raster_grid *grid, OGRSpatialReferenceH crs) {
    double sum = 0;
    for (int i = 0; i < 6; i++)
        sum += grid->pixel_to_map[i];
    if (!isfinite(sum) || !GDALInvGeoTransform(grid->pixel_to_map, grid->map_to_pixel))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s: its corner or cell size is not usable. Export it again.",
                       grid->path);
    if (crs)
        grid->crs = OSRClone(crs);
    else
        RK_TRY(assume_wgs84(ctx, grid));
    RK_TRY(rk_crs_create_transform(ctx, grid->path, grid->crs, RK_TO_WGS84, &grid->transforms[RK_TO_WGS84]));
    RK_TRY(
        rk_crs_create_transform(ctx, grid->path, grid->crs, RK_FROM_WGS84, &grid->transforms[RK_FROM_WGS84]));
    if (OSRIsGeographic(grid->crs)) {
        grid->longitude_period = round(2 * M_PI / OSRGetAngularUnits(grid->crs, nullptr) * 1e6) / 1e6;
        double columns_per_period = grid->longitude_period / fabs(grid->pixel_to_map[1]);
        if (grid->pixel_to_map[2] == 0 && grid->pixel_to_map[4] == 0 &&
            round(columns_per_period) <= grid->width &&
            fabs(columns_per_period - round(columns_per_period)) < 0.25)
            grid->wrap_column_count = (int)round(columns_per_period);
    }
    grid->extent = compute_wgs84_extent(grid);
    return RK_OK;
}

rk_status rk_raster_grid_new(rk_context *ctx, const char *path, int width, int height,
                             const double pixel_to_map[6], OGRSpatialReferenceH crs, rk_raster_grid **out) {
    RK_AUTO_PTR(rk_raster_grid) grid = nullptr;
    RK_TRY(check_size(ctx, path, width, height));
    RK_TRY(RK_NEW(grid, 1));
    pthread_mutex_init(&grid->clone_mutex, nullptr);
    grid->width = width;
    grid->height = height;
    memcpy(grid->pixel_to_map, pixel_to_map, sizeof grid->pixel_to_map);
    RK_TRY(rk_format_string(ctx, &grid->path, "%s", path));
    RK_TRY(georeference_grid(ctx, grid, crs));
    *out = RK_MOVE(grid);
    return RK_OK;
}

rk_status rk_raster_grid_new_covering(rk_context *ctx, const char *path, rk_box box, double cell_degrees,
                                      rk_raster_grid **out) {
    if (!(cell_degrees > 0 && cell_degrees <= 180 && box.west <= box.east && box.south <= box.north))
        return rk_fail(ctx, RK_ERROR_USAGE, "%s: no grid has cells of %g degrees over %s", path, cell_degrees,
                       rk_format_extent(box).chars);
    double left = floor((box.west + 180) / cell_degrees + EDGE_EPSILON);
    double top = floor((90 - box.north) / cell_degrees + EDGE_EPSILON);
    double width = fmax(ceil((box.east + 180) / cell_degrees - EDGE_EPSILON) - left, 1);
    double height = fmax(ceil((90 - box.south) / cell_degrees - EDGE_EPSILON) - top, 1);
    RK_TRY(check_size(ctx, path, width, height));
    double pixel_to_map[] = {
        left * cell_degrees - 180, cell_degrees, 0, 90 - top * cell_degrees, 0, -cell_degrees};
    RK_AUTO_HANDLE(OGRSpatialReferenceH) wgs84 = nullptr;
    RK_TRY(rk_crs_parse(ctx, "EPSG:4326", &wgs84));
    return rk_raster_grid_new(ctx, path, (int)width, (int)height, pixel_to_map, wgs84, out);
}

void rk_raster_grid_free(rk_raster_grid *grid) {
    if (!grid)
        return;
    for (size_t direction = 0; direction < countof(grid->transforms); direction++) {
        OCTDestroyCoordinateTransformation(grid->transforms[direction]);
        for (size_t i = 0; i < RK_TRANSFORM_POOL_SIZE; i++)
            OCTDestroyCoordinateTransformation(grid->transform_pool[direction][i]);
    }
    if (grid->crs)
        OSRRelease(grid->crs);
    pthread_mutex_destroy(&grid->clone_mutex);
    free(grid->path);
    free(grid);
}

bool rk_raster_grid_matches(const rk_raster_grid *grid, int width, int height, const double pixel_to_map[6],
                            OGRSpatialReferenceH crs) {
    if (width != grid->width || height != grid->height)
        return false;
    /* Text formats round the origin and the pixel size, so compare three corners with a tolerance. */
    for (int corner = 0; corner < 3; corner++) {
        double column = corner == 1 ? width : 0, row = corner == 2 ? height : 0;
        rk_point map = apply_geotransform(pixel_to_map, column, row),
                 pixel = apply_geotransform(grid->map_to_pixel, map.longitude, map.latitude);
        if (!(fabs(pixel.longitude - column) < 1e-3 && fabs(pixel.latitude - row) < 1e-3))
            return false;
    }
    return crs ? rk_crs_is_same(crs, grid->crs) : !grid->transforms[RK_TO_WGS84];
}

bool rk_raster_grids_overlap(const rk_raster_grid *a, const rk_raster_grid *b) {
    bool longitudes_overlap = false;
    for (int shift = -360; shift <= 360; shift += 360)
        longitudes_overlap |=
            a->extent.west + shift < b->extent.east && b->extent.west < a->extent.east + shift;
    return longitudes_overlap && a->extent.south < b->extent.north && b->extent.south < a->extent.north;
}

double rk_raster_grid_get_pixel_area_km2(const rk_raster_grid *grid) {
    double unit_km = grid->longitude_period > 0 ? 40075 / grid->longitude_period
                                                : OSRGetLinearUnits(grid->crs, nullptr) / 1000;
    return fabs(grid->pixel_to_map[1] * grid->pixel_to_map[5] -
                grid->pixel_to_map[2] * grid->pixel_to_map[4]) *
           unit_km * unit_km;
}

/* Takes a transformation from the pool, or clones one if the pool is empty. */
static OGRCoordinateTransformationH acquire_transform(rk_raster_grid *grid, rk_crs_direction direction) {
    OGRCoordinateTransformationH transform = nullptr;
    for (size_t i = 0; i < RK_TRANSFORM_POOL_SIZE && !transform; i++)
        transform = atomic_exchange(&grid->transform_pool[direction][i], nullptr);
    if (!transform) {
        pthread_mutex_lock(&grid->clone_mutex);
        transform = OCTClone(grid->transforms[direction]);
        pthread_mutex_unlock(&grid->clone_mutex);
    }
    return transform;
}

static void release_transform(rk_raster_grid *grid, rk_crs_direction direction,
                              OGRCoordinateTransformationH transform) {
    for (size_t i = 0; i < RK_TRANSFORM_POOL_SIZE && transform; i++)
        transform = atomic_exchange(&grid->transform_pool[direction][i], transform);
    OCTDestroyCoordinateTransformation(transform);
}

/* Transforms at most BATCH_SIZE coordinates in place. Those outside the projection's domain become NaN. */
static rk_status transform_coordinates(rk_context *ctx, rk_raster_grid *grid, rk_crs_direction direction,
                                       size_t count, double *x, double *y) {
    if (!grid->transforms[direction])
        return RK_OK;
    OGRCoordinateTransformationH transform = acquire_transform(grid, direction);
    if (!transform)
        return rk_fail_gdal(ctx, "convert its coordinates", grid->path);
    int succeeded[BATCH_SIZE] = {};
    OCTTransformEx(transform, (int)count, x, y, nullptr, succeeded);
    release_transform(grid, direction, transform);
    for (size_t i = 0; i < count; i++)
        if (!succeeded[i] || !isfinite(x[i] + y[i]))
            x[i] = y[i] = NAN;
    return RK_OK;
}

/* Returns the equivalent longitude in [center - period / 2, center + period / 2). */
static double wrap_longitude(double longitude, double center, double period) {
    double offset = longitude - center;
    return offset >= -period / 2 && offset < period / 2 ? longitude
                                                        : longitude - period * floor(offset / period + 0.5);
}

rk_status rk_raster_grid_points_to_pixels(rk_context *ctx, rk_raster_grid *grid, const rk_point *points,
                                          size_t count, rk_pixel_position *positions) {
    double center = apply_geotransform(grid->pixel_to_map, grid->width / 2.0, grid->height / 2.0).longitude;
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        size_t batch_size = RK_MIN(count - first, BATCH_SIZE);
        double x[BATCH_SIZE], y[BATCH_SIZE];
        for (size_t i = 0; i < batch_size; i++) {
            x[i] = points[first + i].longitude;
            y[i] = points[first + i].latitude;
        }
        RK_TRY(transform_coordinates(ctx, grid, RK_FROM_WGS84, batch_size, x, y));
        for (size_t i = 0; i < batch_size; i++) {
            rk_point point = apply_geotransform(
                grid->map_to_pixel,
                grid->longitude_period > 0 ? wrap_longitude(x[i], center, grid->longitude_period) : x[i],
                y[i]);
            positions[first + i] =
                (rk_pixel_position){point.longitude + EDGE_EPSILON, point.latitude + EDGE_EPSILON};
        }
    }
    return RK_OK;
}

/* Outside a world map's outline, some inverse projections return a valid point that belongs to another pixel.
 * Sets those points to NaN. */
static rk_status discard_aliased_points(rk_context *ctx, rk_raster_grid *grid,
                                        const rk_pixel_position *positions, size_t count, rk_point *points) {
    rk_pixel_position round_trip[BATCH_SIZE];
    RK_TRY(rk_raster_grid_points_to_pixels(ctx, grid, points, count, round_trip));
    for (size_t i = 0; i < count; i++)
        if (!(fabs(round_trip[i].column - positions[i].column) + fabs(round_trip[i].row - positions[i].row) <
              1))
            points[i] = (rk_point){NAN, NAN};
    return RK_OK;
}

rk_status rk_raster_grid_pixels_to_points(rk_context *ctx, rk_raster_grid *grid,
                                          const rk_pixel_position *positions, size_t count,
                                          rk_point *points) {
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        size_t batch_size = RK_MIN(count - first, BATCH_SIZE);
        double x[BATCH_SIZE], y[BATCH_SIZE];
        for (size_t i = 0; i < batch_size; i++) {
            rk_point map =
                apply_geotransform(grid->pixel_to_map, positions[first + i].column, positions[first + i].row);
            x[i] = map.longitude;
            y[i] = map.latitude;
        }
        RK_TRY(transform_coordinates(ctx, grid, RK_TO_WGS84, batch_size, x, y));
        for (size_t i = 0; i < batch_size; i++)
            points[first + i] = fabs(y[i]) <= 90 + 1e-6
                                    ? (rk_point){wrap_longitude(x[i], 0, 360), RK_CLAMP(y[i], -90, 90)}
                                    : (rk_point){NAN, NAN};
        if (grid->longitude_period == 0)
            RK_TRY(discard_aliased_points(ctx, grid, positions + first, batch_size, points + first));
    }
    return RK_OK;
}

rk_extent_string rk_format_extent(rk_box extent) {
    rk_extent_string text;
    snprintf(text.chars, sizeof text.chars, "longitude %.5g to %.5g, latitude %.5g to %.5g", extent.west,
             extent.east > 180 + 1e-6 ? extent.east - 360 : extent.east, extent.south, extent.north);
    return text;
}

rk_box rk_raster_grid_get_normalized_extent(const rk_raster_grid *grid) {
    rk_box box = grid->extent;
    return box.east > 180 || box.west < -180
               ? (rk_box){.west = -180, .south = box.south, .east = 180, .north = box.north}
               : box;
}

rk_status rk_raster_grid_snap_to_centers(rk_context *ctx, rk_raster_grid *grid, rk_point *points,
                                         size_t count) {
    rk_pixel_position positions[BATCH_SIZE];
    rk_point centers[BATCH_SIZE];
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        size_t batch_size = RK_MIN(BATCH_SIZE, count - first);
        RK_TRY(rk_raster_grid_points_to_pixels(ctx, grid, points + first, batch_size, positions));
        for (size_t i = 0; i < batch_size; i++)
            positions[i] =
                (rk_pixel_position){floor(positions[i].column) + 0.5, floor(positions[i].row) + 0.5};
        RK_TRY(rk_raster_grid_pixels_to_points(ctx, grid, positions, batch_size, centers));
        for (size_t i = 0; i < batch_size; i++)
            if (!isnan(centers[i].latitude))
                points[first + i] = centers[i];
    }
    return RK_OK;
}
