#include "report/html/richness_map.h"

#include "base/memory.h"
#include "report/html/payload.h"

#include <stdcountof.h>

constexpr size_t MAX_CELL_COUNT = 300000;
/* The finest resolution at which the whole globe is within MAX_CELL_COUNT. */
constexpr int GLOBAL_RESOLUTION = 4;

rk_status rk_richness_map_init(rk_context *ctx, int max_resolution, rk_richness_map *out) {
    for (int resolution = RK_MIN(max_resolution, GLOBAL_RESOLUTION); resolution <= max_resolution;
         resolution++)
        RK_TRY(rk_richness_counts_new(ctx, resolution, &out->counts[resolution]));
    return RK_OK;
}

rk_status rk_richness_map_add_range(rk_context *ctx, const rk_richness_map *map, const rk_cell_set *range) {
    for (size_t resolution = 0; resolution < countof(map->counts); resolution++)
        if (map->counts[resolution])
            RK_TRY(rk_richness_counts_add_species(ctx, map->counts[resolution], range));
    return RK_OK;
}

/* Replaces the contents of `payload` with the occupied cells and their richness, unless there are more than
 * MAX_CELL_COUNT of them; *is_within_limit says which. */
static rk_status fill_payload(rk_context *ctx, const rk_richness_counts *richness, rk_payload *payload,
                              bool *is_within_limit) {
    RK_AUTO(rk_cell_set) cells = {.resolution = rk_richness_counts_get_resolution(richness)};
    RK_AUTO_FREE uint32_t *species_counts = nullptr;
    RK_TRY(RK_NEW(species_counts, MAX_CELL_COUNT + RK_TILE_CELL_COUNT));
    size_t cell_count = 0, tile_limit = rk_richness_counts_get_tile_limit(richness);
    for (size_t id = 0; id < tile_limit && cell_count <= MAX_CELL_COUNT; id++) {
        uint32_t tile_counts[RK_TILE_CELL_COUNT];
        rk_tile tile = {.id = id};
        if (!rk_richness_counts_read_tile(richness, id, tile_counts))
            continue;
        for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
            if (tile_counts[slot]) {
                rk_tile_bitset_set(&tile.bits, slot);
                species_counts[cell_count++] = tile_counts[slot];
            }
        RK_TRY(rk_cell_set_append_tile(ctx, &cells, tile));
    }
    *is_within_limit = cell_count <= MAX_CELL_COUNT;
    if (!*is_within_limit)
        return RK_OK;
    payload->length = 0;
    RK_TRY(rk_payload_add_cell_set(ctx, payload, "cells", &cells));
    return rk_payload_add_integers(ctx, payload, "species", species_counts, cell_count);
}

rk_status rk_richness_map_write(rk_context *ctx, const rk_richness_map *map, rk_page *page) {
    RK_AUTO(rk_payload) payload = {};
    bool is_within_limit = true;
    for (size_t resolution = 0; resolution < countof(map->counts) && is_within_limit; resolution++)
        if (map->counts[resolution])
            RK_TRY(fill_payload(ctx, map->counts[resolution], &payload, &is_within_limit));
    return rk_page_add_data(ctx, page, "richness", payload.chars, payload.length);
}

void rk_richness_map_free(rk_richness_map *map) {
    for (size_t resolution = 0; resolution < countof(map->counts); resolution++)
        rk_richness_counts_free(map->counts[resolution]);
}
