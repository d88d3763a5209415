#include "base/hash_map.h"

#include "base/memory.h"

#include <string.h>

static uint64_t mix_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* The top bit is set, so that no key has the hash of an empty slot. */
static uint32_t hash_key(const unsigned char *key, size_t key_size) {
    uint64_t hash = key_size, word = 0;
    for (size_t offset = 0; offset + sizeof word < key_size; offset += sizeof word) {
        memcpy(&word, key + offset, sizeof word);
        hash = mix_word(hash, word);
    }
    if (key_size >= sizeof word)
        memcpy(&word, key + key_size - sizeof word, sizeof word);
    else
        for (size_t offset = 0; offset < key_size; offset++)
            word = word << 8 | key[offset];
    return (uint32_t)mix_word(mix_word(hash, word), 0) | 1U << 31;
}

/* Returns the key's slot, or the empty slot where it would be inserted. */
static rk_hash_map_slot *find_slot(const rk_hash_map *map, const void *key, size_t key_size, uint32_t hash) {
    for (size_t index = hash;; index++) {
        rk_hash_map_slot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->hash || (slot->hash == hash && slot->key_size == key_size &&
                            memcmp(map->keys.chars + slot->key_offset, key, key_size) == 0))
            return slot;
    }
}

const size_t *rk_hash_map_find(const rk_hash_map *map, const void *key, size_t key_size) {
    const rk_hash_map_slot *slot =
        map->count ? find_slot(map, key, key_size, hash_key(key, key_size)) : nullptr;
    return slot && slot->hash ? &slot->value : nullptr;
}

rk_status rk_hash_map_reserve(rk_context *ctx, rk_hash_map *map, size_t count) {
    /* The load factor is at most one half. */
    if (2 * count <= map->capacity)
        return RK_OK;
    rk_hash_map grown = *map;
    while (grown.capacity < 2 * count)
        grown.capacity = RK_MAX(2 * grown.capacity, 4096);
    RK_TRY(RK_NEW(grown.slots, grown.capacity));
    for (size_t index = 0; index < map->capacity; index++) {
        rk_hash_map_slot slot = map->slots[index];
        if (slot.hash)
            *find_slot(&grown, map->keys.chars + slot.key_offset, slot.key_size, slot.hash) = slot;
    }
    free(map->slots);
    *map = grown;
    return RK_OK;
}

rk_status rk_hash_map_insert(rk_context *ctx, rk_hash_map *map, const void *key, size_t key_size,
                             size_t value, size_t *stored_value) {
    RK_TRY(rk_hash_map_reserve(ctx, map, map->count + 1));
    uint32_t hash = hash_key(key, key_size);
    rk_hash_map_slot *slot = find_slot(map, key, key_size, hash);
    if (!slot->hash) {
        size_t key_offset = map->keys.length;
        RK_TRY(rk_string_buffer_append(ctx, &map->keys, key, key_size));
        *slot = (rk_hash_map_slot){
            .hash = hash, .key_size = (uint32_t)key_size, .key_offset = key_offset, .value = value};
        map->count++;
    }
    if (stored_value)
        *stored_value = slot->value;
    return RK_OK;
}

void rk_hash_map_free(rk_hash_map *map) {
    free(map->slots);
    rk_string_buffer_free(&map->keys);
    *map = (rk_hash_map){};
}
