/* A range is extended over the shore, smoothed, clipped, and cleared of fragments. Smoothing moves each level
 * independently, so overlays with the range restore their nesting. */
#include "ranges/outliner.h"

#include "base/memory.h"
#include "geodata/realm.h"
#include "grid/boundary.h"
#include "grid/outline.h"
#include "grid/planar/overlay.h"
#include "grid/smoothing.h"
#include "ranges/fragments.h"

#include <stdatomic.h>
#include <stdcountof.h>

/* The offsets of the overlays' operands, in degrees, are below a centimeter. They differ, because the
 * operands may share a coastline; and that of a range is less than the gaps that the others open. */
constexpr double SHORE_OFFSET = 1e-8;
constexpr double ALLOWED_AREA_OFFSET = 2.3e-8;
constexpr double STUDY_AREA_OFFSET = 3.7e-8;
constexpr double RANGE_OFFSET = 1e-10;

/* A speck or a pinhole has at most this many cells, and at most this fraction of its set's cells. */
constexpr size_t MAX_SPECK_CELL_COUNT = 3;
constexpr double MAX_SPECK_FRACTION = 0.02;
/* An obscured record is up to this far from the true location, and its cell's center a little farther. */
constexpr double MAX_RECORD_DISPLACEMENT_KM = 35;

constexpr uint32_t CLIP_CACHE_SIZE = 1 << 20;

enum { ALLOWED_AREA, STUDY_AREA, LIMIT_COUNT };

/* An index that has no `edges` was not built, and limits nothing. */
struct rk_outliner {
    const rk_mask *mask;
    rk_edge_index shores[RK_REALM_LIMIT], limits[LIMIT_COUNT];
    _Atomic uint32_t *clip_cache; /* [CLIP_CACHE_SIZE], for is_center_clipped; lock-free; tag * 2 + result */
};

static rk_status build_index(rk_context *ctx, const rk_shape *shape, double offset_degrees,
                             rk_edge_index *out) {
    return shape->ring_count ? rk_edge_index_build(ctx, shape,
                                                   (rk_edge_index_options){.direction = RK_OFFSET_CORNERS,
                                                                           .offset_degrees = offset_degrees,
                                                                           .is_reused = true},
                                                   out)
                             : RK_OK;
}

rk_status rk_outliner_new(rk_context *ctx, const rk_model *model, const rk_mask *mask,
                          const rk_outline_limits *limits, rk_outliner **out) {
    RK_AUTO_PTR(rk_outliner) outliner = nullptr;
    RK_TRY(RK_NEW(outliner, 1));
    outliner->mask = mask;
    RK_TRY(RK_NEW(outliner->clip_cache, CLIP_CACHE_SIZE));
    for (size_t species = 0; species < model->species.count; species++) {
        rk_realm realm = rk_mask_get_realm(mask, rk_footprints_get(&model->footprints, species));
        const rk_shape *shore = nullptr;
        if (realm == RK_REALM_ANY || outliner->shores[realm].edges)
            continue;
        RK_TRY(rk_get_realm_shape(ctx, realm, &shore));
        RK_TRY(build_index(ctx, shore, SHORE_OFFSET, &outliner->shores[realm]));
    }
    RK_TRY(build_index(ctx, &limits->allowed_area, ALLOWED_AREA_OFFSET, &outliner->limits[ALLOWED_AREA]));
    RK_TRY(build_index(ctx, &limits->study_area, STUDY_AREA_OFFSET, &outliner->limits[STUDY_AREA]));
    *out = RK_MOVE(outliner);
    return RK_OK;
}

void rk_outliner_free(rk_outliner *outliner) {
    if (!outliner)
        return;
    for (size_t i = 0; i < RK_REALM_LIMIT; i++)
        rk_edge_index_free(&outliner->shores[i]);
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        rk_edge_index_free(&outliner->limits[i]);
    free((void *)outliner->clip_cache);
    free(outliner);
}

/* The state for one species. */
typedef struct {
    rk_footprint footprint;
    rk_realm realm;
    _Atomic uint32_t *clip_cache;
    const rk_edge_index *clips[LIMIT_COUNT + 1]; /* the user's limits, and then the shore */
    size_t limit_count, clip_count;
    rk_cell_set extended; /* scratch for smooth_cells */

    /* Of the range level. */
    rk_shape unclipped;
    rk_shape islets;           /* recorded cells that the shore data lacks */
    rk_edge_index range_index; /* of the clipped range; built when it is first needed */
    double min_fragment_km2;
} outline_job;

static void outline_job_free(outline_job *job) {
    rk_cell_set_free(&job->extended);
    rk_shape_free(&job->unclipped);
    rk_shape_free(&job->islets);
    rk_edge_index_free(&job->range_index);
}

static rk_status ensure_range_index(rk_context *ctx, outline_job *job, const rk_shape *range) {
    rk_edge_index_options options = {.direction = RK_OFFSET_INWARD, .offset_degrees = RANGE_OFFSET};
    return job->range_index.edges ? RK_OK : rk_edge_index_build(ctx, range, options, &job->range_index);
}

static rk_status clip_shape(rk_context *ctx, const outline_job *job, size_t clip_count, rk_shape *shape) {
    for (size_t i = 0; i < clip_count && shape->ring_count; i++)
        RK_TRY(rk_shape_overlay(ctx, shape, RK_OVERLAY_INTERSECTION, job->clips[i]));
    return RK_OK;
}

/* Returns whether job->clips exclude the center of `cell`. The species of a realm share the results. */
static bool is_center_clipped(const outline_job *job, rk_cell cell, int resolution) {
    uint32_t tag = (cell / CLIP_CACHE_SIZE * RK_REALM_LIMIT + job->realm) * (RK_MAX_RESOLUTION + 1) +
                   (uint32_t)resolution;
    _Atomic uint32_t *entry = &job->clip_cache[(cell + tag * 0x9E3779B9U) % CLIP_CACHE_SIZE];
    uint32_t cached = atomic_load_explicit(entry, memory_order_relaxed);
    if (cached / 2 == tag)
        return cached % 2;
    rk_point center = rk_cell_get_center(cell, resolution);
    bool is_clipped = false;
    for (size_t i = 0; i < countof(job->clips) && i < job->clip_count && !is_clipped; i++)
        is_clipped = !rk_edge_index_contains(job->clips[i], center);
    atomic_store_explicit(entry, tag * 2 + is_clipped, memory_order_relaxed);
    return is_clipped;
}

/* An rk_ring_visitor that adds to job->extended the adjacent cells whose centers will be clipped off. */
static rk_status extend_ring(rk_context *ctx, void *user, const rk_boundary_edge *edges, size_t count) {
    outline_job *job = user;
    for (size_t i = 0; i < count; i++)
        if (is_center_clipped(job, edges[i].outside, job->extended.resolution))
            RK_TRY(rk_cell_set_insert(ctx, &job->extended, edges[i].outside));
    return RK_OK;
}

static bool is_recorded(const void *user, rk_cell cell, int resolution) {
    const rk_footprint *footprint = user;
    return rk_cells_overlap(footprint->cells, footprint->cell_count, footprint->resolution, cell, resolution);
}

/* Fills the zeroed *out with a smooth outline of `cells` that overshoots the boundaries in job->clips. */
static rk_status smooth_cells(rk_context *ctx, outline_job *job, const rk_cell_set *cells, rk_shape *out) {
    RK_TRY(rk_cell_set_copy(ctx, cells, &job->extended));
    if (job->clip_count)
        RK_TRY(rk_cell_set_trace_boundary(ctx, cells, extend_ring, job));
    size_t speck_cell_count = (size_t)(MAX_SPECK_FRACTION * (double)rk_cell_set_count_cells(cells));
    rk_smoothing_options options = {.max_speck_cell_count = RK_MIN(speck_cell_count, MAX_SPECK_CELL_COUNT),
                                    .is_required = is_recorded,
                                    .user = &job->footprint};
    return rk_cell_set_to_smooth_shape(ctx, &job->extended, options, out);
}

/* Returns whether the area of `index` may come within `distance_km` of `center`, in both latitude and
 * longitude. */
static bool is_near_area(const rk_edge_index *index, rk_point center, double distance_km) {
    double half_height = distance_km / RK_KM_PER_DEGREE,
           half_width = half_height / RK_MAX(cos(center.latitude * RK_RADIANS_PER_DEGREE), 1e-3);
    for (int turn = -1; turn <= 1; turn++) {
        double longitude = center.longitude + 360 * turn;
        if (fabs(longitude) - half_width <= 180 &&
            rk_edge_index_may_intersect(index, (rk_box){.west = longitude - half_width,
                                                        .south = center.latitude - half_height,
                                                        .east = longitude + half_width,
                                                        .north = center.latitude + half_height}))
            return true;
    }
    return false;
}

/* Fills job->islets with the recorded cells of `cells` that are off the realm, and too far from `clipped` to
 * be displaced records. They stand for islands or waters that are too small for the shore data. */
static rk_status outline_islets(rk_context *ctx, outline_job *job, const rk_cell_set *cells,
                                const rk_shape *clipped) {
    rk_footprint footprint = job->footprint;
    RK_AUTO(rk_cell_set) islets = {.resolution = footprint.resolution};
    for (size_t i = 0; i < footprint.cell_count; i++) {
        rk_point center = rk_cell_get_center(footprint.cells[i], footprint.resolution);
        if (rk_edge_index_contains(job->clips[job->limit_count], center) ||
            !rk_cell_set_contains(cells, rk_cell_from_point(center, cells->resolution)))
            continue;
        RK_TRY(ensure_range_index(ctx, job, clipped));
        if (!is_near_area(&job->range_index, center, MAX_RECORD_DISPLACEMENT_KM))
            RK_TRY(rk_cell_set_insert(ctx, &islets, footprint.cells[i]));
    }
    if (islets.tile_count == 0)
        return RK_OK;
    rk_edge_index_free(&job->range_index);
    RK_TRY(rk_cell_set_to_smooth_shape(ctx, &islets, (rk_smoothing_options){}, &job->islets));
    return clip_shape(ctx, job, job->limit_count, &job->islets);
}

/* Adds the area of `addition` to `shape`, with a margin of `offset_degrees`. */
static rk_status unite_shapes(rk_context *ctx, rk_shape *shape, const rk_shape *addition,
                              double offset_degrees) {
    RK_AUTO(rk_edge_index) index = {};
    if (addition->ring_count == 0)
        return RK_OK;
    RK_TRY(rk_edge_index_build(
        ctx, addition,
        (rk_edge_index_options){.direction = RK_OFFSET_OUTWARD, .offset_degrees = offset_degrees}, &index));
    return rk_shape_overlay(ctx, shape, RK_OVERLAY_UNION, &index);
}

static rk_status outline_range_level(rk_context *ctx, outline_job *job, const rk_cell_set *cells,
                                     rk_shape *out) {
    RK_TRY(smooth_cells(ctx, job, cells, &job->unclipped));
    RK_TRY(rk_shape_append(ctx, out, &job->unclipped));
    RK_TRY(clip_shape(ctx, job, job->clip_count, out));
    job->min_fragment_km2 = rk_get_min_fragment_km2(out);
    RK_TRY(rk_remove_fragments(ctx,
                               (rk_fragment_filter){.cells = cells,
                                                    .footprint = job->footprint,
                                                    .min_area_km2 = job->min_fragment_km2},
                               out));
    if (job->clip_count == job->limit_count)
        return RK_OK;
    /* The data lacks no sea, so a marine species' records on land are errors, unless it has no others. */
    if (job->realm != RK_REALM_SEA || out->ring_count == 0)
        RK_TRY(outline_islets(ctx, job, cells, out));
    return unite_shapes(ctx, out, &job->islets, RANGE_OFFSET);
}

static rk_status outline_possible_level(rk_context *ctx, outline_job *job, const rk_cell_set *cells,
                                        const rk_shape *range, rk_shape *out) {
    RK_TRY(smooth_cells(ctx, job, cells, out));
    RK_TRY(unite_shapes(ctx, out, &job->unclipped, RANGE_OFFSET));
    RK_TRY(clip_shape(ctx, job, job->clip_count, out));
    RK_TRY(unite_shapes(ctx, out, &job->islets, 2 * RANGE_OFFSET));
    return rk_remove_fragments(ctx,
                               (rk_fragment_filter){.cells = cells,
                                                    .footprint = job->footprint,
                                                    .min_area_km2 = job->min_fragment_km2,
                                                    .required = range},
                               out);
}

static rk_status outline_inner_level(rk_context *ctx, outline_job *job, const rk_cell_set *cells,
                                     const rk_shape *range, rk_shape *out) {
    RK_TRY(ensure_range_index(ctx, job, range));
    RK_TRY(smooth_cells(ctx, job, cells, out));
    RK_TRY(rk_shape_overlay(ctx, out, RK_OVERLAY_INTERSECTION, &job->range_index));
    return rk_remove_fragments(ctx,
                               (rk_fragment_filter){.cells = cells,
                                                    .footprint = job->footprint,
                                                    .min_area_km2 = rk_get_min_fragment_km2(out)},
                               out);
}

rk_status rk_outline_range(rk_context *ctx, const rk_outliner *outliner, rk_footprint footprint,
                           const rk_range *range, size_t set_count, rk_shape *shapes) {
    if (!outliner) {
        for (size_t set = 0; set < set_count; set++)
            if (range->sets[set].tile_count)
                RK_TRY(rk_cell_set_to_shape(ctx, &range->sets[set], &shapes[set]));
        return RK_OK;
    }
    rk_realm realm = rk_mask_get_realm(outliner->mask, footprint);
    RK_AUTO(outline_job) job = {.footprint = footprint, .realm = realm, .clip_cache = outliner->clip_cache};
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        if (outliner->limits[i].edges)
            job.clips[job.limit_count++] = &outliner->limits[i];
    job.clips[job.limit_count] = &outliner->shores[realm];
    job.clip_count = job.limit_count + (outliner->shores[realm].edges != nullptr);

    const rk_shape *range_shape = &shapes[RK_LEVEL_RANGE];
    static_assert(RK_LEVEL_RANGE == 0, "the other sets need the range's outline");
    for (size_t set = 0; set < set_count; set++) {
        const rk_cell_set *cells = &range->sets[set];
        if (cells->tile_count == 0)
            continue;
        if (set == RK_LEVEL_RANGE)
            RK_TRY(outline_range_level(ctx, &job, cells, &shapes[set]));
        else if (set == RK_LEVEL_POSSIBLE)
            RK_TRY(outline_possible_level(ctx, &job, cells, range_shape, &shapes[set]));
        else
            RK_TRY(outline_inner_level(ctx, &job, cells, range_shape, &shapes[set]));
    }
    return RK_OK;
}
