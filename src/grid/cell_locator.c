/* Caches the cell of each lattice node. */
#include "grid/cell_locator.h"

#include "base/memory.h"
#include "grid/lattice/lattice_search.h"

#include <stdatomic.h>

constexpr int CACHE_BITS = 16;
constexpr int CELL_BITS = 30;
static_assert(RK_MAX_RESOLUTION <= 8, "cells must fit in CELL_BITS");

constexpr int BATCH_SIZE = 64;

struct rk_cell_locator {
    int resolution;
    _Atomic uint64_t cache[1 << CACHE_BITS]; /* lock-free; node key << CELL_BITS | cell */
};

rk_status rk_cell_locator_new(rk_context *ctx, int resolution, rk_cell_locator **out) {
    RK_TRY(RK_NEW(*out, 1));
    (*out)->resolution = resolution;
    return RK_OK;
}

static _Atomic uint64_t *get_cache_entry(rk_cell_locator *locator, uint64_t node_key) {
    return &locator->cache[node_key * 0x9E3779B97F4A7C15U >> (64 - CACHE_BITS)];
}

static rk_cell look_up_cell(rk_cell_locator *locator, uint64_t node_key, rk_point point) {
    uint64_t entry = atomic_load_explicit(get_cache_entry(locator, node_key), memory_order_relaxed);
    if (!node_key || entry >> CELL_BITS != node_key) {
        entry = node_key << CELL_BITS | rk_cell_from_point(point, locator->resolution);
        atomic_store_explicit(get_cache_entry(locator, node_key), entry, memory_order_relaxed);
    }
    return entry & ((1U << CELL_BITS) - 1);
}

void rk_cell_locator_find_cells(rk_cell_locator *locator, const rk_point *points, size_t count,
                                rk_cell *cells) {
    uint64_t node_keys[BATCH_SIZE];
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        size_t batch_size = RK_MIN(BATCH_SIZE, count - first);
        rk_find_node_keys(points + first, batch_size, locator->resolution, node_keys);
        for (size_t i = 0; i < batch_size; i++)
            __builtin_prefetch((const void *)get_cache_entry(locator, node_keys[i]));
        for (size_t i = 0; i < batch_size; i++)
            cells[first + i] = look_up_cell(locator, node_keys[i], points[first + i]);
    }
}
