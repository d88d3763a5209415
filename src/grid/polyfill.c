#include "grid/polyfill.h"

#include "base/memory.h"

rk_tile_bitset rk_polyfill_tile(const rk_region *region, rk_tile_bitset cells,
                                const rk_point centers[RK_TILE_CELL_COUNT]) {
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++)
        if (rk_tile_bitset_contains(&cells, slot) && !rk_region_contains(region, centers[slot]))
            rk_tile_bitset_clear(&cells, slot);
    return cells;
}

bool rk_region_may_intersect_cap(const void *region, rk_cap cap) {
    return rk_region_get_coverage(region, rk_cap_get_bounding_box(cap)) != RK_COVERS_NONE;
}

/* Returns the tile's cells whose centers are in `region`. It descends through groups of 7^`height` cells, and
 * accepts or rejects a group of 343 or 49 by its bounding box, without computing the centers. */
static rk_tile_bitset select_tile_cells(const rk_region *region, size_t tile_id, int resolution) {
    static const size_t GROUP_SIZES[] = {1, 7, 49, RK_TILE_CELL_COUNT};
    rk_tile_bitset bits = {};
    bool is_hexagon = rk_cell_is_valid(rk_tile_get_cell(tile_id, 1), resolution);
    for (size_t slot = 0, height = RK_TILE_DEPTH; slot < RK_TILE_CELL_COUNT;) {
        rk_cell group = rk_tile_get_cell(tile_id, slot) / (rk_cell)GROUP_SIZES[height];
        int group_resolution = resolution - (int)height;
        rk_box_coverage coverage = RK_COVERS_SOME;
        if (height == 0)
            coverage = (is_hexagon || rk_cell_is_valid(group, group_resolution)) &&
                               rk_region_contains(region, rk_cell_get_center(group, group_resolution))
                           ? RK_COVERS_ALL
                           : RK_COVERS_NONE;
        else if (height > 1 && is_hexagon)
            coverage = rk_region_get_coverage(
                region, rk_cap_get_bounding_box(rk_cell_get_bounding_cap(group, group_resolution)));
        if (coverage == RK_COVERS_SOME) {
            height--;
            continue;
        }
        for (size_t end = slot + GROUP_SIZES[height]; slot < end; slot++)
            if (coverage == RK_COVERS_ALL)
                rk_tile_bitset_set(&bits, slot);
        while (height < RK_TILE_DEPTH && slot % GROUP_SIZES[height + 1] == 0)
            height++;
    }
    return bits;
}

rk_status rk_polyfill_region(rk_context *ctx, const rk_region *region, rk_cell_set *set) {
    RK_AUTO(rk_cell_list) tiles = {};
    RK_TRY(
        rk_select_cells(ctx, set->resolution - RK_TILE_DEPTH, rk_region_may_intersect_cap, region, &tiles));
    for (size_t i = 0; i < tiles.count; i++)
        RK_TRY(rk_cell_set_append_tile(
            ctx, set, (rk_tile){tiles.cells[i], select_tile_cells(region, tiles.cells[i], set->resolution)}));
    return RK_OK;
}

rk_status rk_polyfill_shape(rk_context *ctx, const rk_shape *shape, rk_cell_set *set, bool *is_too_small) {
    RK_AUTO_PTR(rk_region) region = nullptr;
    RK_TRY(rk_region_new(ctx, shape, &region));
    RK_TRY(rk_polyfill_region(ctx, region, set));
    *is_too_small = set->tile_count == 0 && shape->point_count > 0;
    for (size_t i = 0; *is_too_small && i < shape->point_count; i++)
        RK_TRY(rk_cell_set_insert(ctx, set, rk_cell_from_point(shape->points[i], set->resolution)));
    return RK_OK;
}
