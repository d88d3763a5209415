#include "ranges/occupancy/range_cells.h"

#include "base/memory.h"
#include "grid/polyfill.h"
#include "ranges/outliner.h"

/* A polygon with less than this many times a sampling cell's area may contain no cell center. */
constexpr double MAX_ISLET_CELLS = 4;

rk_status rk_coarsen_cell_set(rk_context *ctx, const rk_cell_set *set, int resolution, rk_cell_set *out) {
    out->resolution = RK_MIN(set->resolution, resolution);
    rk_cell descendant_count = rk_get_cell_id_limit(set->resolution) / rk_get_cell_id_limit(out->resolution);
    rk_tile current_tile = {};
    for (size_t i = 0; i < set->tile_count; i++) {
        const rk_tile *tile = &set->tiles[i];
        size_t ancestor_tile = tile->id / descendant_count;
        if (ancestor_tile != current_tile.id) {
            RK_TRY(rk_cell_set_append_tile(ctx, out, current_tile));
            current_tile = (rk_tile){.id = ancestor_tile};
        }
        if (descendant_count == 1) {
            current_tile.bits = tile->bits;
            continue;
        }
        for (size_t slot = rk_tile_bitset_find_next(&tile->bits, 0); slot < RK_TILE_CELL_COUNT;
             slot = rk_tile_bitset_find_next(&tile->bits, (slot / descendant_count + 1) * descendant_count))
            rk_tile_bitset_set(&current_tile.bits,
                               rk_tile_get_cell(tile->id, slot) / descendant_count % RK_TILE_CELL_COUNT);
    }
    return rk_cell_set_append_tile(ctx, out, current_tile);
}

/* Returns the middle of the westernmost span of a polygon along `latitude`, which crosses it. The polygon has
 * `ring_count` rings. */
static rk_point find_interior_point(const rk_shape *shape, const rk_ring *rings, size_t ring_count,
                                    double latitude) {
    double west = INFINITY, east = INFINITY;
    for (const rk_ring *ring = rings; ring < rings + ring_count; ring++)
        for (size_t i = 1; i < ring->point_count; i++) {
            rk_point a = shape->points[ring->first_point + i - 1], b = shape->points[ring->first_point + i];
            if ((a.latitude <= latitude) == (b.latitude <= latitude))
                continue;
            double longitude = a.longitude + (b.longitude - a.longitude) * (latitude - a.latitude) /
                                                 (b.latitude - a.latitude);
            east = RK_MIN(east, RK_MAX(west, longitude));
            west = RK_MIN(west, longitude);
        }
    return (rk_point){(west + east) / 2, latitude};
}

static rk_status add_islet_cells(rk_context *ctx, const rk_shape *shape, rk_cell_set *set) {
    double max_area_km2 = MAX_ISLET_CELLS * rk_get_mean_cell_area_km2(set->resolution);
    for (size_t first = 0, end = 0; first < shape->ring_count; first = end) {
        const rk_ring *shell = &shape->rings[first];
        const rk_point *points = shape->points + shell->first_point;
        for (end = first + 1; end < shape->ring_count && shape->rings[end].is_hole;)
            end++;
        rk_box box = rk_compute_bounding_box(points, shell->point_count);
        /* A polygon on the antimeridian may be a sliver of a larger one. */
        if (box.west <= -180 || box.east >= 180 ||
            fabs(rk_compute_ring_area_km2(points, shell->point_count)) > max_area_km2)
            continue;
        rk_point point = find_interior_point(shape, shell, end - first, (box.south + box.north) / 2);
        if (isfinite(point.longitude))
            RK_TRY(rk_cell_set_insert(ctx, set, rk_cell_from_point(point, set->resolution)));
    }
    return RK_OK;
}

rk_status rk_find_shape_cells(rk_context *ctx, const rk_shape *shape, int resolution, rk_cell_set *out) {
    RK_AUTO(rk_cell_set) sampled = {.resolution = RK_MAX(RK_MIN_SAMPLING_RESOLUTION, resolution)};
    RK_TRY(rk_polyfill_shape(ctx, shape, &sampled, &(bool){}));
    RK_TRY(add_islet_cells(ctx, shape, &sampled));
    return rk_coarsen_cell_set(ctx, &sampled, resolution, out);
}

rk_status rk_find_range_cells(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                              size_t species, const rk_range *range, int resolution, rk_cell_set *out) {
    if (!plan->outliner)
        return rk_coarsen_cell_set(ctx, &range->levels[RK_LEVEL_RANGE], resolution, out);
    RK_AUTO(rk_shape) shape = {};
    RK_TRY(rk_outline_range(ctx, plan->outliner, rk_footprints_get(&model->footprints, species), range, 1,
                            &shape));
    return rk_find_shape_cells(ctx, &shape, resolution, out);
}
