#include "ranges/patches.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "grid/neighbors.h"

#include <stdcountof.h>

/* The widest gap between a patch without records, such as an island, and a recorded one. */
constexpr double MAX_GAP_KM = 100;

typedef struct {
    const rk_mask *mask;
    rk_footprint footprint;
    bool is_marine;
    rk_cell_set unvisited;   /* the cells that have not been extracted; it may have empty tiles */
    rk_cell_set recorded;    /* the cells that are known to be connected to a record */
    rk_cell_set *unrecorded; /* the other patches */
    size_t unrecorded_count, unrecorded_capacity;
    rk_cell_set searched; /* scratch for is_near_records */
    rk_cell_list queue;
} patch_filter;

static void patch_filter_free(patch_filter *filter) {
    rk_cell_set_free(&filter->unvisited);
    rk_cell_set_free(&filter->recorded);
    for (size_t i = 0; i < filter->unrecorded_count; i++)
        rk_cell_set_free(&filter->unrecorded[i]);
    free(filter->unrecorded);
    rk_cell_set_free(&filter->searched);
    rk_cell_list_free(&filter->queue);
}

/* Removes from `tile`, and returns, cells that are connected to `slot` within it: all of them, unless the
 * tile is pentagonal. */
static rk_tile extract_tile_piece(rk_tile *tile, size_t slot, int resolution) {
    if (rk_tile_bitset_count_cells(tile->bits) == RK_TILE_CELL_COUNT)
        return (rk_tile){tile->id, RK_MOVE(tile->bits)};
    rk_tile piece = *tile;
    uint16_t stack[RK_TILE_CELL_COUNT];
    stack[0] = (uint16_t)slot;
    rk_tile_bitset_clear(&tile->bits, slot);
    const rk_neighbor_slots *neighbor_slots = rk_get_neighbor_slot_table(resolution);
    for (size_t depth = !rk_tile_is_pentagonal(tile->id, resolution); depth > 0;) {
        const uint16_t *neighbors = neighbor_slots[stack[--depth]];
        for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++)
            if (rk_tile_bitset_contains(&tile->bits, neighbors[edge])) {
                rk_tile_bitset_clear(&tile->bits, neighbors[edge]);
                stack[depth++] = neighbors[edge];
            }
    }
    for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++)
        piece.bits.words[word] ^= tile->bits.words[word];
    return piece;
}

/* If `cell` is in filter->unvisited, moves it and cells connected to it in its tile to `out`, and sets *piece
 * to them. */
static rk_status extract_piece(rk_context *ctx, patch_filter *filter, rk_cell cell, rk_cell_set *out,
                               rk_tile *piece) {
    rk_tile *tile = rk_cell_set_find_tile(&filter->unvisited, cell / RK_TILE_CELL_COUNT);
    if (!tile || !rk_tile_bitset_contains(&tile->bits, cell % RK_TILE_CELL_COUNT))
        return RK_OK;
    *piece = extract_tile_piece(tile, cell % RK_TILE_CELL_COUNT, out->resolution);
    return rk_cell_set_unite(ctx, out, &(rk_cell_set){.tiles = piece, .tile_count = 1});
}

static rk_status append_cells(rk_context *ctx, const rk_tile *tile, rk_cell_list *list) {
    for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++)
        for (uint64_t bits = tile->bits.words[word]; bits; bits &= bits - 1)
            RK_TRY(rk_cell_list_add(ctx, list,
                                    rk_tile_get_cell(tile->id, 64 * word + (size_t)__builtin_ctzll(bits))));
    return RK_OK;
}

static bool is_in_tile(const rk_tile *tile, rk_cell cell) {
    return cell / RK_TILE_CELL_COUNT == tile->id &&
           rk_tile_bitset_contains(&tile->bits, cell % RK_TILE_CELL_COUNT);
}

/* Extracts the cells that are connected to the unvisited `seed`, until they reach filter->recorded and join
 * it. If they never do, they are an unrecorded patch. */
static rk_status classify_patch(rk_context *ctx, patch_filter *filter, rk_cell seed) {
    RK_AUTO(rk_cell_set) patch = {.resolution = filter->recorded.resolution};
    rk_tile piece = {};
    filter->queue.count = 0;
    RK_TRY(extract_piece(ctx, filter, seed, &patch, &piece));
    RK_TRY(append_cells(ctx, &piece, &filter->queue));
    for (size_t head = 0; head < filter->queue.count; head++) {
        rk_cell cell = filter->queue.cells[head], neighbors[RK_CELL_EDGE_COUNT];
        rk_cell_get_neighbors(cell, patch.resolution, neighbors);
        rk_tile own_tile = *rk_cell_set_find_tile(&patch, cell / RK_TILE_CELL_COUNT);
        for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++) {
            if (neighbors[edge] == RK_NO_CELL || is_in_tile(&own_tile, neighbors[edge]))
                continue;
            if (rk_cell_set_contains(&filter->recorded, neighbors[edge]))
                return rk_cell_set_unite(ctx, &filter->recorded, &patch);
            piece = (rk_tile){};
            RK_TRY(extract_piece(ctx, filter, neighbors[edge], &patch, &piece));
            RK_TRY(append_cells(ctx, &piece, &filter->queue));
        }
    }
    RK_TRY(RK_RESERVE(filter->unrecorded, filter->unrecorded_capacity, filter->unrecorded_count + 1));
    filter->unrecorded[filter->unrecorded_count++] = RK_MOVE(patch);
    return RK_OK;
}

/* Queues the neighbors of `cell` that a search may pass, and sets *is_near if one is in a recorded cell or
 * patch. */
static rk_status search_neighbors(rk_context *ctx, patch_filter *filter, rk_cell cell, bool *is_near) {
    rk_footprint footprint = filter->footprint;
    int resolution = filter->searched.resolution;
    rk_cell neighbors[RK_CELL_EDGE_COUNT];
    rk_cell_get_neighbors(cell, resolution, neighbors);
    rk_tile own_tile = *rk_cell_set_find_tile(&filter->searched, cell / RK_TILE_CELL_COUNT);
    for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++) {
        rk_cell neighbor = neighbors[edge];
        if (neighbor == RK_NO_CELL || is_in_tile(&own_tile, neighbor) ||
            rk_cell_set_contains(&filter->searched, neighbor))
            continue;
        *is_near |= rk_cell_set_contains(&filter->recorded, neighbor) ||
                    rk_cells_overlap(footprint.cells, footprint.cell_count, footprint.resolution, neighbor,
                                     resolution);
        RK_TRY(rk_cell_set_insert(ctx, &filter->searched, neighbor));
        if (!filter->is_marine ||
            rk_mask_evaluate_point(filter->mask, rk_cell_get_center(neighbor, resolution), resolution) &
                RK_REALM_SEA)
            RK_TRY(rk_cell_list_add(ctx, &filter->queue, neighbor));
    }
    return RK_OK;
}

/* A breadth-first search from `patch`, one ring of cells at a time. */
static rk_status is_near_records(rk_context *ctx, patch_filter *filter, const rk_cell_set *patch,
                                 bool *is_near) {
    size_t step_count = 1 + (size_t)(MAX_GAP_KM / (sqrt(3) * rk_get_mean_cell_edge_km(patch->resolution)));
    filter->queue.count = 0;
    RK_TRY(rk_cell_set_copy(ctx, patch, &filter->searched));
    for (size_t t = 0; t < patch->tile_count; t++)
        RK_TRY(append_cells(ctx, &patch->tiles[t], &filter->queue));
    for (size_t step = 0, head = 0; step < step_count; step++)
        for (size_t end = filter->queue.count; head < end && !*is_near; head++)
            RK_TRY(search_neighbors(ctx, filter, filter->queue.cells[head], is_near));
    return RK_OK;
}

static rk_status extract_recorded_pieces(rk_context *ctx, patch_filter *filter) {
    rk_footprint footprint = filter->footprint;
    int resolution = filter->recorded.resolution;
    for (size_t i = 0; i < footprint.cell_count; i++) {
        rk_cell first = footprint.cells[i], count = 1;
        for (int level = footprint.resolution; level > resolution; level--)
            first /= 7;
        for (int level = footprint.resolution; level < resolution; level++)
            first *= 7, count *= 7;
        for (rk_cell cell = first; cell < first + count; cell++)
            RK_TRY(extract_piece(ctx, filter, cell, &filter->recorded, &(rk_tile){}));
    }
    return RK_OK;
}

/* Replaces `set` with its patches that are recorded or near records. */
static rk_status filter_patches(rk_context *ctx, patch_filter *filter, rk_cell_set *set) {
    filter->unvisited = RK_MOVE(*set);
    filter->recorded.resolution = set->resolution = filter->unvisited.resolution;
    RK_TRY(extract_recorded_pieces(ctx, filter));
    for (size_t t = 0; t < filter->unvisited.tile_count; t++) {
        const rk_tile *tile = &filter->unvisited.tiles[t];
        for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++)
            while (tile->bits.words[word]) {
                size_t slot = 64 * word + (size_t)__builtin_ctzll(tile->bits.words[word]);
                RK_TRY(classify_patch(ctx, filter, rk_tile_get_cell(tile->id, slot)));
            }
    }
    RK_TRY(rk_cell_set_copy(ctx, &filter->recorded, set));
    for (size_t i = 0; i < filter->unrecorded_count; i++) {
        bool is_near = false;
        RK_TRY(is_near_records(ctx, filter, &filter->unrecorded[i], &is_near));
        if (is_near)
            RK_TRY(rk_cell_set_unite(ctx, set, &filter->unrecorded[i]));
    }
    return RK_OK;
}

rk_status rk_range_remove_remote_patches(rk_context *ctx, const rk_mask *mask, rk_footprint footprint,
                                         rk_range *range) {
    if (footprint.cell_count == 0)
        return RK_OK;
    /* What is near a recorded patch of the range is near one of the possible range, so these two stay nested.
     */
    static const size_t FILTERED_SETS[] = {RK_LEVEL_RANGE, RK_LEVEL_POSSIBLE};
    for (size_t i = 0; i < countof(FILTERED_SETS); i++) {
        RK_AUTO(patch_filter) filter = {.mask = mask,
                                        .footprint = footprint,
                                        .is_marine = rk_mask_get_realm(mask, footprint) == RK_REALM_SEA};
        RK_TRY(filter_patches(ctx, &filter, &range->sets[FILTERED_SETS[i]]));
    }
    rk_cell_set_intersect(&range->sets[RK_LEVEL_CORE], &range->sets[RK_LEVEL_RANGE]);
    rk_cell_set_intersect(&range->sets[RK_RANGE_SET_HABITAT], &range->sets[RK_LEVEL_RANGE]);
    return RK_OK;
}

typedef struct {
    const rk_model *model;
    const rk_mask *mask;
    const rk_threshold_row *rows;
    rk_range *ranges;
} filter_job;

static rk_status filter_range(rk_context *ctx, void *data, size_t index, size_t) {
    const filter_job *job = data;
    return rk_range_remove_remote_patches(
        ctx, job->mask, rk_footprints_get(&job->model->footprints, job->rows[index].species),
        &job->ranges[index]);
}

rk_status rk_remove_remote_patches(rk_context *ctx, const rk_model *model, const rk_mask *mask,
                                   const rk_threshold_row *rows, size_t count, rk_range *ranges) {
    if (!rk_model_kind_is_calibrated(model->kind))
        return RK_OK;
    return rk_parallel_for(ctx, nullptr, count, filter_range, &(filter_job){model, mask, rows, ranges});
}
