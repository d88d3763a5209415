#include "grid/neighbors.h"

#include "grid/h3_index.h"

#include <pthread.h>
#include <stdcountof.h>
#include <string.h>

constexpr int OUTSIDE_TILE = RK_TILE_CELL_COUNT;

/* The slot across each edge, indexed by resolution % 2, slot and edge. It is the same in all tiles but the
 * twelve pentagonal ones. */
static uint16_t neighbor_slots[2][RK_TILE_CELL_COUNT][RK_CELL_EDGE_COUNT];
/* An edge that leads out of a tile. `tile_exits` has one for each adjacent tile. */
typedef struct {
    rk_cell slot;
    size_t edge;
} tile_exit;
static tile_exit tile_exits[2][RK_CELL_EDGE_COUNT];
/* The last digit of the cell across an edge, and the edge of the parent that is crossed, or
 * RK_CELL_EDGE_COUNT. `digit_steps` is indexed by resolution % 2, digit and edge, and holds within a
 * hexagonal base cell. */
typedef struct {
    uint8_t digit, parent_edge;
} digit_step;
static digit_step digit_steps[2][7][RK_CELL_EDGE_COUNT];
static bool is_pentagonal_base[122];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static rk_cell get_h3_neighbor(rk_cell cell, int resolution, size_t edge) {
    H3Index neighbor = 0;
    bool exists = getDirectedEdgeDestination(get_h3_edge(cell, resolution, edge), &neighbor) == E_SUCCESS;
    return exists ? cell_from_h3(neighbor, resolution) : RK_NO_CELL;
}

/* Fills the tables for the parity of `resolution` from tile 0, which is hexagonal. */
static void init_parity_tables(int resolution) {
    rk_cell adjacent_tiles[RK_CELL_EDGE_COUNT] = {};
    for (rk_cell slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
        for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++) {
            rk_cell neighbor = get_h3_neighbor(slot, resolution, edge), tile = neighbor / RK_TILE_CELL_COUNT;
            neighbor_slots[resolution % 2][slot][edge] = (uint16_t)(tile == 0 ? neighbor : OUTSIDE_TILE);
            size_t index = 0;
            while (tile != 0 && adjacent_tiles[index] != 0 && adjacent_tiles[index] != tile)
                index++;
            if (tile != 0 && adjacent_tiles[index] == 0) {
                tile_exits[resolution % 2][index] = (tile_exit){slot, edge};
                adjacent_tiles[index] = tile;
            }
        }
}

static void init_digit_steps(int resolution) {
    for (rk_cell digit = 0; digit < 7; digit++)
        for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++) {
            rk_cell neighbor = get_h3_neighbor(digit, resolution, edge);
            uint8_t parent_edge = 0;
            while (parent_edge < RK_CELL_EDGE_COUNT &&
                   get_h3_neighbor(0, resolution - 1, parent_edge) != neighbor / 7)
                parent_edge++;
            digit_steps[resolution % 2][digit][edge] = (digit_step){(uint8_t)(neighbor % 7), parent_edge};
        }
}

static void init_tables(void) {
    for (rk_cell base = 0; base < countof(is_pentagonal_base); base++)
        is_pentagonal_base[base] = isPentagon(h3_from_cell(base, 0));
    init_digit_steps(RK_TILE_DEPTH);
    init_digit_steps(RK_TILE_DEPTH + 1);
    init_parity_tables(RK_TILE_DEPTH);
    init_parity_tables(RK_TILE_DEPTH + 1);
}

static bool is_in_pentagonal_tile(rk_cell cell, int resolution) {
    rk_cell ancestor = cell / RK_TILE_CELL_COUNT;
    for (; resolution > RK_TILE_DEPTH; resolution--, ancestor /= 7)
        if (ancestor % 7 != 0)
            return false;
    return is_pentagonal_base[ancestor];
}

/* Changes the digits of `cell` from the last, as a carry does in addition. H3 is needed only if the carry
 * leaves the base cell, or reaches a pentagon's children. */
static rk_cell step_digits(rk_cell cell, int resolution, size_t edge) {
    rk_cell ancestor = cell, suffix = 0, weight = 1;
    size_t ancestor_edge = edge;
    int level = resolution;
    for (; level > 0 && ancestor_edge < RK_CELL_EDGE_COUNT; level--, ancestor /= 7, weight *= 7) {
        digit_step step = digit_steps[level % 2][ancestor % 7][ancestor_edge];
        suffix += step.digit * weight;
        ancestor_edge = step.parent_edge;
    }
    return ancestor_edge < RK_CELL_EDGE_COUNT ||
                   is_in_pentagonal_tile(rk_tile_get_cell(ancestor, 0), level + RK_TILE_DEPTH)
               ? get_h3_neighbor(cell, resolution, edge)
               : ancestor * weight + suffix;
}

static rk_cell find_neighbor(rk_cell cell, int resolution, size_t edge, bool is_pentagonal) {
    rk_cell slot = cell % RK_TILE_CELL_COUNT, neighbor_slot = neighbor_slots[resolution % 2][slot][edge];
    return is_pentagonal || neighbor_slot == OUTSIDE_TILE ? step_digits(cell, resolution, edge)
                                                          : cell - slot + neighbor_slot;
}

rk_cell rk_cell_get_neighbor(rk_cell cell, int resolution, size_t edge) {
    pthread_once(&tables_once, init_tables);
    return find_neighbor(cell, resolution, edge, is_in_pentagonal_tile(cell, resolution));
}

void rk_cell_get_neighbors(rk_cell cell, int resolution, rk_cell neighbors[RK_CELL_EDGE_COUNT]) {
    pthread_once(&tables_once, init_tables);
    bool is_pentagonal = is_in_pentagonal_tile(cell, resolution);
    for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++)
        neighbors[edge] = find_neighbor(cell, resolution, edge, is_pentagonal);
}

const uint16_t *rk_get_neighbor_slots(int resolution, size_t slot) {
    pthread_once(&tables_once, init_tables);
    return neighbor_slots[resolution % 2][slot];
}

const rk_neighbor_slots *rk_get_neighbor_slot_table(int resolution) {
    pthread_once(&tables_once, init_tables);
    return neighbor_slots[resolution % 2];
}

bool rk_tile_is_pentagonal(size_t tile_id, int resolution) {
    pthread_once(&tables_once, init_tables);
    return is_in_pentagonal_tile(rk_tile_get_cell(tile_id, 0), resolution);
}

void rk_tile_find_boundary_edges(const rk_tile *tile, int resolution, uint8_t edges[RK_TILE_CELL_COUNT]) {
    pthread_once(&tables_once, init_tables);
    bool is_pentagonal = is_in_pentagonal_tile(rk_tile_get_cell(tile->id, 0), resolution);
    /* An edge between two cells of the tile is found from the side that has fewer cells. */
    bool is_dense = !is_pentagonal && rk_tile_bitset_count_cells(tile->bits) > RK_TILE_CELL_COUNT / 2;
    rk_tile_bitset majority = tile->bits;
    for (size_t word = 0; !is_dense && word < RK_TILE_WORD_COUNT; word++)
        majority.words[word] = ~majority.words[word];
    rk_tile_bitset_clear(&majority, OUTSIDE_TILE);
    auto slots = neighbor_slots[resolution % 2];
    memset(edges, 0, RK_TILE_CELL_COUNT);
    for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++)
        for (uint64_t bits = ~majority.words[word]; bits; bits &= bits - 1) {
            size_t slot = 64 * word + (size_t)__builtin_ctzll(bits);
            if (slot >= RK_TILE_CELL_COUNT)
                break;
            unsigned boundary_edges = is_pentagonal ? (1U << RK_CELL_EDGE_COUNT) - 1 : 0;
#pragma GCC unroll 6
            for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++)
                boundary_edges |= (unsigned)rk_tile_bitset_contains(&majority, slots[slot][edge]) << edge;
            if (!is_dense)
                edges[slot] = (uint8_t)boundary_edges;
            for (; is_dense && boundary_edges; boundary_edges &= boundary_edges - 1) {
                int edge = __builtin_ctz(boundary_edges);
                edges[slots[slot][edge]] |= (uint8_t)(1 << (edge + 3) % RK_CELL_EDGE_COUNT);
            }
        }
    for (const tile_exit *exit_edge = tile_exits[resolution % 2];
         exit_edge < tile_exits[resolution % 2] + RK_CELL_EDGE_COUNT; exit_edge++)
        edges[exit_edge->slot] |=
            (uint8_t)(rk_tile_bitset_contains(&tile->bits, exit_edge->slot) << exit_edge->edge);
}
