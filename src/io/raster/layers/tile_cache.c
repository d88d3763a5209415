#include "io/raster/layers/tile_cache.h"

#include "base/memory.h"

#include <math.h>

/* A reader increments `pin_count` and then loads `pixels`; eviction clears `pixels` and then loads
 * `pin_count`. So at least one of them observes the other. */
typedef struct rk_tile {
    _Atomic(float *) pixels;
    atomic_int pin_count;
    uint32_t pixel_count;
    struct rk_tile *newer;
} cached_tile;

/* Its address replaces the pixels of every tile that is all NoData, such as open ocean. */
static float empty_tile_sentinel;

struct rk_tile_cache {
    const rk_layer *layers;
    size_t layer_count;
    cached_tile **tiles; /* [layer][tile] */
    bool fits_all_tiles;
    pthread_mutex_t mutex; /* guards the members below, and stores to a tile's `pixels` */
    cached_tile *oldest, *newest;
    size_t loaded_count, loaded_bytes, byte_budget;
};

rk_status rk_tile_cache_new(rk_context *ctx, const rk_layer *layers, size_t layer_count, size_t byte_budget,
                            rk_tile_cache **out) {
    RK_AUTO_PTR(rk_tile_cache) cache = nullptr;
    double total_bytes = 0;
    RK_TRY(RK_NEW(cache, 1));
    *cache = (rk_tile_cache){.layers = layers, .byte_budget = byte_budget};
    pthread_mutex_init(&cache->mutex, nullptr);
    RK_TRY(RK_NEW(cache->tiles, layer_count));
    for (; cache->layer_count < layer_count; cache->layer_count++) {
        const rk_layer *layer = &layers[cache->layer_count];
        RK_TRY(RK_NEW(cache->tiles[cache->layer_count], layer->tile_count));
        total_bytes += (double)layer->grid->width * layer->grid->height * sizeof(float);
    }
    cache->fits_all_tiles = total_bytes <= (double)byte_budget;
    *out = RK_MOVE(cache);
    return RK_OK;
}

void rk_tile_cache_free(rk_tile_cache *cache) {
    if (!cache)
        return;
    for (cached_tile *loaded = cache->oldest; loaded; loaded = loaded->newer)
        free(loaded->pixels);
    for (size_t i = 0; i < cache->layer_count; i++)
        free(cache->tiles[i]);
    pthread_mutex_destroy(&cache->mutex);
    free(cache->tiles);
    free(cache);
}

bool rk_tile_cache_fits_all_tiles(const rk_tile_cache *cache) {
    return cache->fits_all_tiles;
}

static void enqueue_tile(rk_tile_cache *cache, cached_tile *added, float *pixels) {
    added->pixels = pixels;
    added->newer = nullptr;
    *(cache->oldest ? &cache->newest->newer : &cache->oldest) = added;
    cache->newest = added;
    cache->loaded_count++;
    cache->loaded_bytes += added->pixel_count * sizeof *pixels;
}

/* Frees the oldest tiles until the cache is within its budget. A pinned tile is requeued. */
static void evict_tiles(rk_tile_cache *cache) {
    for (size_t attempts_left = cache->loaded_count;
         attempts_left && cache->oldest && cache->loaded_bytes > cache->byte_budget; attempts_left--) {
        cached_tile *victim = cache->oldest;
        cache->oldest = victim->newer;
        cache->loaded_count--;
        cache->loaded_bytes -= victim->pixel_count * sizeof(float);
        float *pixels = atomic_exchange(&victim->pixels, nullptr);
        if (victim->pin_count)
            enqueue_tile(cache, victim, pixels);
        else
            free(pixels);
    }
}

void rk_tile_cache_shrink(rk_tile_cache *cache, size_t byte_budget) {
    if (cache->fits_all_tiles)
        return;
    cache->byte_budget = RK_MIN(cache->byte_budget, byte_budget);
    evict_tiles(cache);
}

static bool has_valid_pixel(const float *pixels, size_t pixel_count) {
    for (size_t i = 0; i < pixel_count; i++)
        if (!isnan(pixels[i]))
            return true;
    return false;
}

/* Reads and caches one tile. Several threads may read it concurrently; the first copy is kept. */
static rk_status load_tile(rk_context *ctx, rk_tile_cache *cache, size_t layer, size_t tile_index,
                           float **out) {
    cached_tile *entry = &cache->tiles[layer][tile_index];
    rk_window window = rk_layer_get_tile_window(&cache->layers[layer], tile_index);
    size_t pixel_count = rk_window_count_pixels(window);
    RK_AUTO_FREE float *pixels = nullptr;
    RK_TRY(RK_NEW(pixels, pixel_count));
    RK_TRY(rk_layer_read_window(ctx, &cache->layers[layer], window, pixels));
    bool is_empty = !has_valid_pixel(pixels, pixel_count);
    pthread_mutex_lock(&cache->mutex);
    if (is_empty) {
        entry->pixels = &empty_tile_sentinel;
    } else if (!entry->pixels) {
        entry->pixel_count = (uint32_t)pixel_count;
        enqueue_tile(cache, entry, pixels);
        pixels = nullptr;
        evict_tiles(cache);
    }
    *out = entry->pixels;
    pthread_mutex_unlock(&cache->mutex);
    return RK_OK;
}

/* Also caches the same tile of the layers that were decoded with it, because all layers are sampled at the
 * same points. */
static rk_status load_with_siblings(rk_context *ctx, rk_tile_cache *cache, size_t layer, size_t tile_index,
                                    float **out) {
    RK_TRY(load_tile(ctx, cache, layer, tile_index, out));
    for (size_t other = layer + 1; other < cache->layer_count; other++) {
        float *pixels = nullptr;
        if (rk_layer_is_interleaved_with(&cache->layers[layer], &cache->layers[other]) &&
            !cache->tiles[other][tile_index].pixels)
            RK_TRY(load_tile(ctx, cache, other, tile_index, &pixels));
    }
    return RK_OK;
}

static void unpin_tile(rk_tile_cursor *cursor) {
    if (cursor->pinned_tile)
        cursor->pinned_tile->pin_count--;
    cursor->pinned_tile = nullptr;
}

void rk_tile_cursor_seek(rk_context *ctx, rk_tile_cursor *cursor, int column, int row) {
    const rk_layer *layer = &cursor->cache->layers[cursor->layer_index];
    size_t tile_index = rk_layer_get_tile_index(layer, column, row);
    cached_tile *entry = &cursor->cache->tiles[cursor->layer_index][tile_index];
    if (!cursor->cache->fits_all_tiles) {
        unpin_tile(cursor);
        cursor->pinned_tile = entry;
        entry->pin_count++;
    }
    cursor->window = rk_layer_get_tile_window(layer, tile_index);
    float *pixels = entry->pixels;
    if (!pixels && cursor->status == RK_OK)
        cursor->status = load_with_siblings(ctx, cursor->cache, cursor->layer_index, tile_index, &pixels);
    cursor->pixels = pixels == &empty_tile_sentinel ? nullptr : pixels;
}

rk_status rk_tile_cursor_release(rk_tile_cursor *cursor) {
    unpin_tile(cursor);
    return cursor->status;
}
