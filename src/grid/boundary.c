#include "grid/boundary.h"

#include "base/memory.h"
#include "grid/neighbors.h"

typedef struct {
    const rk_cell_set *set;
    uint8_t *visited_edges; /* [tile index][slot], with one bit per edge */
    rk_boundary_edge *ring;
    size_t edge_count, edge_capacity;
    rk_ring_visitor *visit;
    void *user;
} boundary_tracer;

static void boundary_tracer_free(boundary_tracer *tracer) {
    free(tracer->visited_edges);
    free(tracer->ring);
}

/* Returns the tile of `cell`, or nullptr if `set` does not contain `cell`. The tile `hint` is tested
 * first. */
static const rk_tile *find_member_tile(const rk_cell_set *set, const rk_tile *hint, rk_cell cell) {
    const rk_tile *tile =
        hint->id == cell / RK_TILE_CELL_COUNT ? hint : rk_cell_set_find_tile(set, cell / RK_TILE_CELL_COUNT);
    return tile && rk_tile_bitset_contains(&tile->bits, cell % RK_TILE_CELL_COUNT) ? tile : nullptr;
}

static uint8_t *get_visited_edges(const boundary_tracer *tracer, const rk_tile *tile, rk_cell cell) {
    return &tracer->visited_edges[(size_t)(tile - tracer->set->tiles) * RK_TILE_CELL_COUNT +
                                  cell % RK_TILE_CELL_COUNT];
}

/* Appends `current` and the edges after it to tracer->ring, up to a visited edge or a vertex at which the
 * third cell is outside the hexagonal `tile`. Returns the last edge. Each step is find_next_edge without
 * branches, which would be unpredictable. */
static rk_boundary_edge trace_within_tile(boundary_tracer *tracer, const rk_tile *tile,
                                          rk_boundary_edge current) {
    static const uint8_t NEXT_EDGES[2][RK_CELL_EDGE_COUNT] = {{1, 2, 3, 4, 5, 0}, {5, 0, 1, 2, 3, 4}};
    const rk_neighbor_slots *neighbor_slots = rk_get_neighbor_slot_table(tracer->set->resolution);
    rk_cell first_cell = rk_tile_get_cell(tile->id, 0);
    uint8_t *visited_edges = get_visited_edges(tracer, tile, first_cell);
    rk_boundary_edge *ring = tracer->ring;
    rk_cell slot = current.inside - first_cell, outside = current.outside;
    size_t edge = current.edge, count = tracer->edge_count;
    while (!(visited_edges[slot] >> edge & 1)) {
        visited_edges[slot] |= (uint8_t)(1 << edge);
        ring[count++] = (rk_boundary_edge){first_cell + slot, outside, (uint8_t)edge};
        rk_cell third_slot = neighbor_slots[slot][NEXT_EDGES[0][edge]];
        if (third_slot == RK_TILE_CELL_COUNT)
            break;
        rk_cell is_member = rk_tile_bitset_contains(&tile->bits, third_slot);
        slot ^= (slot ^ third_slot) & -is_member;
        outside ^= (outside ^ (first_cell + third_slot)) & (is_member - 1);
        edge = NEXT_EDGES[is_member][edge];
    }
    tracer->edge_count = count;
    return ring[count - 1];
}

/* Returns the edge that follows `current`, and updates *tile to the tile of its inside cell. Three cells meet
 * at each vertex, so a ring never touches itself, and the third cell decides each turn. */
static rk_boundary_edge find_next_edge(const rk_cell_set *set, const rk_tile **tile,
                                       rk_boundary_edge current) {
    size_t edge = current.edge;
    rk_cell third_cell = RK_NO_CELL;
    while (third_cell == RK_NO_CELL) {
        edge = (edge + 1) % RK_CELL_EDGE_COUNT;
        third_cell = rk_cell_get_neighbor(current.inside, set->resolution, edge);
    }
    const rk_tile *third_tile = find_member_tile(set, *tile, third_cell);
    if (!third_tile)
        return (rk_boundary_edge){current.inside, third_cell, (uint8_t)edge};
    *tile = third_tile;
    /* The first candidate is correct unless the two cells differ in rotation. */
    edge = (edge + RK_CELL_EDGE_COUNT - 2) % RK_CELL_EDGE_COUNT;
    while (rk_cell_get_neighbor(third_cell, set->resolution, edge) != current.outside)
        edge = (edge + 1) % RK_CELL_EDGE_COUNT;
    return (rk_boundary_edge){third_cell, current.outside, (uint8_t)edge};
}

/* Fills tracer->ring with the boundary ring that starts at the edge `current` in `tile`, keeping the set on
 * the left. */
static rk_status trace_ring(rk_context *ctx, boundary_tracer *tracer, const rk_tile *tile,
                            rk_boundary_edge current) {
    tracer->edge_count = 0;
    while (!(*get_visited_edges(tracer, tile, current.inside) >> current.edge & 1)) {
        RK_TRY(RK_RESERVE(tracer->ring, tracer->edge_capacity,
                          tracer->edge_count + (size_t)RK_TILE_CELL_COUNT * RK_CELL_EDGE_COUNT));
        if (rk_tile_is_pentagonal(tile->id, tracer->set->resolution)) {
            *get_visited_edges(tracer, tile, current.inside) |= (uint8_t)(1 << current.edge);
            tracer->ring[tracer->edge_count++] = current;
        } else {
            current = trace_within_tile(tracer, tile, current);
        }
        current = find_next_edge(tracer->set, &tile, current);
    }
    return RK_OK;
}

static rk_status trace_tile_rings(rk_context *ctx, boundary_tracer *tracer, const rk_tile *tile) {
    uint8_t edges[RK_TILE_CELL_COUNT];
    rk_tile_find_boundary_edges(tile, tracer->set->resolution, edges);
    const uint8_t *visited_edges = get_visited_edges(tracer, tile, 0);
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
        while (edges[slot] & ~visited_edges[slot]) {
            uint8_t edge = (uint8_t)__builtin_ctz(edges[slot] & ~visited_edges[slot]);
            edges[slot] ^= (uint8_t)(1 << edge);
            rk_cell cell = rk_tile_get_cell(tile->id, slot),
                    neighbor = rk_cell_get_neighbor(cell, tracer->set->resolution, edge);
            if (neighbor == RK_NO_CELL || find_member_tile(tracer->set, tile, neighbor))
                continue;
            RK_TRY(trace_ring(ctx, tracer, tile, (rk_boundary_edge){cell, neighbor, edge}));
            RK_TRY(tracer->visit(ctx, tracer->user, tracer->ring, tracer->edge_count));
        }
    return RK_OK;
}

rk_status rk_cell_set_trace_boundary(rk_context *ctx, const rk_cell_set *set, rk_ring_visitor *visit,
                                     void *user) {
    RK_AUTO(boundary_tracer) tracer = {.set = set, .visit = visit, .user = user};
    RK_TRY(RK_NEW(tracer.visited_edges, set->tile_count * RK_TILE_CELL_COUNT));
    for (size_t i = 0; i < set->tile_count; i++)
        RK_TRY(trace_tile_rings(ctx, &tracer, &set->tiles[i]));
    return RK_OK;
}
