#include "grid/tile.h"

/* Sums the bits of all words in parallel. On baseline x86-64, __builtin_popcountll is a library call. */
size_t rk_tile_bitset_count_cells(rk_tile_bitset bits) {
    uint64_t byte_counts = 0;
    for (size_t i = 0; i < RK_TILE_WORD_COUNT; i++) {
        uint64_t pairs = bits.words[i] - (bits.words[i] >> 1 & 0x5555555555555555U),
                 nibbles = (pairs & 0x3333333333333333U) + (pairs >> 2 & 0x3333333333333333U);
        byte_counts += (nibbles + (nibbles >> 4)) & 0x0F0F0F0F0F0F0F0FU;
    }
    return ((byte_counts + (byte_counts >> 8)) & 0x00FF00FF00FF00FFU) * 0x0001000100010001U >> 48;
}

rk_tile_bitset rk_tile_bitset_intersect(rk_tile_bitset a, rk_tile_bitset b) {
    for (size_t i = 0; i < RK_TILE_WORD_COUNT; i++)
        a.words[i] &= b.words[i];
    return a;
}

rk_tile_bitset rk_tile_bitset_unite(rk_tile_bitset a, rk_tile_bitset b) {
    for (size_t i = 0; i < RK_TILE_WORD_COUNT; i++)
        a.words[i] |= b.words[i];
    return a;
}
