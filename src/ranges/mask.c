#include "ranges/mask.h"

#include "base/memory.h"
#include "grid/polyfill.h"

#include <stdcountof.h>

/* A cell is both land and sea if a coast passes within this many edge lengths of its center. */
constexpr double COAST_DISTANCE_IN_EDGES = 0.4;

/* A cell is in a lake or a river's corridor if any is within this many edge lengths of its center. The square
 * of that half-width covers nearly all of the cell, so a narrow lake or river gives a connected chain of
 * cells. */
constexpr double WATER_DISTANCE_IN_EDGES = 0.85;

rk_status rk_mask_load_inland_waters(rk_context *ctx, rk_mask *mask, const rk_footprints *footprints,
                                     size_t species_count) {
    rk_realm realms = RK_REALM_UNSPECIFIED;
    for (size_t species = 0; species < species_count; species++)
        realms |= rk_mask_get_realm(mask, rk_footprints_get(footprints, species));
    if (realms & RK_REALM_LAKE)
        RK_TRY(rk_get_inland_water_region(ctx, RK_REALM_LAKE, &mask->lakes));
    return realms & RK_REALM_RIVER ? rk_get_inland_water_region(ctx, RK_REALM_FRESHWATER, &mask->freshwater)
                                   : RK_OK;
}

/* `water` may be nullptr. */
static bool intersects_cell(const rk_region *water, rk_point center, int resolution) {
    return water && rk_get_coverage_around(water, center,
                                           WATER_DISTANCE_IN_EDGES * rk_get_mean_cell_edge_km(resolution)) !=
                        RK_COVERS_NONE;
}

/* Returns RK_REALM_LAKE if the cell intersects a lake, or else RK_REALM_RIVER if it intersects a corridor. */
static rk_realm evaluate_inland_waters(const rk_mask *mask, rk_point center, int resolution) {
    if (intersects_cell(mask->lakes, center, resolution))
        return RK_REALM_LAKE;
    return intersects_cell(mask->freshwater, center, resolution) ? RK_REALM_RIVER : RK_REALM_UNSPECIFIED;
}

static rk_realm convert_coverage_to_realm(rk_box_coverage land) {
    return land == RK_COVERS_ALL ? RK_REALM_LAND : land == RK_COVERS_NONE ? RK_REALM_SEA : RK_REALM_ANY;
}

static rk_realm evaluate_land_and_sea(const rk_mask *mask, rk_point center, int resolution) {
    return convert_coverage_to_realm(rk_get_coverage_around(
        mask->land, center, COAST_DISTANCE_IN_EDGES * rk_get_mean_cell_edge_km(resolution)));
}

rk_realm rk_mask_evaluate_point(const rk_mask *mask, rk_point point, int resolution) {
    if (mask->allowed_region)
        return rk_region_contains(mask->allowed_region, point) ? RK_REALM_ANY : RK_REALM_UNSPECIFIED;
    return evaluate_land_and_sea(mask, point, resolution) | evaluate_inland_waters(mask, point, resolution);
}

static void classify_cells(const rk_mask *mask, size_t tile, int resolution, const rk_point *centers,
                           rk_tile_mask *out) {
    static const rk_realm MASKED_REALMS[] = {RK_REALM_LAND, RK_REALM_SEA, RK_REALM_LAKE, RK_REALM_FRESHWATER};
    rk_realm tile_realm = convert_coverage_to_realm(rk_region_get_coverage(
        mask->land,
        rk_cap_get_bounding_box(rk_cell_get_bounding_cap((rk_cell)tile, resolution - RK_TILE_DEPTH))));
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++) {
        if (!rk_tile_bitset_contains(&out->in_realm[RK_REALM_ANY], slot))
            continue;
        rk_realm realms =
            tile_realm == RK_REALM_ANY ? evaluate_land_and_sea(mask, centers[slot], resolution) : tile_realm;
        realms |= evaluate_inland_waters(mask, centers[slot], resolution);
        for (size_t i = 0; i < countof(MASKED_REALMS); i++)
            if (realms & MASKED_REALMS[i])
                rk_tile_bitset_set(&out->in_realm[MASKED_REALMS[i]], slot);
    }
}

rk_tile_mask rk_mask_evaluate_tile(const rk_mask *mask, size_t tile, int resolution,
                                   rk_point centers[RK_TILE_CELL_COUNT]) {
    rk_tile_bitset cells = rk_tile_get_centers(tile, resolution, centers);
    rk_tile_mask out = {.in_study_area =
                            mask->study_area ? rk_polyfill_tile(mask->study_area, cells, centers) : cells};
    out.in_realm[RK_REALM_ANY] =
        mask->allowed_region ? rk_polyfill_tile(mask->allowed_region, cells, centers) : cells;
    if (mask->realm != RK_REALM_ANY)
        classify_cells(mask, tile, resolution, centers, &out);
    return out;
}

static bool allows_whole_cap(const rk_mask *mask, rk_realm realm, rk_cap cap) {
    rk_box box = rk_cap_get_bounding_box(cap);
    if (mask->allowed_region && rk_region_get_coverage(mask->allowed_region, box) != RK_COVERS_ALL)
        return false;
    if (realm & RK_REALM_FRESHWATER)
        return rk_region_get_coverage(mask->lakes, box) == RK_COVERS_ALL;
    return realm == RK_REALM_ANY || rk_region_get_coverage(mask->land, box) ==
                                        (realm == RK_REALM_LAND ? RK_COVERS_ALL : RK_COVERS_NONE);
}

/* Adds the cells of out->resolution that overlap `cell`. H3 cells do not nest exactly, so a record may lie
 * outside its cell's parent; points just inside the vertices find the other cells that may contain it. */
static rk_status add_overlapping_cells(rk_context *ctx, rk_cell cell, int resolution, rk_cell_set *out) {
    rk_point vertices[RK_MAX_CELL_VERTICES], center = rk_cell_get_center(cell, resolution);
    RK_TRY(rk_cell_set_insert(ctx, out, rk_cell_from_point(center, out->resolution)));
    size_t count = out->resolution == resolution ? 0 : rk_cell_get_vertices(cell, resolution, vertices);
    for (size_t i = 0; i < count; i++) {
        rk_point inside = rk_point_from_vector(
            rk_vector_add_scaled(rk_vector_from_point(vertices[i]), 0.01, rk_vector_from_point(center)));
        RK_TRY(rk_cell_set_insert(ctx, out, rk_cell_from_point(inside, out->resolution)));
    }
    return RK_OK;
}

rk_status rk_mask_find_exempt_cells(rk_context *ctx, const rk_mask *mask, rk_footprint footprint,
                                    rk_cell_set *out) {
    rk_realm realm = rk_mask_get_realm(mask, footprint);
    if (realm == RK_REALM_ANY && !mask->allowed_region)
        return RK_OK;
    bool is_parent_allowed = false;
    for (size_t i = 0; i < footprint.cell_count; i++) {
        rk_cell parent = footprint.cells[i] / 7;
        if (i == 0 || parent != footprint.cells[i - 1] / 7) {
            rk_cap cap = rk_cell_get_bounding_cap(parent, footprint.resolution - 1);
            cap.radius_km += rk_get_mean_cell_edge_km(out->resolution);
            is_parent_allowed = allows_whole_cap(mask, realm, cap);
        }
        if (!is_parent_allowed)
            RK_TRY(add_overlapping_cells(ctx, footprint.cells[i], footprint.resolution, out));
    }
    return RK_OK;
}

void rk_mask_free(rk_mask *mask) {
    rk_region_free(RK_MOVE(mask->allowed_region));
    rk_region_free(RK_MOVE(mask->study_area));
}
