#include "analysis/projection/dispersal.h"

#include "base/memory.h"
#include "grid/neighbors.h"

static const double HALF_CIRCUMFERENCE_KM = M_PI * RK_EARTH_RADIUS_KM;

static double convert_arc_to_chord_km(double arc_km) {
    return 2 * RK_EARTH_RADIUS_KM * sin(RK_MIN(arc_km, HALF_CIRCUMFERENCE_KM) / (2 * RK_EARTH_RADIUS_KM));
}

rk_model rk_make_projected_model(const rk_model *original, const rk_predictors *layers, double dispersal_km) {
    return rk_model_make_view(original, layers,
                              isfinite(dispersal_km) ? convert_arc_to_chord_km(dispersal_km) : dispersal_km);
}

typedef struct {
    rk_vector *positions;
    size_t count, capacity;
} position_list;

static void position_list_free(position_list *list) {
    free(list->positions);
}

static bool is_boundary_cell(const rk_cell_set *set, rk_cell cell) {
    rk_cell neighbors[RK_CELL_EDGE_COUNT];
    rk_cell_get_neighbors(cell, set->resolution, neighbors);
    for (size_t side = 0; side < RK_CELL_EDGE_COUNT; side++)
        if (neighbors[side] != RK_NO_CELL && !rk_cell_set_contains(set, neighbors[side]))
            return true;
    return false;
}

static rk_status list_boundary_cells(rk_context *ctx, const rk_cell_set *set, position_list *boundary) {
    for (const rk_tile *tile = set->tiles; tile < set->tiles + set->tile_count; tile++)
        for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++) {
            rk_cell cell = rk_tile_get_cell(tile->id, slot);
            if (!rk_tile_bitset_contains(&tile->bits, slot) || !is_boundary_cell(set, cell))
                continue;
            RK_TRY(RK_RESERVE(boundary->positions, boundary->capacity, boundary->count + 1));
            boundary->positions[boundary->count++] =
                rk_vector_from_point(rk_cell_get_center(cell, set->resolution));
        }
    return RK_OK;
}

/* Moves the positions inside `cap` to the front of `list`, and returns their count. */
static size_t partition_by_cap(position_list *list, rk_cap cap) {
    size_t nearby_count = 0;
    for (size_t i = 0; i < list->count; i++)
        if (rk_get_squared_chord_km2(list->positions[i], cap.center) <= cap.radius_km * cap.radius_km) {
            rk_vector swapped = list->positions[nearby_count];
            list->positions[nearby_count++] = list->positions[i];
            list->positions[i] = swapped;
        }
    return nearby_count;
}

static void remove_unreachable_cells(const rk_cell_set *present, position_list *boundary, double max_chord_km,
                                     rk_tile *tile) {
    rk_cap cap = rk_cell_get_bounding_cap((rk_cell)tile->id, present->resolution - RK_TILE_DEPTH);
    size_t nearby_count = partition_by_cap(boundary, (rk_cap){cap.center, cap.radius_km + max_chord_km}),
           source = 0;
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++) {
        rk_cell cell = rk_tile_get_cell(tile->id, slot);
        if (!rk_tile_bitset_contains(&tile->bits, slot) || rk_cell_set_contains(present, cell))
            continue;
        rk_vector position = rk_vector_from_point(rk_cell_get_center(cell, present->resolution));
        size_t tested_count = 0;
        /* Start from the boundary cell that was in range of the previous cell, as it probably is of this one.
         */
        for (; tested_count < nearby_count &&
               rk_get_squared_chord_km2(boundary->positions[source], position) > max_chord_km * max_chord_km;
             tested_count++)
            source = source + 1 < nearby_count ? source + 1 : 0;
        if (tested_count == nearby_count)
            rk_tile_bitset_clear(&tile->bits, slot);
    }
}

rk_status rk_limit_dispersal(rk_context *ctx, const rk_cell_set *present, double dispersal_km,
                             rk_cell_set *projected) {
    if (!isfinite(dispersal_km))
        return RK_OK;
    RK_AUTO(position_list) boundary = {};
    RK_TRY(list_boundary_cells(ctx, present, &boundary));
    size_t kept_count = 0;
    for (size_t i = 0; i < projected->tile_count; i++) {
        remove_unreachable_cells(present, &boundary, convert_arc_to_chord_km(dispersal_km),
                                 &projected->tiles[i]);
        if (rk_tile_bitset_count_cells(projected->tiles[i].bits))
            projected->tiles[kept_count++] = projected->tiles[i];
    }
    projected->tile_count = kept_count;
    return RK_OK;
}
