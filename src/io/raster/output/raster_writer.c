/* A band tile is one tile of one band of one file. A tile stack is the band tiles at one tile index, for a
 * group of bands in all files; its size depends only on the band and file counts. Threads fill several stacks
 * at a time, patch by patch, and the stacks are then written in order. */
#include "io/raster/output/raster_writer.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/raster/layers/common_window.h"
#include "io/raster/layers/layer_sampling.h"
#include "io/raster/output/geotiff.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_STACK_DEPTH = 1024;
constexpr size_t MAX_STACK_PIXELS = 1 << 22;
constexpr size_t MAX_TILE_SIZE = 256;
constexpr int PATCH_SIZE = 32;
static_assert(RK_MAX_PATCH_PIXELS / PATCH_SIZE == PATCH_SIZE, "a patch is square");

struct rk_raster_writer {
    rk_geotiff files[RK_MAX_RASTER_OUTPUTS];
    size_t file_count;
    rk_raster_grid *grid, *owned_grid; /* `grid` is a layer's, or else `owned_grid` */
    const rk_layer_set *layers;        /* or nullptr */
    size_t stack_band_count, tile_pixel_count, patches_per_side, stack_capacity;
    float *band_tiles;     /* [stack][band][file][row][column]; NaN until computed */
    atomic_bool *is_dirty; /* for each band tile */
    float *scratch;        /* the output of compute_values, for each thread */
};

typedef struct {
    rk_raster_writer *writer;
    rk_raster_source source;
    size_t first_band, band_count, first_tile, stack_count;
} fill_job;

/* The pixels of a patch that are not NoData in all bands. */
typedef struct {
    size_t count;
    rk_point points[RK_MAX_PATCH_PIXELS];
    uint32_t offsets[RK_MAX_PATCH_PIXELS]; /* within the tile */
} patch_pixels;

static size_t get_band_tile_index(const rk_raster_writer *writer, size_t stack, size_t band, size_t file) {
    return (stack * writer->stack_band_count + band) * writer->file_count + file;
}

static void clear_band_tiles(rk_raster_writer *writer, size_t first, size_t count) {
    for (size_t i = first * writer->tile_pixel_count; i < (first + count) * writer->tile_pixel_count; i++)
        writer->band_tiles[i] = NAN;
}

/* Lists the pixels of the patch at (left, top) in a tile that are on the globe and covered by a layer. */
static rk_status find_patch_pixels(rk_context *ctx, const rk_raster_writer *writer, size_t tile, int left,
                                   int top, patch_pixels *out) {
    rk_window window = rk_geotiff_get_tile_window(writer->files, tile);
    rk_pixel_position positions[RK_MAX_PATCH_PIXELS];
    bool is_covered[RK_MAX_PATCH_PIXELS];
    size_t count = 0;
    for (int row = top; row < RK_MIN(top + PATCH_SIZE, window.height); row++)
        for (int column = left; column < RK_MIN(left + PATCH_SIZE, window.width); column++) {
            out->offsets[count] = (uint32_t)(row * writer->files->tile_size + column);
            positions[count++] = (rk_pixel_position){window.column + column + 0.5, window.row + row + 0.5};
        }
    out->count = 0;
    if (!count)
        return RK_OK;
    RK_TRY(rk_raster_grid_pixels_to_points(ctx, writer->grid, positions, count, out->points));
    if (writer->layers)
        RK_TRY(rk_layer_set_test_coverage(ctx, writer->layers, out->points, count, is_covered));
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(out->points[i].latitude) && (!writer->layers || is_covered[i])) {
            out->points[kept_count] = out->points[i];
            out->offsets[kept_count++] = out->offsets[i];
        }
    out->count = kept_count;
    return RK_OK;
}

/* Computes the patch's bands, and scatters the values into their band tiles. */
static rk_status compute_band_range(rk_context *ctx, const fill_job *job, size_t stack,
                                    const patch_pixels *pixels, rk_raster_patch patch) {
    rk_raster_writer *writer = job->writer;
    float *values = writer->scratch +
                    patch.thread_index * writer->stack_band_count * writer->file_count * RK_MAX_PATCH_PIXELS;
    RK_TRY(job->source.compute_values(ctx, job->source.user_data, patch, values));
    for (size_t file = 0; file < writer->file_count; file++)
        for (size_t band = 0; band < patch.band_count; band++, values += patch.point_count) {
            size_t band_tile =
                get_band_tile_index(writer, stack, patch.first_band - job->first_band + band, file);
            float *destination = writer->band_tiles + band_tile * writer->tile_pixel_count;
            for (size_t i = 0; i < patch.point_count; i++)
                destination[pixels->offsets[i]] = values[i];
            atomic_store_explicit(&writer->is_dirty[band_tile], true, memory_order_relaxed);
        }
    return RK_OK;
}

/* The parallel task. Patches are ordered by rows across all stacks, so that a layer stored in strips needs
 * few strips at a time. */
static rk_status fill_patch(rk_context *ctx, void *job_data, size_t index, size_t thread) {
    const fill_job *job = job_data;
    size_t patches_per_side = job->writer->patches_per_side,
           stack = index / patches_per_side % job->stack_count;
    patch_pixels pixels;
    RK_TRY(find_patch_pixels(ctx, job->writer, job->first_tile + stack,
                             (int)(index % patches_per_side) * PATCH_SIZE,
                             (int)(index / patches_per_side / job->stack_count) * PATCH_SIZE, &pixels));
    if (!pixels.count)
        return RK_OK;
    rk_raster_patch patch = {.points = pixels.points,
                             .point_count = pixels.count,
                             .first_band = job->first_band,
                             .band_count = job->band_count,
                             .thread_index = thread};
    bool is_included[MAX_STACK_DEPTH];
    memset(is_included, true, sizeof is_included);
    if (job->source.exclude_bands)
        job->source.exclude_bands(job->source.user_data, patch, is_included);
    for (size_t run_start = 0, run_end = 0; run_start < job->band_count; run_start = ++run_end) {
        while (run_end < job->band_count && is_included[run_end])
            run_end++;
        patch.first_band = job->first_band + run_start;
        patch.band_count = run_end - run_start;
        if (run_end > run_start)
            RK_TRY(compute_band_range(ctx, job, stack, &pixels, patch));
    }
    return RK_OK;
}

static rk_status write_stack(rk_context *ctx, const fill_job *job, size_t stack) {
    rk_raster_writer *writer = job->writer;
    for (size_t band = 0; band < job->band_count; band++)
        for (size_t file = 0; file < writer->file_count; file++) {
            size_t band_tile = get_band_tile_index(writer, stack, band, file);
            if (!atomic_exchange(&writer->is_dirty[band_tile], false))
                continue;
            RK_TRY(rk_geotiff_write_float_tile(ctx, &writer->files[file], job->first_band + band,
                                               job->first_tile + stack,
                                               writer->band_tiles + band_tile * writer->tile_pixel_count));
            clear_band_tiles(writer, band_tile, 1);
        }
    return RK_OK;
}

rk_status rk_raster_writer_fill(rk_context *ctx, rk_raster_writer *writer, rk_raster_source source,
                                size_t first_band, size_t band_count, const char *stage) {
    size_t tile_count = rk_geotiff_count_tiles(writer->files),
           tile_column_count = rk_geotiff_count_tile_columns(writer->files);
    size_t patch_count = writer->patches_per_side * writer->patches_per_side;
    for (size_t band_offset = 0; band_offset < band_count; band_offset += writer->stack_band_count) {
        fill_job job = {.writer = writer,
                        .source = source,
                        .first_band = first_band + band_offset,
                        .band_count = RK_MIN(writer->stack_band_count, band_count - band_offset)};
        for (; job.first_tile < tile_count; job.first_tile += job.stack_count) {
            RK_TRY(rk_report_progress(ctx, stage,
                                      (double)(band_offset * tile_count + job.first_tile * job.band_count) /
                                          (double)(band_count * tile_count)));
            job.stack_count =
                RK_MIN(writer->stack_capacity, tile_column_count - job.first_tile % tile_column_count);
            RK_TRY(rk_parallel_for(ctx, nullptr, job.stack_count * patch_count, fill_patch, &job));
            for (size_t stack = 0; stack < job.stack_count; stack++)
                RK_TRY(write_stack(ctx, &job, stack));
        }
    }
    return rk_report_progress(ctx, stage, 1);
}

/* Returns how many stacks to fill at a time. Adjacent stacks share the strips of a striped layer, which would
 * otherwise be evicted and decoded again; but each stack needs more tiles of the tiled layers. */
static size_t choose_stack_count(const rk_context *ctx, const rk_raster_writer *writer) {
    size_t min_count = 2 * rk_get_thread_count(ctx), tile_bytes = 1;
    bool has_strips = false;
    if (!writer->layers || rk_tile_cache_fits_all_tiles(writer->layers->cache))
        return min_count;
    for (const rk_layer *layer = writer->layers->layers;
         layer < writer->layers->layers + writer->layers->layer_count; layer++)
        if (layer->tile_column_count == 1)
            has_strips = true;
        else
            tile_bytes += (size_t)layer->tile_height * (size_t)writer->files->tile_size * sizeof(float);
    return has_strips ? RK_MAX(min_count, rk_get_memory_budget(ctx) / 8 / tile_bytes) : min_count;
}

static rk_status allocate_stacks(rk_context *ctx, rk_raster_writer *writer) {
    size_t band_tile_count = writer->stack_band_count * writer->file_count,
           byte_budget = rk_get_memory_budget(ctx) / 4;
    size_t max_count = byte_budget / (band_tile_count * writer->tile_pixel_count * sizeof(float)),
           preferred_count = choose_stack_count(ctx, writer);
    /* The writer rarely revisits a tile, so the cache gives up memory for the stacks. */
    if (writer->layers)
        rk_tile_cache_shrink(writer->layers->cache, byte_budget);
    writer->stack_capacity =
        RK_CLAMP(RK_MIN(max_count, preferred_count), 1, rk_geotiff_count_tile_columns(writer->files));
    RK_TRY(RK_NEW(writer->band_tiles, writer->stack_capacity * band_tile_count * writer->tile_pixel_count));
    RK_TRY(RK_NEW(writer->is_dirty, writer->stack_capacity * band_tile_count));
    clear_band_tiles(writer, 0, writer->stack_capacity * band_tile_count);
    return RK_NEW(writer->scratch, rk_get_thread_count(ctx) * band_tile_count * RK_MAX_PATCH_PIXELS);
}

static rk_status choose_grid(rk_context *ctx, const rk_raster_writer_config *config, rk_raster_writer *writer,
                             rk_window *window) {
    writer->layers = (const rk_layer_set *)config->layers;
    if (writer->layers) {
        writer->grid = rk_layer_set_find_finest(writer->layers)->grid;
        return rk_layer_set_find_common_window(ctx, writer->layers, window);
    }
    RK_TRY(rk_raster_grid_new_covering(ctx, config->outputs[0].path, config->box, config->cell_degrees,
                                       &writer->owned_grid));
    writer->grid = writer->owned_grid;
    *window = (rk_window){.width = writer->grid->width, .height = writer->grid->height};
    return RK_OK;
}

rk_status rk_raster_writer_open(rk_context *ctx, const rk_raster_writer_config *config,
                                rk_raster_writer **out) {
    RK_TRY(RK_NEW(*out, 1));
    rk_raster_writer *writer = *out;
    rk_window window;
    RK_TRY(choose_grid(ctx, config, writer, &window));
    for (writer->file_count = 1;
         writer->file_count < RK_MAX_RASTER_OUTPUTS && config->outputs[writer->file_count].path;)
        writer->file_count++;
    writer->stack_band_count = RK_CLAMP(config->band_names->count, 1, MAX_STACK_DEPTH / writer->file_count);
    if (config->max_bands_per_fill)
        writer->stack_band_count = RK_MIN(writer->stack_band_count, config->max_bands_per_fill);
    size_t tile_size = MAX_TILE_SIZE;
    while (tile_size * tile_size * writer->stack_band_count * writer->file_count > MAX_STACK_PIXELS)
        tile_size /= 2;
    writer->tile_pixel_count = tile_size * tile_size;
    writer->patches_per_side = tile_size / PATCH_SIZE;
    for (size_t i = 0; i < writer->file_count; i++) {
        const rk_raster_output *output = &config->outputs[i];
        writer->files[i] = (rk_geotiff){.path = output->path,
                                        .kind = output->kind,
                                        .grid = writer->grid,
                                        .window = window,
                                        .tile_size = (int)tile_size};
        RK_TRY(rk_geotiff_create(ctx, &writer->files[i], config->band_names));
        if (output->legend)
            rk_geotiff_set_legend(&writer->files[i], output->legend);
    }
    return allocate_stacks(ctx, writer);
}

rk_status rk_raster_writer_finish(rk_context *ctx, rk_raster_writer *writer) {
    for (size_t i = 0; i < writer->file_count; i++)
        RK_TRY(rk_geotiff_finish(ctx, &writer->files[i]));
    return RK_OK;
}

void rk_raster_writer_free(rk_raster_writer *writer) {
    if (!writer)
        return;
    for (size_t i = 0; i < writer->file_count; i++)
        rk_geotiff_free(&writer->files[i]);
    rk_raster_grid_free(writer->owned_grid);
    free(writer->band_tiles);
    free((void *)writer->is_dirty);
    free(writer->scratch);
    free(writer);
}

rk_status rk_write_rasters(rk_context *ctx, const rk_raster_writer_config *config, rk_raster_source source,
                           const char *stage) {
    RK_AUTO_PTR(rk_raster_writer) writer = nullptr;
    RK_TRY(rk_raster_writer_open(ctx, config, &writer));
    RK_TRY(rk_raster_writer_fill(ctx, writer, source, 0, config->band_names->count, stage));
    return rk_raster_writer_finish(ctx, writer);
}
