#include "grid/cell_set.h"

#include "base/memory.h"

#include <string.h>

rk_tile_bitset rk_tile_get_centers(size_t tile_id, int resolution, rk_point centers[RK_TILE_CELL_COUNT]) {
    rk_tile_bitset valid_slots = {};
    /* Slot 1 is invalid only in a pentagonal tile. */
    bool is_hexagon = rk_cell_is_valid(rk_tile_get_cell(tile_id, 1), resolution);
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
        if (is_hexagon || rk_cell_is_valid(rk_tile_get_cell(tile_id, slot), resolution)) {
            centers[slot] = rk_cell_get_center(rk_tile_get_cell(tile_id, slot), resolution);
            rk_tile_bitset_set(&valid_slots, slot);
        }
    return valid_slots;
}

rk_status rk_cell_set_append_tile(rk_context *ctx, rk_cell_set *set, rk_tile tile) {
    if (rk_tile_bitset_count_cells(tile.bits) == 0)
        return RK_OK;
    RK_TRY(RK_RESERVE(set->tiles, set->tile_capacity, set->tile_count + 1));
    set->tiles[set->tile_count++] = tile;
    return RK_OK;
}

rk_status rk_cell_set_serialize(rk_context *ctx, rk_cell_set *set, rk_serializer *serializer) {
    size_t count = set->tile_count, first = serializer->is_reading ? set->tile_count : 0;
    RK_TRY(RK_SERIALIZE(serializer, set->resolution));
    RK_TRY(RK_SERIALIZE(serializer, count));
    RK_TRY(RK_RESERVE(set->tiles, set->tile_capacity, first + count));
    set->tile_count = first + count;
    return count ? rk_serialize_bytes(ctx, serializer, set->tiles + first, count * sizeof *set->tiles)
                 : RK_OK;
}

static int compare_tiles(const void *a, const void *b) {
    return RK_COMPARE(((const rk_tile *)a)->id, ((const rk_tile *)b)->id);
}

void rk_cell_set_sort(rk_cell_set *set) {
    if (set->tile_count)
        qsort(set->tiles, set->tile_count, sizeof *set->tiles, compare_tiles);
}

/* Returns the index of the first tile whose id is at least `id`. The search is branchless, because its
 * comparisons are unpredictable. */
static size_t find_lower_bound(const rk_cell_set *set, size_t id) {
    size_t index = 0;
    for (size_t count = set->tile_count; count > 0; count /= 2)
        index += (count - count / 2) * (set->tiles[index + count / 2].id < id);
    return index;
}

/* Sets *out to the tile with this `id`, which is inserted empty if the set lacks it. */
static rk_status ensure_tile(rk_context *ctx, rk_cell_set *set, size_t id, rk_tile **out) {
    size_t index = find_lower_bound(set, id);
    if (index == set->tile_count || set->tiles[index].id != id) {
        RK_TRY(RK_RESERVE(set->tiles, set->tile_capacity, set->tile_count + 1));
        memmove(set->tiles + index + 1, set->tiles + index, (set->tile_count++ - index) * sizeof *set->tiles);
        set->tiles[index] = (rk_tile){.id = id};
    }
    *out = &set->tiles[index];
    return RK_OK;
}

rk_status rk_cell_set_insert(rk_context *ctx, rk_cell_set *set, rk_cell cell) {
    rk_tile *tile = nullptr;
    RK_TRY(ensure_tile(ctx, set, cell / RK_TILE_CELL_COUNT, &tile));
    rk_tile_bitset_set(&tile->bits, cell % RK_TILE_CELL_COUNT);
    return RK_OK;
}

rk_status rk_cell_set_unite(rk_context *ctx, rk_cell_set *set, const rk_cell_set *other) {
    for (size_t i = 0; i < other->tile_count; i++) {
        rk_tile *tile = nullptr;
        RK_TRY(ensure_tile(ctx, set, other->tiles[i].id, &tile));
        tile->bits = rk_tile_bitset_unite(tile->bits, other->tiles[i].bits);
    }
    return RK_OK;
}

rk_status rk_cell_set_copy(rk_context *ctx, const rk_cell_set *set, rk_cell_set *out) {
    RK_TRY(RK_RESERVE(out->tiles, out->tile_capacity, set->tile_count));
    out->resolution = set->resolution;
    for (out->tile_count = 0; out->tile_count < set->tile_count; out->tile_count++)
        out->tiles[out->tile_count] = set->tiles[out->tile_count];
    return RK_OK;
}

void rk_cell_set_intersect(rk_cell_set *set, const rk_cell_set *other) {
    size_t count = 0;
    for (size_t i = 0; i < set->tile_count; i++) {
        const rk_tile *match = rk_cell_set_find_tile(other, set->tiles[i].id);
        if (!match)
            continue;
        set->tiles[count] = (rk_tile){match->id, rk_tile_bitset_intersect(set->tiles[i].bits, match->bits)};
        count += rk_tile_bitset_count_cells(set->tiles[count].bits) > 0;
    }
    set->tile_count = count;
}

void rk_cell_set_free(rk_cell_set *set) {
    free(set->tiles);
    *set = (rk_cell_set){.resolution = set->resolution};
}

rk_tile *rk_cell_set_find_tile(const rk_cell_set *set, size_t id) {
    size_t index = find_lower_bound(set, id);
    return index < set->tile_count && set->tiles[index].id == id ? &set->tiles[index] : nullptr;
}

bool rk_cell_set_contains(const rk_cell_set *set, rk_cell cell) {
    const rk_tile *tile = rk_cell_set_find_tile(set, cell / RK_TILE_CELL_COUNT);
    return tile && rk_tile_bitset_contains(&tile->bits, cell % RK_TILE_CELL_COUNT);
}

size_t rk_cell_set_count_cells(const rk_cell_set *set) {
    size_t count = 0;
    for (size_t i = 0; i < set->tile_count; i++)
        count += rk_tile_bitset_count_cells(set->tiles[i].bits);
    return count;
}

size_t rk_cell_set_count_intersection(const rk_cell_set *a, const rk_cell_set *b) {
    size_t count = 0;
    for (size_t i = 0; i < a->tile_count; i++) {
        const rk_tile *other = rk_cell_set_find_tile(b, a->tiles[i].id);
        if (other)
            count += rk_tile_bitset_count_cells(rk_tile_bitset_intersect(a->tiles[i].bits, other->bits));
    }
    return count;
}
