#include "ranges/occupancy/richness.h"

#include "base/memory.h"
#include "ranges/occupancy/range_cells.h"

#include <string.h>

constexpr size_t BIT_PLANE_COUNT = 32;

/* A tile's counts, bit-sliced so that one word operation increments 64 cells. */
typedef struct {
    rk_tile_bitset bit_planes[BIT_PLANE_COUNT];
} tile_counts;

/* Coarser sets are counted at their own resolution, and added to their descendants when a tile is read. */
struct rk_richness_counts {
    int resolution;
    tile_counts **tiles[RK_MAX_RESOLUTION + 1]; /* by resolution and tile; nullptr until needed */
};

static size_t get_tile_limit(int resolution) {
    return rk_get_cell_id_limit(resolution - RK_TILE_DEPTH);
}

static rk_cell count_descendants(int coarse, int fine) {
    return rk_get_cell_id_limit(fine) / rk_get_cell_id_limit(coarse);
}

rk_status rk_richness_counts_new(rk_context *ctx, int resolution, rk_richness_counts **out) {
    RK_TRY(RK_NEW(*out, 1));
    (*out)->resolution = resolution;
    return RK_OK;
}

void rk_richness_counts_free(rk_richness_counts *richness) {
    for (int level = RK_TILE_DEPTH; richness && level <= richness->resolution; level++) {
        for (size_t tile = 0, limit = get_tile_limit(level); richness->tiles[level] && tile < limit; tile++)
            free(richness->tiles[level][tile]);
        free((void *)richness->tiles[level]);
    }
    free(richness);
}

static void increment_counts(tile_counts *counts, rk_tile_bitset cells) {
    for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++) {
        uint64_t carry = cells.words[word];
        for (size_t plane = 0; carry && plane < BIT_PLANE_COUNT; plane++) {
            uint64_t previous = counts->bit_planes[plane].words[word];
            counts->bit_planes[plane].words[word] = previous ^ carry;
            carry &= previous;
        }
    }
}

static rk_status add_cell_set(rk_context *ctx, rk_richness_counts *richness, const rk_cell_set *set) {
    tile_counts ***tiles = &richness->tiles[set->resolution];
    if (!*tiles)
        RK_TRY(RK_NEW(*tiles, get_tile_limit(set->resolution)));
    for (size_t i = 0; i < set->tile_count; i++) {
        tile_counts **counts = &(*tiles)[set->tiles[i].id];
        if (!*counts)
            RK_TRY(RK_NEW(*counts, 1));
        increment_counts(*counts, set->tiles[i].bits);
    }
    return RK_OK;
}

rk_status rk_richness_counts_add_species(rk_context *ctx, rk_richness_counts *richness,
                                         const rk_cell_set *set) {
    if (set->tile_count == 0)
        return RK_OK;
    RK_AUTO(rk_cell_set) coarse = {};
    if (set->resolution > richness->resolution) {
        RK_TRY(rk_coarsen_cell_set(ctx, set, richness->resolution, &coarse));
        set = &coarse;
    }
    rk_status status = RK_OK;
#pragma omp critical(rk_richness_counts)
    status = add_cell_set(ctx, richness, set);
    return status;
}

int rk_richness_counts_get_resolution(const rk_richness_counts *richness) {
    return richness->resolution;
}

size_t rk_richness_counts_get_tile_limit(const rk_richness_counts *richness) {
    return get_tile_limit(richness->resolution);
}

static void decode_counts(const tile_counts *stored, uint32_t counts[RK_TILE_CELL_COUNT]) {
    memset(counts, 0, RK_TILE_CELL_COUNT * sizeof *counts);
    for (size_t plane = 0; plane < BIT_PLANE_COUNT; plane++) {
        const rk_tile_bitset *bits = &stored->bit_planes[plane];
        for (size_t slot = rk_tile_bitset_find_next(bits, 0); slot < RK_TILE_CELL_COUNT;
             slot = rk_tile_bitset_find_next(bits, slot + 1))
            counts[slot] |= 1U << plane;
    }
}

bool rk_richness_counts_read_tile(const rk_richness_counts *richness, size_t tile,
                                  uint32_t counts[RK_TILE_CELL_COUNT]) {
    int resolution = richness->resolution;
    uint32_t level_counts[RK_TILE_CELL_COUNT], nonzero_bits = 0;
    memset(counts, 0, sizeof level_counts);
    for (int level = RK_TILE_DEPTH; level <= resolution; level++) {
        rk_cell descendant_count = count_descendants(level, resolution);
        const tile_counts *stored =
            richness->tiles[level] ? richness->tiles[level][tile / descendant_count] : nullptr;
        if (!stored)
            continue;
        decode_counts(stored, level_counts);
        for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
            nonzero_bits |= counts[slot] +=
                level_counts[rk_tile_get_cell(tile, slot) / descendant_count % RK_TILE_CELL_COUNT];
    }
    /* Only a pentagon's tile has invalid slots, and slot 1 is then one of them. */
    if (!nonzero_bits || rk_cell_is_valid(rk_tile_get_cell(tile, 1), resolution))
        return nonzero_bits;
    nonzero_bits = 0;
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
        nonzero_bits |= counts[slot] *= rk_cell_is_valid(rk_tile_get_cell(tile, slot), resolution);
    return nonzero_bits;
}
