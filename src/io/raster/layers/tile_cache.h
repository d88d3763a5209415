/* A cache of layers' tiles. Tiles are loaded on first use, and evicted first-in first-out to stay within a
 * byte budget. */
#pragma once

#include "io/raster/layers/layer.h"

typedef struct rk_tile_cache rk_tile_cache;

/* Borrows `layers`. The caller frees *out. */
rk_status rk_tile_cache_new(rk_context *ctx, const rk_layer *layers, size_t layer_count, size_t byte_budget,
                            rk_tile_cache **out);
/* Accepts nullptr. */
void rk_tile_cache_free(rk_tile_cache *cache);
RK_DEFINE_CLEANUP(rk_tile_cache, rk_tile_cache_free);

/* Whether all tiles fit in the budget. If not, the order of access affects speed. */
bool rk_tile_cache_fits_all_tiles(const rk_tile_cache *cache);

/* Lowers the budget to `byte_budget`, unless all tiles fit. No other thread may be using the cache. */
void rk_tile_cache_shrink(rk_tile_cache *cache, size_t byte_budget);

/* One thread's reference to one tile of a layer. Initialize `cache` and `layer_index`, and zero the rest. */
typedef struct {
    rk_tile_cache *cache;
    size_t layer_index;
    rk_window window;
    const float *pixels; /* row-major; nullptr if the whole window is NoData */
    struct rk_tile *pinned_tile;
    rk_status status; /* of the first failed read; that tile appears to be NoData */
} rk_tile_cursor;

/* Moves to the tile that contains a pixel, which must be on the grid. Lock-free if the tile is loaded. */
void rk_tile_cursor_seek(rk_context *ctx, rk_tile_cursor *cursor, int column, int row);
/* Unpins the current tile, and returns the cursor's status. */
rk_status rk_tile_cursor_release(rk_tile_cursor *cursor);
