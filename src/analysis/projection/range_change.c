#include "analysis/projection/range_change.h"

#include "base/memory.h"

static rk_tile_bitset get_tile_cells(const rk_cell_set *set, size_t tile) {
    const rk_tile *found = rk_cell_set_find_tile(set, tile);
    return found ? found->bits : (rk_tile_bitset){};
}

/* Returns whether no predictor is NaN at a cell whose values are RK_TILE_CELL_COUNT apart. */
static bool is_complete(const float *values, size_t predictor_count) {
    for (size_t predictor = 0; predictor < predictor_count; predictor++)
        if (isnan(values[predictor * RK_TILE_CELL_COUNT]))
            return false;
    return true;
}

/* Appends the tile's cells to their categories in *out. `values` is scratch for both sets of layers. */
static rk_status classify_tile(rk_context *ctx, const rk_range_change_request *request, size_t tile,
                               float *values, rk_range_change *out) {
    rk_tile_bitset present = get_tile_cells(request->present, tile),
                   projected = get_tile_cells(request->projected, tile);
    rk_tile_bitset in_either_range = rk_tile_bitset_unite(present, projected),
                   categories[RK_CHANGE_CATEGORY_COUNT] = {[RK_CHANGE_PRESENT] = present};
    rk_point points[RK_TILE_CELL_COUNT];
    size_t slots[RK_TILE_CELL_COUNT], count = 0, predictor_count = request->reference->predictor_count;
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
        if (rk_tile_bitset_contains(&in_either_range, slot)) {
            points[count] = rk_cell_get_center(rk_tile_get_cell(tile, slot), request->present->resolution);
            slots[count++] = slot;
        }
    float *present_values = values, *scenario_values = values + predictor_count * RK_TILE_CELL_COUNT;
    RK_TRY(request->layers->sample(ctx, request->layers, RK_SAMPLE_NEAREST, points, count, present_values,
                                   RK_TILE_CELL_COUNT));
    RK_TRY(request->scenario_layers->sample(ctx, request->scenario_layers, RK_SAMPLE_NEAREST, points, count,
                                            scenario_values, RK_TILE_CELL_COUNT));
    for (size_t i = 0; i < count; i++) {
        bool has_scenario_values = is_complete(scenario_values + i, predictor_count),
             is_present = rk_tile_bitset_contains(&present, slots[i]),
             is_projected = has_scenario_values && rk_tile_bitset_contains(&projected, slots[i]);
        if (!is_present && !is_projected)
            continue;
        rk_change_category category =
            !has_scenario_values || !is_complete(present_values + i, predictor_count) ? RK_CHANGE_UNKNOWN
            : !is_projected                                                           ? RK_CHANGE_LOSS
            : is_present                                                              ? RK_CHANGE_STABLE
                                                                                      : RK_CHANGE_GAIN;
        rk_tile_bitset_set(&categories[category], slots[i]);
        if (is_projected)
            rk_tile_bitset_set(&categories[RK_CHANGE_PROJECTED], slots[i]);
        if (rk_compute_mess(request->reference, scenario_values + i, RK_TILE_CELL_COUNT).similarity < 0)
            rk_tile_bitset_set(&categories[RK_CHANGE_NOVEL], slots[i]);
    }
    categories[RK_CHANGE_SUITABLE_NOW] =
        rk_tile_bitset_intersect(categories[RK_CHANGE_GAIN], get_tile_cells(request->suitable_now, tile));
    for (size_t category = 0; category < RK_CHANGE_CATEGORY_COUNT; category++)
        RK_TRY(rk_cell_set_append_tile(ctx, &out->cells[category], (rk_tile){tile, categories[category]}));
    return RK_OK;
}

rk_status rk_compute_range_change(rk_context *ctx, const rk_range_change_request *request,
                                  rk_range_change *out) {
    const rk_cell_set *present = request->present, *projected = request->projected;
    RK_AUTO_FREE float *values = nullptr;
    RK_TRY(RK_NEW(values, 2 * request->reference->predictor_count * RK_TILE_CELL_COUNT));
    for (size_t i = 0; i < present->tile_count; i++)
        RK_TRY(classify_tile(ctx, request, present->tiles[i].id, values, out));
    for (size_t i = 0; i < projected->tile_count; i++)
        if (!rk_cell_set_find_tile(present, projected->tiles[i].id))
            RK_TRY(classify_tile(ctx, request, projected->tiles[i].id, values, out));
    for (size_t category = 0; category < RK_CHANGE_CATEGORY_COUNT; category++) {
        out->cells[category].resolution = present->resolution;
        rk_cell_set_sort(&out->cells[category]);
    }
    return RK_OK;
}

void rk_range_change_free(rk_range_change *change) {
    for (size_t category = 0; category < RK_CHANGE_CATEGORY_COUNT; category++)
        rk_cell_set_free(&change->cells[category]);
}
