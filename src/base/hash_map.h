/* A hash map from byte strings to size_t values, with open addressing. It has no removal. */
#pragma once

#include "base/strings.h"

#include <stdint.h>

typedef struct {
    uint32_t hash; /* 0 in an empty slot */
    uint32_t key_size;
    size_t key_offset; /* in rk_hash_map.keys */
    size_t value;
} rk_hash_map_slot;

/* Zero-initialize it. Concurrent lookups are safe while nothing is inserted. */
typedef struct {
    rk_hash_map_slot *slots;
    size_t count, capacity;
    rk_string_buffer keys; /* copies of the keys, concatenated in insertion order */
} rk_hash_map;

/* Returns the address of the key's value, valid until the next insertion, or nullptr if the key is absent. */
const size_t *rk_hash_map_find(const rk_hash_map *map, const void *key, size_t key_size);

/* Inserts a copy of the key with `value`, unless the key is present. If `stored_value` is not nullptr, it
 * receives the value that the key now has. `key_size` is in bytes, below 2^32. */
rk_status rk_hash_map_insert(rk_context *ctx, rk_hash_map *map, const void *key, size_t key_size,
                             size_t value, size_t *stored_value);

/* Allocates slots for `count` entries, so that inserting that many causes no rehash. */
rk_status rk_hash_map_reserve(rk_context *ctx, rk_hash_map *map, size_t count);

/* Releases the entries, and leaves the map empty. */
void rk_hash_map_free(rk_hash_map *map);
