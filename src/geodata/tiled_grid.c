#include "geodata/tiled_grid.h"

#include "base/memory.h"

#define ZLIB_CONST
#include <zlib.h>

constexpr size_t TILE_COLUMN_COUNT = 360 / RK_GRID_TILE_DEGREES;
constexpr size_t MAX_TILE_SIZE = 48 << 10;

/* zlib allocates from this, so that sampling cannot run out of memory. It needs under 40 KiB to inflate. */
typedef struct {
    alignas(16) unsigned char bytes[48 << 10];
    size_t used_size;
} inflate_arena;

static void *allocate_from_arena(void *opaque, unsigned count, unsigned item_size) {
    inflate_arena *arena = opaque;
    void *memory = arena->bytes + arena->used_size;
    arena->used_size += rk_divide_up((size_t)count * item_size, 16) * 16;
    return arena->used_size <= sizeof arena->bytes ? memory : nullptr;
}

static void free_nothing(void *, void *) {
}

/* Decompresses a tile of `side` x `side` nodes into values[row][column][channel]. */
static void decompress_tile(const rk_tiled_grid *grid, size_t tile, size_t side, int8_t *values) {
    uint32_t offsets[2];
    unsigned char deltas[MAX_TILE_SIZE];
    inflate_arena arena = {};
    memcpy(offsets, grid->file + tile * sizeof *offsets, sizeof offsets);
    z_stream stream = {.next_in = grid->file + offsets[0],
                       .avail_in = offsets[1] - offsets[0],
                       .next_out = deltas,
                       .avail_out = sizeof deltas,
                       .zalloc = allocate_from_arena,
                       .zfree = free_nothing,
                       .opaque = &arena};
    /* The data is part of the program, so a failure means a broken build. */
    if (inflateInit(&stream) != Z_OK || inflate(&stream, Z_FINISH) != Z_STREAM_END ||
        stream.total_out != side * side * grid->channel_count)
        abort();
    const unsigned char *delta = deltas;
    for (size_t channel = 0; channel < grid->channel_count; channel++)
        for (size_t row = 0; row < side; row++) {
            unsigned char value = 0;
            for (size_t node = row * side; node < (row + 1) * side; node++)
                values[node * grid->channel_count + channel] = (int8_t)(value += *delta++);
        }
}

rk_grid_corners rk_tiled_grid_find_corners(const rk_tiled_grid *grid, rk_point point) {
    /* The comparisons also map NaN onto the globe. */
    double x = RK_CLAMP(point.longitude + 180, 0, 359.999999),
           y = RK_CLAMP(90 - point.latitude, 0, 179.999999);
    int tile_column = (int)x / (int)RK_GRID_TILE_DEGREES, tile_row = (int)y / (int)RK_GRID_TILE_DEGREES;
    size_t tile = (size_t)tile_row * TILE_COLUMN_COUNT + (size_t)tile_column;
    size_t side = RK_GRID_TILE_DEGREES * grid->nodes_per_degree + 1, stride = grid->channel_count;
    int8_t *values = grid->values + tile * side * side * stride;
    if (!grid->is_loaded[tile]) {
#pragma omp critical(rk_tiled_grid)
        if (!grid->is_loaded[tile]) {
            decompress_tile(grid, tile, side, values);
            grid->is_loaded[tile] = true;
        }
    }
    x = (x - tile_column * (int)RK_GRID_TILE_DEGREES) * (int)grid->nodes_per_degree;
    y = (y - tile_row * (int)RK_GRID_TILE_DEGREES) * (int)grid->nodes_per_degree;
    float east = (float)(x - (int)x), south = (float)(y - (int)y);
    const int8_t *first = values + ((size_t)(int)y * side + (size_t)(int)x) * stride;
    return (rk_grid_corners){
        {first, first + stride, first + side * stride, first + (side + 1) * stride},
        {(1 - east) * (1 - south), east * (1 - south), (1 - east) * south, east * south}};
}
