#include "io/vector/range_raster.h"

#include "base/memory.h"
#include "grid/region.h"
#include "io/file.h"
#include "io/raster/output/geotiff.h"

#include <cpl_string.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

constexpr int TILE_SIZE = 512;
constexpr size_t TILE_PIXEL_COUNT = (size_t)TILE_SIZE * TILE_SIZE;

typedef struct {
    size_t point_count, ring_count;
    double threshold, area_km2;
} band_metadata;

struct rk_range_raster {
    const char *path;
    FILE *spool; /* each band's points and then its rings; unlinked at once, so a crash leaves no file */
    rk_string_list species;
    band_metadata *bands;
    size_t band_capacity;
    rk_box box;
};

/* One band's shape, prepared for rasterization. */
typedef struct {
    rk_shape shape;
    rk_region *region;
    rk_box box;
    rk_pixel_position *small_polygons; /* the centers of polygons that may contain no pixel center */
    size_t small_polygon_count;
} band_geometry;

static void band_geometry_free(band_geometry *band) {
    rk_shape_free(&band->shape);
    rk_region_free(band->region);
    free(band->small_polygons);
}

rk_status rk_range_raster_new(rk_context *ctx, const char *path, rk_range_raster **out) {
    RK_AUTO_PTR(rk_range_raster) raster = nullptr;
    RK_AUTO_FREE char *spool_path = nullptr;
    RK_TRY(RK_NEW(raster, 1));
    *raster = (rk_range_raster){.path = path, .box = RK_EMPTY_BOX};
    RK_TRY(rk_format_string(ctx, &spool_path, "%s.shapes", path));
    RK_TRY(rk_file_open(ctx, spool_path, "w+bx", &raster->spool));
    unlink(spool_path);
    *out = RK_MOVE(raster);
    return RK_OK;
}

void rk_range_raster_free(rk_range_raster *raster) {
    if (!raster)
        return;
    if (raster->spool)
        fclose(raster->spool);
    rk_string_list_free(&raster->species);
    free(raster->bands);
    free(raster);
}

rk_status rk_range_raster_add(rk_context *ctx, rk_range_raster *raster, const rk_range_feature *feature) {
    const rk_shape *shape = feature->shape;
    size_t band = raster->species.count;
    RK_TRY(rk_geotiff_check_band_count(ctx, raster->path, band + 1));
    RK_TRY(RK_RESERVE(raster->bands, raster->band_capacity, band + 1));
    RK_TRY(rk_string_list_add(ctx, &raster->species, feature->species, strlen(feature->species)));
    raster->bands[band] = (band_metadata){.point_count = shape->point_count,
                                          .ring_count = shape->ring_count,
                                          .threshold = feature->threshold,
                                          .area_km2 = feature->area_km2};
    if (!shape->ring_count)
        return RK_OK;
    raster->box = rk_merge_boxes(raster->box, rk_compute_bounding_box(shape->points, shape->point_count));
    if (fwrite(shape->points, sizeof *shape->points, shape->point_count, raster->spool) !=
            shape->point_count ||
        fwrite(shape->rings, sizeof *shape->rings, shape->ring_count, raster->spool) != shape->ring_count)
        return rk_fail_system(ctx, "write", raster->path);
    return RK_OK;
}

static rk_status read_spooled_shape(rk_context *ctx, rk_range_raster *raster, const band_metadata *band,
                                    rk_shape *shape) {
    RK_TRY(RK_NEW(shape->points, band->point_count));
    RK_TRY(RK_NEW(shape->rings, band->ring_count));
    shape->point_count = fread(shape->points, sizeof *shape->points, band->point_count, raster->spool);
    if (shape->point_count == band->point_count)
        shape->ring_count = fread(shape->rings, sizeof *shape->rings, band->ring_count, raster->spool);
    return shape->ring_count == band->ring_count ? RK_OK : rk_fail_system(ctx, "write", raster->path);
}

static rk_status find_small_polygons(rk_context *ctx, rk_raster_grid *grid, band_geometry *band) {
    RK_TRY(RK_NEW(band->small_polygons, band->shape.ring_count));
    for (size_t i = 0; i < band->shape.ring_count; i++) {
        const rk_ring *ring = &band->shape.rings[i];
        rk_box box = rk_compute_bounding_box(band->shape.points + ring->first_point, ring->point_count);
        rk_point center = {(box.west + box.east) / 2, (box.south + box.north) / 2};
        if (!ring->is_hole && fmax(box.east - box.west, box.north - box.south) < 2 * grid->pixel_to_map[1])
            RK_TRY(rk_raster_grid_points_to_pixels(ctx, grid, &center, 1,
                                                   &band->small_polygons[band->small_polygon_count++]));
    }
    return RK_OK;
}

static rk_point get_pixel_center(const rk_raster_grid *grid, int column, int row) {
    return (rk_point){grid->pixel_to_map[0] + (column + 0.5) * grid->pixel_to_map[1],
                      grid->pixel_to_map[3] + (row + 0.5) * grid->pixel_to_map[5]};
}

/* Sets the pixels of a zeroed tile that are in the range. Returns whether it set any. */
static bool rasterize_tile(const band_geometry *band, const rk_raster_grid *grid, rk_window tile,
                           unsigned char *pixels) {
    rk_point first = get_pixel_center(grid, tile.column, tile.row);
    rk_point last = get_pixel_center(grid, tile.column + tile.width - 1, tile.row + tile.height - 1);
    rk_box box = {.west = fmax(first.longitude, band->box.west),
                  .south = fmax(last.latitude, band->box.south),
                  .east = fmin(last.longitude, band->box.east),
                  .north = fmin(first.latitude, band->box.north)};
    bool is_any_set = false;
    bool intersects_range = box.west <= box.east && box.south <= box.north &&
                            rk_region_get_coverage(band->region, box) != RK_COVERS_NONE;
    for (int row = 0; intersects_range && row < tile.height; row++)
        for (int column = 0; column < tile.width; column++) {
            rk_point center = get_pixel_center(grid, tile.column + column, tile.row + row);
            if (center.latitude < box.south || center.latitude > box.north || center.longitude > box.east)
                break;
            if (center.longitude >= box.west && rk_region_contains(band->region, center)) {
                pixels[row * TILE_SIZE + column] = 1;
                is_any_set = true;
            }
        }
    for (size_t i = 0; i < band->small_polygon_count; i++) {
        int column = (int)band->small_polygons[i].column - tile.column,
            row = (int)band->small_polygons[i].row - tile.row;
        if (column >= 0 && column < tile.width && row >= 0 && row < tile.height) {
            pixels[row * TILE_SIZE + column] = 1;
            is_any_set = true;
        }
    }
    return is_any_set;
}

static rk_status write_band(rk_context *ctx, rk_range_raster *raster, const rk_geotiff *file,
                            rk_raster_grid *grid, size_t band_index) {
    if (!raster->bands[band_index].ring_count)
        return RK_OK;
    RK_AUTO(band_geometry) band = {};
    RK_AUTO_FREE unsigned char *pixels = nullptr;
    RK_TRY(RK_NEW(pixels, TILE_PIXEL_COUNT));
    RK_TRY(read_spooled_shape(ctx, raster, &raster->bands[band_index], &band.shape));
    RK_TRY(rk_region_new(ctx, &band.shape, &band.region));
    RK_TRY(find_small_polygons(ctx, grid, &band));
    band.box = rk_compute_bounding_box(band.shape.points, band.shape.point_count);
    for (size_t tile = 0; tile < rk_geotiff_count_tiles(file); tile++)
        if (rasterize_tile(&band, grid, rk_geotiff_get_tile_window(file, tile), pixels)) {
            RK_TRY(rk_geotiff_write_tile(ctx, file, band_index, tile, pixels));
            memset(pixels, 0, TILE_PIXEL_COUNT);
        }
    return RK_OK;
}

static void set_band_metadata(const rk_geotiff *file, size_t band, const char *name, double value) {
    if (!isnan(value))
        GDALSetMetadataItem(GDALGetRasterBand(file->dataset, (int)band + 1), name, CPLSPrintf("%.10g", value),
                            nullptr);
}

rk_status rk_range_raster_write(rk_context *ctx, rk_range_raster *raster, double cell_degrees) {
    RK_AUTO_PTR(rk_raster_grid) grid = nullptr;
    size_t band_count = raster->species.count;
    if (fflush(raster->spool) != 0 || fseek(raster->spool, 0, SEEK_SET) != 0)
        return rk_fail_system(ctx, "write", raster->path);
    rk_box box = raster->box.west <= raster->box.east ? raster->box : (rk_box){};
    RK_TRY(rk_raster_grid_new_covering(ctx, raster->path, box, cell_degrees, &grid));
    RK_AUTO(rk_geotiff) file = {.path = raster->path,
                                .kind = RK_RASTER_BINARY,
                                .grid = grid,
                                .window = {.width = grid->width, .height = grid->height},
                                .tile_size = TILE_SIZE};
    RK_TRY(rk_geotiff_create(ctx, &file, &raster->species));
    for (size_t band = 0; band < band_count; band++) {
        set_band_metadata(&file, band, "threshold", raster->bands[band].threshold);
        set_band_metadata(&file, band, "area_km2", raster->bands[band].area_km2);
    }
    for (size_t band = 0; band < band_count; band++) {
        RK_TRY(rk_report_progress(ctx, "Generating ranges", (double)band / (double)band_count));
        RK_TRY(write_band(ctx, raster, &file, grid, band));
    }
    RK_TRY(rk_geotiff_finish(ctx, &file));
    return rk_report_progress(ctx, "Generating ranges", 1);
}
