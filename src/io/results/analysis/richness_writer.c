#include "io/results/analysis/richness_writer.h"

#include "base/memory.h"
#include "grid/cell_locator.h"
#include "io/raster/output/raster_writer.h"
#include "io/table/csv_writer.h"

constexpr size_t TILES_PER_BLOCK = 16;
constexpr int DEGREE_DIGITS = 8;

static void write_tile_block(rk_csv *csv, const void *richness, size_t block) {
    int resolution = rk_richness_counts_get_resolution(richness);
    size_t end = RK_MIN((block + 1) * TILES_PER_BLOCK, rk_richness_counts_get_tile_limit(richness));
    uint32_t counts[RK_TILE_CELL_COUNT];
    char cell_id[RK_CELL_STRING_SIZE];
    for (size_t tile = block * TILES_PER_BLOCK; tile < end; tile++) {
        bool has_species = rk_richness_counts_read_tile(richness, tile, counts);
        for (size_t slot = 0; has_species && slot < RK_TILE_CELL_COUNT; slot++) {
            if (!counts[slot])
                continue;
            rk_point center = rk_cell_get_center(rk_tile_get_cell(tile, slot), resolution);
            rk_cell_format(rk_tile_get_cell(tile, slot), resolution, cell_id);
            rk_csv_write_string(csv, cell_id);
            rk_csv_write_number(csv, center.longitude, DEGREE_DIGITS);
            rk_csv_write_number(csv, center.latitude, DEGREE_DIGITS);
            rk_csv_write_count(csv, counts[slot]);
            rk_csv_end_row(csv);
        }
    }
}

rk_status rk_write_richness_table(rk_context *ctx, const rk_richness_counts *richness, const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path, "cell,longitude,latitude,richness", &csv));
    RK_TRY(rk_csv_write_blocks(ctx, csv, "Writing cells",
                               rk_divide_up(rk_richness_counts_get_tile_limit(richness), TILES_PER_BLOCK),
                               write_tile_block, richness));
    return rk_csv_finish(ctx, csv);
}

typedef struct {
    const rk_richness_counts *richness;
    rk_cell_locator *locator;
} raster_job;

/* A patch overlaps few tiles, so each tile is read once and used for all of its pixels. */
static rk_status compute_pixel_counts(rk_context *, void *data, rk_raster_patch patch, float *values) {
    const raster_job *job = data;
    rk_cell cells[RK_MAX_PATCH_PIXELS];
    bool is_done[RK_MAX_PATCH_PIXELS] = {};
    uint32_t counts[RK_TILE_CELL_COUNT];
    rk_cell_locator_find_cells(job->locator, patch.points, patch.point_count, cells);
    for (size_t first = 0; first < patch.point_count; first++) {
        if (is_done[first])
            continue;
        size_t tile = cells[first] / RK_TILE_CELL_COUNT;
        rk_richness_counts_read_tile(job->richness, tile, counts);
        for (size_t i = first; i < patch.point_count; i++)
            if (cells[i] / RK_TILE_CELL_COUNT == tile) {
                values[i] = (float)counts[cells[i] % RK_TILE_CELL_COUNT];
                is_done[i] = true;
            }
    }
    return RK_OK;
}

static rk_box compute_occupied_bounds(const rk_richness_counts *richness) {
    rk_box bounds = RK_EMPTY_BOX;
    uint32_t counts[RK_TILE_CELL_COUNT];
    for (size_t tile = 0, limit = rk_richness_counts_get_tile_limit(richness); tile < limit; tile++)
        if (rk_richness_counts_read_tile(richness, tile, counts))
            bounds = rk_merge_boxes(
                bounds, rk_cap_get_bounding_box(rk_cell_get_bounding_cap(
                            (rk_cell)tile, rk_richness_counts_get_resolution(richness) - RK_TILE_DEPTH)));
    return bounds.west <= bounds.east ? bounds : (rk_box){};
}

rk_status rk_write_richness_raster(rk_context *ctx, const rk_richness_counts *richness, const char *path) {
    int resolution = rk_richness_counts_get_resolution(richness);
    RK_AUTO_FREE rk_cell_locator *locator = nullptr;
    RK_TRY(rk_cell_locator_new(ctx, resolution, &locator));
    char band_name[] = "richness";
    rk_raster_writer_config config = {.outputs = {{.path = path, .kind = RK_RASTER_COUNTS}},
                                      .band_names = &(rk_string_list){(char *[]){band_name}, 1, 0},
                                      .box = compute_occupied_bounds(richness),
                                      .cell_degrees = rk_get_pixel_size_degrees(resolution)};
    return rk_write_rasters(
        ctx, &config, (rk_raster_source){compute_pixel_counts, nullptr, &(raster_job){richness, locator}},
        "Writing richness");
}
