#include "grid/lattice/lattice.h"

#include "grid/h3_index.h"
#include "grid/lattice/lattice_search.h"
#include "grid/neighbors.h"

#include <pthread.h>
#include <stdatomic.h>

constexpr int NO_FACE = RK_FACE_COUNT;
constexpr int TILE_CACHE_BITS = 16;
constexpr int TILE_CACHE_SIZE = 1 << TILE_CACHE_BITS;
/* The tiling of a face repeats after this many columns or rows. */
constexpr int TILING_PERIOD = 49;

typedef struct {
    int column, row;
} lattice_node;
/* The lattice offset across each edge of a cell whose edge 0 points toward the next column. */
static const lattice_node NEIGHBOR_OFFSETS[RK_CELL_EDGE_COUNT] = {{1, 0},  {0, 1},  {-1, 1},
                                                                  {-1, 0}, {0, -1}, {1, -1}};

/* The position of a tile's center on its face. It is eight bytes, so atomic access needs no lock. */
typedef struct {
    uint32_t key; /* cache key (never 0) * ORIENTATION_LIMIT + orientation */
    int16_t column, row;
} tile_position;
/* An orientation is face * RK_CELL_EDGE_COUNT + rotation, with the rotation in multiples of 60 degrees. */
constexpr int ORIENTATION_LIMIT = 128;

static lattice_node slot_offsets[2][RK_TILE_CELL_COUNT]; /* from slot 0; indexed by resolution % 2 */
/* The slot of each node, indexed by resolution % 2, the tile's rotation, and the wrapped column and row. */
static uint16_t node_slots[2][RK_CELL_EDGE_COUNT][TILING_PERIOD][TILING_PERIOD];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;
static _Atomic tile_position tile_cache[TILE_CACHE_SIZE];
/* Tile identifiers by a hash of their position. An entry is valid if that tile has the position. */
static _Atomic rk_cell tile_guesses[RK_MAX_RESOLUTION + 1][TILE_CACHE_SIZE];

/* A breadth-first search of the tile from slot 0. */
static void init_slot_offsets(int parity) {
    uint16_t queue[RK_TILE_CELL_COUNT] = {};
    bool is_queued[RK_TILE_CELL_COUNT + 1] = {[0] = true, [RK_TILE_CELL_COUNT] = true};
    for (size_t head = 0, count = 1; head < count; head++)
        for (size_t edge = 0; edge < RK_CELL_EDGE_COUNT; edge++) {
            uint16_t slot = rk_get_neighbor_slots(parity, queue[head])[edge];
            lattice_node from = slot_offsets[parity][queue[head]];
            if (is_queued[slot])
                continue;
            slot_offsets[parity][slot] = (lattice_node){from.column + NEIGHBOR_OFFSETS[edge].column,
                                                        from.row + NEIGHBOR_OFFSETS[edge].row};
            is_queued[slot] = true;
            queue[count++] = slot;
        }
}

static lattice_node rotate_offset(lattice_node offset, size_t rotation) {
    lattice_node column_step = NEIGHBOR_OFFSETS[rotation],
                 row_step = NEIGHBOR_OFFSETS[(rotation + 1) % RK_CELL_EDGE_COUNT];
    return (lattice_node){offset.column * column_step.column + offset.row * row_step.column,
                          offset.column * column_step.row + offset.row * row_step.row};
}

static uint16_t *get_node_slot(int parity, size_t rotation, lattice_node node) {
    constexpr int BIAS = TILING_PERIOD * RK_NODE_ORIGIN;
    return &node_slots[parity][rotation][(node.column + BIAS) % TILING_PERIOD]
                      [(node.row + BIAS) % TILING_PERIOD];
}

/* One period has seven tiles. Their centers are seven times as far apart as those of the cells one resolution
 * coarser, and in the same directions. */
static void init_node_slots(int parity) {
    for (size_t tile = 0; tile < 7; tile++) {
        lattice_node step = slot_offsets[parity][7], center = {(int)tile * step.column, (int)tile * step.row};
        for (size_t rotation = 0; rotation < RK_CELL_EDGE_COUNT; rotation++)
            for (uint16_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++) {
                lattice_node offset = rotate_offset(slot_offsets[parity][slot], rotation);
                *get_node_slot(
                    parity, rotation,
                    (lattice_node){7 * center.column + offset.column, 7 * center.row + offset.row}) = slot;
            }
    }
}

static void init_tables(void) {
    for (int parity = 0; parity < 2; parity++) {
        init_slot_offsets(parity);
        init_node_slots(parity);
    }
}

/* Returns the index of the face that contains all of `cap`, or NO_FACE. */
static size_t find_containing_face(const rk_face *resolution_faces, rk_cap cap) {
    size_t nearest = 0;
    for (size_t face = 1; face < RK_FACE_COUNT; face++)
        nearest = rk_vector_dot(cap.center, resolution_faces[face].center) >
                          rk_vector_dot(cap.center, resolution_faces[nearest].center)
                      ? face
                      : nearest;
    for (size_t face = 0; face < RK_FACE_COUNT; face++) {
        rk_vector normal =
            rk_vector_add_scaled(resolution_faces[nearest].center, -1, resolution_faces[face].center);
        if (face != nearest &&
            rk_vector_dot(cap.center, normal) < cap.radius_km * sqrt(rk_vector_dot(normal, normal)))
            return NO_FACE;
    }
    return nearest;
}

static lattice_node find_nearest_node(const rk_face *face, rk_vector vector) {
    double scale = 1 / rk_vector_dot(vector, face->center);
    return (lattice_node){(int)lround(rk_vector_dot(vector, face->axes[0]) * scale),
                          (int)lround(rk_vector_dot(vector, face->axes[1]) * scale)};
}

static tile_position locate_tile(rk_cell center_cell, int resolution, uint32_t key) {
    rk_cap cap = {rk_get_h3_center_vector(center_cell, resolution),
                  RK_CAP_RADIUS_IN_EDGES * get_h3_mean_edge_km(resolution - RK_TILE_DEPTH)};
    size_t face = find_containing_face(rk_get_faces(resolution), cap), rotation = 0;
    if (face == NO_FACE)
        return (tile_position){.key = key * ORIENTATION_LIMIT + NO_FACE * RK_CELL_EDGE_COUNT};
    lattice_node center = find_nearest_node(&rk_get_faces(resolution)[face], cap.center),
                 neighbor = find_nearest_node(
                     &rk_get_faces(resolution)[face],
                     rk_get_h3_center_vector(rk_cell_get_neighbor(center_cell, resolution, 0), resolution));
    while (rotation < RK_CELL_EDGE_COUNT - 1 &&
           (center.column + NEIGHBOR_OFFSETS[rotation].column != neighbor.column ||
            center.row + NEIGHBOR_OFFSETS[rotation].row != neighbor.row))
        rotation++;
    return (tile_position){key * ORIENTATION_LIMIT + (uint32_t)(face * RK_CELL_EDGE_COUNT + rotation),
                           (int16_t)center.column, (int16_t)center.row};
}

static inline tile_position get_tile_position(rk_cell tile_id, int resolution) {
    uint32_t key = tile_id * 7 + (uint32_t)(resolution - RK_TILE_DEPTH + 1);
    _Atomic tile_position *cache_entry = &tile_cache[key % TILE_CACHE_SIZE];
    tile_position tile = atomic_load_explicit(cache_entry, memory_order_relaxed);
    if (tile.key / ORIENTATION_LIMIT != key) {
        tile = locate_tile(rk_tile_get_cell(tile_id, 0), resolution, key);
        atomic_store_explicit(cache_entry, tile, memory_order_relaxed);
    }
    return tile;
}

rk_cell rk_lattice_find_cell(rk_point point, int resolution) {
    uint64_t node_key = 0;
    pthread_once(&tables_once, init_tables);
    if (resolution >= RK_TILE_DEPTH)
        rk_find_node_keys(&point, 1, resolution, &node_key);
    if (!node_key)
        return find_h3_cell(point, resolution);
    int parity = resolution % 2;
    size_t face = node_key >> 2 * RK_NODE_AXIS_BITS;
    lattice_node node = {(int)((node_key >> RK_NODE_AXIS_BITS) % (1 << RK_NODE_AXIS_BITS)) - RK_NODE_ORIGIN,
                         (int)(node_key % (1 << RK_NODE_AXIS_BITS)) - RK_NODE_ORIGIN},
                 offset = slot_offsets[parity][*get_node_slot(parity, 0, node)];
    /* A tile has sixfold symmetry, so its center does not depend on its rotation. */
    uint64_t center_key = node_key - (uint64_t)(offset.column * (1 << RK_NODE_AXIS_BITS) + offset.row);
    _Atomic rk_cell *guess =
        &tile_guesses[resolution][center_key * 0x9E3779B97F4A7C15U >> (64 - TILE_CACHE_BITS)];
    rk_cell tile_id = atomic_load_explicit(guess, memory_order_relaxed);
    tile_position tile = get_tile_position(tile_id, resolution);
    size_t orientation = tile.key % ORIENTATION_LIMIT;
    if (orientation / RK_CELL_EDGE_COUNT == face && tile.column == node.column - offset.column &&
        tile.row == node.row - offset.row)
        return rk_tile_get_cell(tile_id, *get_node_slot(parity, orientation % RK_CELL_EDGE_COUNT, node));
    rk_cell cell = find_h3_cell(point, resolution);
    atomic_store_explicit(guess, cell / RK_TILE_CELL_COUNT, memory_order_relaxed);
    return cell;
}

bool rk_lattice_get_direction(rk_cell cell, int resolution, size_t vertex, rk_vector *out) {
    if (resolution < RK_TILE_DEPTH)
        return false;
    pthread_once(&tables_once, init_tables);
    const rk_face *resolution_faces = rk_get_faces(resolution);
    tile_position tile = get_tile_position(cell / RK_TILE_CELL_COUNT, resolution);
    size_t face_index = tile.key % ORIENTATION_LIMIT / RK_CELL_EDGE_COUNT,
           rotation = tile.key % ORIENTATION_LIMIT % RK_CELL_EDGE_COUNT;
    if (face_index == NO_FACE)
        return false;

    /* Integer coordinates in thirds of a step, so that the cells that share a vertex compute the same
     * bits. */
    lattice_node offset = rotate_offset(slot_offsets[resolution % 2][cell % RK_TILE_CELL_COUNT], rotation);
    int column = 3 * (tile.column + offset.column), row = 3 * (tile.row + offset.row);
    for (size_t i = 0; vertex != RK_CELL_CENTER && i < 2; i++) {
        lattice_node step =
            NEIGHBOR_OFFSETS[(rotation + vertex + RK_CELL_EDGE_COUNT - i) % RK_CELL_EDGE_COUNT];
        column += step.column, row += step.row;
    }
    const rk_face *face = &resolution_faces[face_index];
    *out = rk_vector_add_scaled(
        rk_vector_add_scaled(rk_vector_scale(3, face->center), column, face->steps[0]), row, face->steps[1]);
    return true;
}
