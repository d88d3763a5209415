#include "report/html/generalization.h"

#include "base/memory.h"

/* The number of cells that a browser can outline while the threshold slider moves. */
constexpr size_t MAX_CELL_COUNT = 150000;
constexpr size_t CHILDREN_PER_PARENT = 7;
constexpr size_t PARENTS_PER_TILE = RK_TILE_CELL_COUNT / CHILDREN_PER_PARENT;
/* Keeping the parents of this many children approximately preserves a set's area. */
constexpr size_t AREA_PRESERVING_CHILD_COUNT = 3;

/* `parent` numbers the parent cells within the tile. */
static size_t count_children(const rk_tile *tile, size_t parent) {
    size_t word = parent * CHILDREN_PER_PARENT / 64, shift = parent * CHILDREN_PER_PARENT % 64;
    uint64_t bits = tile->bits.words[word] >> shift;
    if (shift + CHILDREN_PER_PARENT > 64)
        bits |= tile->bits.words[word + 1] << (64 - shift);
    return (size_t)__builtin_popcountll(bits & ((1U << CHILDREN_PER_PARENT) - 1));
}

/* Fills the empty set `coarse` with the parents of at least `min_child_count` cells of `fine`. A tile without
 * such a parent keeps those with the most children, so that a small island stays on the map. */
static rk_status coarsen_set(rk_context *ctx, const rk_cell_set *fine, size_t min_child_count,
                             rk_cell_set *coarse) {
    coarse->resolution = fine->resolution - 1;
    for (size_t t = 0; t < fine->tile_count; t++) {
        size_t child_counts[PARENTS_PER_TILE], max_child_count = 1;
        for (size_t parent = 0; parent < PARENTS_PER_TILE; parent++) {
            child_counts[parent] = count_children(&fine->tiles[t], parent);
            max_child_count = RK_MAX(max_child_count, child_counts[parent]);
        }
        for (size_t parent = 0; parent < PARENTS_PER_TILE; parent++)
            if (child_counts[parent] >= RK_MIN(min_child_count, max_child_count))
                RK_TRY(rk_cell_set_insert(ctx, coarse,
                                          (rk_cell)(fine->tiles[t].id * PARENTS_PER_TILE + parent)));
    }
    return RK_OK;
}

static bool is_within_budget(const rk_cell_set *sets, size_t set_count, size_t byte_budget) {
    size_t byte_count = 0, max_cell_count = 0;
    for (size_t i = 0; i < set_count; i++) {
        byte_count += rk_payload_estimate_cell_set_size(&sets[i]);
        max_cell_count = RK_MAX(max_cell_count, rk_cell_set_count_cells(&sets[i]));
    }
    return byte_count <= byte_budget && max_cell_count <= MAX_CELL_COUNT;
}

typedef struct {
    rk_cell_set items[RK_MAX_NESTED_AREAS];
} nested_sets;

static void nested_sets_free(nested_sets *sets) {
    for (size_t i = 0; i < RK_MAX_NESTED_AREAS; i++)
        rk_cell_set_free(&sets->items[i]);
}

static rk_status add_generalized_sets(rk_context *ctx, rk_payload *payload, const char *const *names,
                                      const rk_cell_set *sets, size_t set_count, size_t min_child_count,
                                      size_t byte_budget) {
    RK_AUTO(nested_sets) generalized = {};
    for (; sets->resolution > 0 && !is_within_budget(sets, set_count, byte_budget);
         sets = generalized.items) {
        RK_AUTO(nested_sets) coarser = {};
        for (size_t i = 0; i < set_count; i++)
            RK_TRY(coarsen_set(ctx, &sets[i], min_child_count, &coarser.items[i]));
        nested_sets_free(&generalized);
        generalized = RK_MOVE(coarser);
    }
    for (size_t i = 0; i < set_count; i++)
        RK_TRY(rk_payload_add_cell_set(ctx, payload, names[i], &sets[i]));
    return RK_OK;
}

rk_status rk_payload_add_areas(rk_context *ctx, rk_payload *payload, const char *const *names,
                               const rk_cell_set *sets, size_t set_count, size_t byte_budget) {
    return add_generalized_sets(ctx, payload, names, sets, set_count, AREA_PRESERVING_CHILD_COUNT,
                                byte_budget);
}

rk_status rk_payload_add_point_cells(rk_context *ctx, rk_payload *payload, const char *name,
                                     const rk_cell_set *set, size_t byte_budget) {
    return add_generalized_sets(ctx, payload, &name, set, 1, 1, byte_budget);
}

rk_status rk_payload_add_footprint(rk_context *ctx, rk_payload *payload, rk_footprint footprint,
                                   int max_resolution, size_t byte_budget) {
    if (footprint.cell_count == 0)
        return RK_OK;
    RK_AUTO(rk_cell_set) set = {.resolution = RK_MIN(max_resolution, footprint.resolution)};
    rk_cell descendant_count =
        rk_get_cell_id_limit(footprint.resolution) / rk_get_cell_id_limit(set.resolution);
    for (size_t i = 0; i < footprint.cell_count; i++)
        RK_TRY(rk_cell_set_insert(ctx, &set, footprint.cells[i] / descendant_count));
    return rk_payload_add_point_cells(ctx, payload, "records", &set, byte_budget);
}
