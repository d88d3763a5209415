#include "thresholds/study_area.h"

#include "base/hash_map.h"
#include "base/memory.h"
#include "kernels/spatial.h"

/* Sampling stops after this many consecutive blocks of points add no new raster cell. */
constexpr size_t MAX_UNPRODUCTIVE_BLOCKS = 32;
/* The H3 resolution at which the bounding box of a model's study area is estimated. */
constexpr int BOUNDING_RESOLUTION = 3;

/* Returns the user's region, or nullptr. */
static const rk_region *get_region(const rk_study_area *area) {
    return area->background_config ? area->background_config->region : nullptr;
}

void rk_study_area_test_points(const rk_study_area *area, const rk_point *points, size_t count,
                               bool *is_inside) {
    const rk_region *region = get_region(area);
    for (size_t first = 0; first < count; first += RK_BLOCK_POINTS) {
        float indicators[RK_BLOCK_POINTS];
        size_t block_size = RK_MIN(RK_BLOCK_POINTS, count - first);
        for (size_t i = 0; i < block_size; i++)
            indicators[i] = region && !rk_region_contains(region, points[first + i]) ? 0 : 1;
        if (!region)
            rk_model_confine_scores(area->model, area->species, points + first, block_size, indicators);
        for (size_t i = 0; i < block_size; i++)
            is_inside[first + i] = indicators[i] > 0;
    }
}

static bool may_intersect_cap(const void *user, rk_cap cap) {
    const rk_study_area *area = user;
    return rk_model_support_intersects_cap(area->model, area->species, cap, true);
}

/* Sets *out to a bounding box of `area`, clipped to `extent`. */
static rk_status compute_clipped_box(rk_context *ctx, const rk_study_area *area, rk_box extent, rk_box *out) {
    RK_AUTO(rk_cell_list) cells = {};
    rk_box box = get_region(area) ? area->background_config->region_box : RK_EMPTY_BOX;
    if (!get_region(area))
        RK_TRY(rk_select_cells(ctx, BOUNDING_RESOLUTION, may_intersect_cap, area, &cells));
    for (size_t i = 0; i < cells.count; i++)
        box = rk_merge_boxes(
            box, rk_cap_get_bounding_box(rk_cell_get_bounding_cap(cells.cells[i], BOUNDING_RESOLUTION)));
    *out = (rk_box){.west = fmax(box.west, extent.west),
                    .south = fmax(box.south, extent.south),
                    .east = fmin(box.east, extent.east),
                    .north = fmin(box.north, extent.north)};
    return RK_OK;
}

rk_status rk_study_area_sample_sites(rk_context *ctx, const rk_study_area *area, const rk_predictors *layers,
                                     rk_random random, size_t requested_count, rk_sites *out) {
    RK_AUTO(rk_sites) candidates = {.predictor_count = out->predictor_count};
    RK_AUTO(rk_hash_map) index_by_point = {};
    rk_box box = {};
    RK_TRY(rk_hash_map_reserve(ctx, &index_by_point, requested_count + RK_BLOCK_POINTS));
    RK_TRY(compute_clipped_box(ctx, area, layers->extent, &box));
    bool has_area = box.west < box.east && box.south < box.north;
    for (size_t unproductive_count = 0;
         has_area && out->count < requested_count && unproductive_count++ < MAX_UNPRODUCTIVE_BLOCKS;) {
        rk_point points[RK_BLOCK_POINTS];
        bool is_inside[RK_BLOCK_POINTS];
        size_t inside_count = candidates.count = 0;
        rk_sample_points_in_box(&random, box, RK_BLOCK_POINTS, points);
        rk_study_area_test_points(area, points, RK_BLOCK_POINTS, is_inside);
        for (size_t i = 0; i < RK_BLOCK_POINTS; i++)
            if (is_inside[i])
                points[inside_count++] = points[i];
        RK_TRY(rk_sites_add_from_layers(ctx, &candidates, layers, RK_SAMPLE_CELL, points, inside_count));
        rk_remove_held_out_sites(area->background_config, &candidates);
        for (size_t i = 0, index = 0; i < candidates.count; i++) {
            RK_TRY(rk_hash_map_insert(ctx, &index_by_point, &candidates.points[i], sizeof(rk_point),
                                      out->count, &index));
            if (index < out->count)
                continue;
            RK_TRY(rk_sites_add(ctx, out, candidates.points[i], rk_sites_get_values(&candidates, i)));
            unproductive_count = 0;
        }
    }
    return RK_OK;
}
