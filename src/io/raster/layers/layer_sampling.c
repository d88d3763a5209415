#include "io/raster/layers/layer_sampling.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* How far RK_SAMPLE_NEAREST searches for a valid pixel, in pixels. */
constexpr int SNAP_RADIUS = 2;
constexpr size_t MAX_BATCH_POINTS = 1 << 18;

/* A point's position on a grid, computed once for all layers that share the grid. */
typedef struct {
    int column, row; /* of the pixel that contains it */
    float dx, dy;    /* offset from that pixel's center, -0.5 to 0.5 */
    uint32_t point_index, tile;
    bool is_inside, is_near; /* on the grid; within SNAP_RADIUS of the grid */
} sample_site;

typedef struct {
    rk_context *ctx;
    const rk_layer *layer;
    rk_tile_cursor cursor;
} layer_reader;

typedef struct {
    const rk_layer_set *set;
    rk_sampling sampling;
    float *values; /* [layer * stride + point] */
    size_t stride;
    bool *is_covered;             /* unless nullptr, set where any layer has a value */
    const rk_layer *single_layer; /* nullptr to sample all layers */
} sample_request;

static sample_site make_site(const rk_raster_grid *grid, rk_pixel_position position, size_t point_index) {
    sample_site site = {.point_index = (uint32_t)point_index,
                        .is_near = rk_raster_grid_contains(grid, position, SNAP_RADIUS)};
    if (!site.is_near)
        return site;
    site.is_inside =
        rk_raster_grid_contains(grid, position, 0) ||
        (grid->wrap_column_count && rk_raster_grid_contains(grid, (rk_pixel_position){0, position.row}, 0));
    /* Truncation equals floor for positive numbers, and is faster. */
    site.column = (int)(position.column + 2 * SNAP_RADIUS) - 2 * SNAP_RADIUS;
    site.row = (int)(position.row + 2 * SNAP_RADIUS) - 2 * SNAP_RADIUS;
    if (site.is_inside) {
        site.column = RK_CLAMP(site.column, 0, grid->width - 1);
        site.row = RK_CLAMP(site.row, 0, grid->height - 1);
    }
    site.dx = (float)(position.column - site.column - 0.5);
    site.dy = (float)(position.row - site.row - 0.5);
    return site;
}

/* Whether the cursor's tile contains the square of `side` pixels whose top left is (column, row). */
static inline bool contains_square(const rk_tile_cursor *cursor, int column, int row, int side) {
    const rk_window *window = &cursor->window;
    return column >= window->column && column + side <= window->column + window->width &&
           row >= window->row && row + side <= window->row + window->height;
}

static inline const float *get_pixel_address(const rk_tile_cursor *cursor, int column, int row) {
    const rk_window *window = &cursor->window;
    return cursor->pixels + (ptrdiff_t)(row - window->row) * window->width + (column - window->column);
}

/* Returns the value of a pixel on the grid, moving the cursor if necessary. */
static inline float read_pixel(layer_reader *reader, int column, int row) {
    if (!contains_square(&reader->cursor, column, row, 1))
        rk_tile_cursor_seek(reader->ctx, &reader->cursor, column, row);
    return reader->cursor.pixels ? *get_pixel_address(&reader->cursor, column, row) : NAN;
}

static int wrap_column(const rk_raster_grid *grid, int column) {
    return column < 0 ? column + grid->wrap_column_count
                      : column - (column >= grid->width ? grid->wrap_column_count : 0);
}

/* Reads 2 x 2 pixels, wrapping around a global grid and clamping at other edges. */
static void read_corners(layer_reader *reader, int left, int top, float corners[4]) {
    const rk_raster_grid *grid = reader->layer->grid;
    for (int i = 0; i < 4; i++) {
        int column = wrap_column(grid, left + i % 2), row = top + i / 2;
        corners[i] =
            read_pixel(reader, RK_CLAMP(column, 0, grid->width - 1), RK_CLAMP(row, 0, grid->height - 1));
    }
}

static inline float interpolate_bilinear(const float corners[4], float dx, float dy) {
    float upper = corners[0] + dx * (corners[1] - corners[0]);
    float lower = corners[2] + dx * (corners[3] - corners[2]);
    return upper + dy * (lower - upper);
}

/* Interpolates with `mean` in place of each NoData corner. Returns NaN if all four are NoData. */
static float interpolate_with_nodata(float corners[4], float dx, float dy, float mean) {
    int nodata_count = 0;
    for (int i = 0; i < 4; i++)
        if (isnan(corners[i])) {
            corners[i] = mean;
            nodata_count++;
        }
    return nodata_count == 4 ? NAN : interpolate_bilinear(corners, dx, dy);
}

static inline float sample_bilinear(layer_reader *reader, const sample_site *site) {
    if (!site->is_inside)
        return NAN;
    int is_left = site->dx < 0, is_above = site->dy < 0;
    int left = site->column - is_left, top = site->row - is_above;
    float dx = site->dx + (float)is_left, dy = site->dy + (float)is_above, corners[4];
    if (!contains_square(&reader->cursor, left, top, 2)) {
        read_corners(reader, left, top, corners);
    } else if (reader->cursor.pixels) {
        const float *upper = get_pixel_address(&reader->cursor, left, top),
                    *lower = upper + reader->cursor.window.width;
        corners[0] = upper[0];
        corners[1] = upper[1];
        corners[2] = lower[0];
        corners[3] = lower[1];
    } else {
        return NAN;
    }
    float value = interpolate_bilinear(corners, dx, dy);
    return isnan(value) ? interpolate_with_nodata(corners, dx, dy, (float)reader->layer->summary.mean)
                        : value;
}

/* Fast path for open ocean: true if the cursor's tile contains the whole search neighborhood and it is all
 * NoData. */
static bool is_neighborhood_known_empty(const rk_tile_cursor *cursor, const sample_site *site) {
    constexpr int SIDE = 2 * SNAP_RADIUS + 1;
    if (!contains_square(cursor, site->column - SNAP_RADIUS, site->row - SNAP_RADIUS, SIDE))
        return false;
    bool is_empty = true;
    for (int dy = -SNAP_RADIUS; cursor->pixels && dy <= SNAP_RADIUS; dy++) {
        const float *pixels = get_pixel_address(cursor, site->column - SNAP_RADIUS, site->row + dy);
        for (int i = 0; i < SIDE; i++)
            is_empty &= isnan(pixels[i]) != 0;
    }
    return is_empty;
}

/* Returns the nearest valid value within SNAP_RADIUS pixels, or NaN. */
static float sample_nearest(layer_reader *reader, const sample_site *site) {
    const rk_raster_grid *grid = reader->layer->grid;
    float nearest = NAN, min_distance = INFINITY;
    if (is_neighborhood_known_empty(&reader->cursor, site))
        return NAN;
    for (int dy = -SNAP_RADIUS; dy <= SNAP_RADIUS; dy++)
        for (int dx = -SNAP_RADIUS; dx <= SNAP_RADIUS; dx++) {
            int column = wrap_column(grid, site->column + dx), row = site->row + dy;
            float x = (float)dx - site->dx, y = (float)dy - site->dy, distance = x * x + y * y;
            if (distance >= min_distance || column < 0 || column >= grid->width || row < 0 ||
                row >= grid->height)
                continue;
            float value = read_pixel(reader, column, row);
            if (!isnan(value)) {
                nearest = value;
                min_distance = distance;
            }
        }
    return nearest;
}

/* Fast path: copies the values at consecutive sites while they are in the cursor's tile and need no search.
 * Returns the first site that it did not handle. */
static inline const sample_site *copy_pixels(const rk_tile_cursor *cursor, const sample_site *site,
                                             const sample_site *end, rk_sampling sampling,
                                             float *restrict values) {
    const rk_window window = cursor->window;
    const float *pixels = cursor->pixels;
    for (; pixels && site < end; site++) {
        unsigned column = (unsigned)(site->column - window.column), row = (unsigned)(site->row - window.row);
        if (!site->is_inside || column >= (unsigned)window.width || row >= (unsigned)window.height)
            break;
        float value = pixels[(size_t)row * (size_t)window.width + column];
        if (sampling != RK_SAMPLE_CELL && isnan(value))
            break;
        values[site->point_index] = value;
    }
    return site;
}

static rk_status sample_layer(rk_context *ctx, const sample_request *request, size_t layer_index,
                              const sample_site *sites, size_t site_count) {
    layer_reader reader = {
        ctx, &request->set->layers[layer_index], {.cache = request->set->cache, .layer_index = layer_index}};
    float *values = request->values + layer_index * request->stride;
    if (request->sampling == RK_SAMPLE_BILINEAR && !request->set->predictors.is_categorical[layer_index])
        for (const sample_site *site = sites; site < sites + site_count; site++)
            values[site->point_index] = sample_bilinear(&reader, site);
    else
        for (const sample_site *site = sites, *end = sites + site_count;
             (site = copy_pixels(&reader.cursor, site, end, request->sampling, values)) < end; site++) {
            float value = site->is_inside ? read_pixel(&reader, site->column, site->row) : NAN;
            values[site->point_index] = isnan(value) && request->sampling != RK_SAMPLE_CELL && site->is_near
                                            ? sample_nearest(&reader, site)
                                            : value;
        }
    for (const sample_site *site = sites; request->is_covered && site < sites + site_count; site++)
        request->is_covered[site->point_index] |= !isnan(values[site->point_index]);
    return rk_tile_cursor_release(&reader.cursor);
}

static int compare_tiles(const void *a, const void *b) {
    return RK_COMPARE(((const sample_site *)a)->tile, ((const sample_site *)b)->tile);
}

/* Sorts sites by tile, so that one call reads each tile once however small the cache is. */
static void sort_by_tile(const rk_layer *layer, sample_site *sites, size_t site_count) {
    bool is_sorted = true;
    rk_tile_cursor last = {};
    uint32_t tile = 0;
    for (size_t i = 0; i < site_count; i++) {
        if (sites[i].is_inside && !contains_square(&last, sites[i].column, sites[i].row, 1)) {
            tile = (uint32_t)rk_layer_get_tile_index(layer, sites[i].column, sites[i].row);
            last.window = rk_layer_get_tile_window(layer, tile);
        }
        sites[i].tile = sites[i].is_inside ? tile : 0;
        is_sorted &= i == 0 || sites[i - 1].tile <= sites[i].tile;
    }
    if (!is_sorted)
        qsort(sites, site_count, sizeof *sites, compare_tiles);
}

/* Samples the interleaved layers [first, end), one tile at a time. */
static rk_status sample_run(rk_context *ctx, const sample_request *request, size_t first, size_t end,
                            sample_site *sites, size_t site_count) {
    for (size_t group_start = 0, group_end = 0; group_start < site_count; group_start = group_end) {
        group_end = sites[group_start].tile == sites[site_count - 1].tile ? site_count : group_start;
        while (group_end < site_count && sites[group_end].tile == sites[group_start].tile)
            group_end++;
        for (size_t layer = first; layer < end; layer++)
            RK_TRY(sample_layer(ctx, request, layer, sites + group_start, group_end - group_start));
    }
    return RK_OK;
}

static bool is_all_covered(const sample_request *request, size_t count) {
    return request->is_covered && !memchr(request->is_covered, false, count);
}

static rk_status sample_layers(rk_context *ctx, const sample_request *request, const rk_point *points,
                               size_t point_count) {
    const rk_layer_set *set = request->set;
    RK_AUTO_FREE rk_pixel_position *positions = nullptr;
    RK_AUTO_FREE sample_site *sites = nullptr;
    RK_TRY(RK_NEW(positions, point_count));
    RK_TRY(RK_NEW(sites, point_count));
    size_t first_layer = request->single_layer ? (size_t)(request->single_layer - set->layers) : 0,
           end_layer = request->single_layer ? first_layer + 1 : set->layer_count;
    for (size_t grid_index = 0; grid_index < set->grid_count; grid_index++) {
        if (request->single_layer && request->single_layer->grid != set->grids[grid_index])
            continue;
        RK_TRY(rk_raster_grid_points_to_pixels(ctx, set->grids[grid_index], points, point_count, positions));
        for (size_t i = 0; i < point_count; i++)
            sites[i] = make_site(set->grids[grid_index], positions[i], i);
        const rk_layer *sorted_for = nullptr;
        for (size_t first = first_layer, end = 0; first < end_layer && !is_all_covered(request, point_count);
             first = end) {
            const rk_layer *layer = &set->layers[first];
            end = first + rk_count_interleaved_layers(layer, end_layer - first);
            if (layer->grid != set->grids[grid_index])
                continue;
            /* If all tiles fit in the cache, every site keeps tile 0 and they are sampled as one group. */
            if (!rk_tile_cache_fits_all_tiles(set->cache) &&
                !(sorted_for && rk_layer_has_same_tiling(sorted_for, layer)))
                sort_by_tile(sorted_for = layer, sites, point_count);
            RK_TRY(sample_run(ctx, request, first, end, sites, point_count));
        }
    }
    return RK_OK;
}

rk_status rk_layer_set_sample(rk_context *ctx, const rk_predictors *self, rk_sampling sampling,
                              const rk_point *points, size_t point_count, float *values, size_t stride) {
    for (size_t first = 0; first < point_count; first += MAX_BATCH_POINTS) {
        sample_request request = {.set = (const rk_layer_set *)self,
                                  .sampling = sampling,
                                  .values = values + first,
                                  .stride = stride};
        RK_TRY(sample_layers(ctx, &request, points + first, RK_MIN(point_count - first, MAX_BATCH_POINTS)));
    }
    return RK_OK;
}

rk_status rk_layer_set_sample_layer(rk_context *ctx, const rk_layer_set *set, size_t layer_index,
                                    rk_sampling sampling, const rk_point *points, size_t point_count,
                                    float *values) {
    for (size_t first = 0; first < point_count; first += MAX_BATCH_POINTS) {
        sample_request request = {.set = set,
                                  .sampling = sampling,
                                  .values = values + first,
                                  .single_layer = &set->layers[layer_index]};
        RK_TRY(sample_layers(ctx, &request, points + first, RK_MIN(point_count - first, MAX_BATCH_POINTS)));
    }
    return RK_OK;
}

rk_status rk_layer_set_test_coverage(rk_context *ctx, const rk_layer_set *set, const rk_point *points,
                                     size_t point_count, bool *is_covered) {
    RK_AUTO_FREE float *values = nullptr;
    RK_TRY(RK_NEW(values, point_count));
    for (size_t i = 0; i < point_count; i++)
        is_covered[i] = false;
    sample_request request = {
        .set = set, .sampling = RK_SAMPLE_CELL, .values = values, .is_covered = is_covered};
    return sample_layers(ctx, &request, points, point_count);
}
