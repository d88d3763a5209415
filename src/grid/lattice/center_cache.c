#include "grid/lattice/center_cache.h"

#include "grid/h3_index.h"

#include <stdatomic.h>

constexpr int CACHE_BITS = 18;
/* This many consecutive cells have consecutive entries, for locality. */
constexpr int GROUP_SIZE = 49;

/* `checksum` combines the key with both coordinates, so it rejects an entry of another cell, and one that is
 * torn by concurrent writes. */
typedef struct {
    _Atomic uint64_t coordinate_bits[2], checksum;
} cache_entry;

static cache_entry cache[(1 << CACHE_BITS) + GROUP_SIZE];

static uint64_t hash_key(rk_cell id, int resolution) {
    return ((uint64_t)(resolution + 1) << 32 | id) * 0x9E3779B97F4A7C15U;
}

rk_point rk_get_cached_h3_center(rk_cell cell, int resolution) {
    cache_entry *entry =
        &cache[(hash_key(cell / GROUP_SIZE, resolution) >> (64 - CACHE_BITS)) + cell % GROUP_SIZE];
    union {
        rk_point point;
        uint64_t bits[2];
    } center;
    for (size_t i = 0; i < 2; i++)
        center.bits[i] = atomic_load_explicit(&entry->coordinate_bits[i], memory_order_relaxed);
    uint64_t key = hash_key(cell, resolution);
    if (atomic_load_explicit(&entry->checksum, memory_order_relaxed) ==
        (key ^ center.bits[0] ^ center.bits[1]))
        return center.point;
    center.point = get_h3_center(cell, resolution);
    for (size_t i = 0; i < 2; i++)
        atomic_store_explicit(&entry->coordinate_bits[i], center.bits[i], memory_order_relaxed);
    atomic_store_explicit(&entry->checksum, key ^ center.bits[0] ^ center.bits[1], memory_order_relaxed);
    return center.point;
}
