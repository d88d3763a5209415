/* Cell identifiers, and the tiles that group them.
 *
 * An rk_cell numbers the H3 cells of one resolution densely: the base cell, then one base-7 digit per
 * resolution. Thus cell / 7 is the parent, and the descendants of a cell are consecutive. Pentagons have six
 * children, so some identifiers are not valid cells.
 *
 * A tile is the 343 descendants of a cell three resolutions coarser, and has that cell's identifier. A cell's
 * slot is its index in its tile. Ranges are generated and stored one tile at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t rk_cell;

constexpr rk_cell RK_NO_CELL = UINT32_MAX;
constexpr int RK_MAX_RESOLUTION = 8;
/* The edges of a cell are numbered counterclockwise from 0. A pentagon lacks one of the numbers. */
constexpr int RK_CELL_EDGE_COUNT = 6;

/* The difference in resolution between a tile and its cells. */
constexpr int RK_TILE_DEPTH = 3;
constexpr int RK_TILE_CELL_COUNT = 343;
constexpr int RK_TILE_WORD_COUNT = 6;

/* A subset of a tile's cells, with one bit per slot. */
typedef struct {
    uint64_t words[RK_TILE_WORD_COUNT];
} rk_tile_bitset;

typedef struct {
    size_t id;
    rk_tile_bitset bits;
} rk_tile;

static inline rk_cell rk_tile_get_cell(size_t tile_id, size_t slot) {
    return (rk_cell)(tile_id * RK_TILE_CELL_COUNT + slot);
}

static inline bool rk_tile_bitset_contains(const rk_tile_bitset *bits, size_t slot) {
    return bits->words[slot / 64] >> (slot % 64) & 1;
}

static inline void rk_tile_bitset_set(rk_tile_bitset *bits, size_t slot) {
    bits->words[slot / 64] |= (uint64_t)1 << (slot % 64);
}

static inline void rk_tile_bitset_clear(rk_tile_bitset *bits, size_t slot) {
    bits->words[slot / 64] &= ~((uint64_t)1 << (slot % 64));
}

/* Returns the first set slot at or after `slot`, or a value of at least RK_TILE_CELL_COUNT if there is none.
 */
static inline size_t rk_tile_bitset_find_next(const rk_tile_bitset *bits, size_t slot) {
    for (; slot < RK_TILE_CELL_COUNT; slot = (slot / 64 + 1) * 64) {
        uint64_t remaining_bits = bits->words[slot / 64] >> slot % 64;
        if (remaining_bits)
            return slot + (size_t)__builtin_ctzll(remaining_bits);
    }
    return slot;
}

size_t rk_tile_bitset_count_cells(rk_tile_bitset bits);
rk_tile_bitset rk_tile_bitset_intersect(rk_tile_bitset a, rk_tile_bitset b);
rk_tile_bitset rk_tile_bitset_unite(rk_tile_bitset a, rk_tile_bitset b);
