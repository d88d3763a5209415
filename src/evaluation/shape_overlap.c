/* Works in the cylindrical equal-area projection, where edges are taken to be straight. A slab is the zone
 * between two parallels. If no edge ends or crosses another within a slab, the covered length is linear in y,
 * so the slab's midline gives the exact area. Other slabs are split until that holds or their error bound is
 * negligible. */
#include "evaluation/shape_overlap.h"

#include "base/memory.h"

#include <math.h>

/* The largest error bound of a slab, as a fraction of the area of the smaller shape in it. */
constexpr double SLAB_TOLERANCE = 2e-6;

enum { PREDICTED_SHAPE, ACTUAL_SHAPE, SHAPE_COUNT };

/* x is in radians of longitude, and y in km2 per radian. */
typedef struct {
    double south_x, south_y, north_x, north_y;
    int shape;
    int depth_change; /* 1 if an eastward path enters a polygon at this edge, and -1 if it leaves one */
} edge;

typedef struct {
    double x;
    const edge *edge;
} crossing;

typedef struct {
    edge *edges;
    size_t edge_count;
    crossing *crossings;            /* scratch, with a capacity of edge_count */
    double tolerances[SHAPE_COUNT]; /* km2 */
    rk_overlap_sizes sums;
} integration;

static void integration_free(integration *job) {
    free(job->edges);
    free(job->crossings);
}

/* Appends the edges of `ring`, and returns its area, which is negative for a hole. */
static double add_ring_edges(integration *job, const rk_point *points, const rk_ring *ring, int shape) {
    edge *edges = job->edges + job->edge_count;
    size_t count = ring->point_count - 1;
    double x = points[0].longitude * M_PI / 180, y = rk_compute_zone_area_km2(points[0].latitude);
    double origin_x = x, signed_area = 0;
    for (size_t i = 0; i < count; i++) {
        double next_x = points[i + 1].longitude * M_PI / 180,
               next_y = rk_compute_zone_area_km2(points[i + 1].latitude);
        edges[i] =
            y < next_y ? (edge){x, y, next_x, next_y, shape, -1} : (edge){next_x, next_y, x, y, shape, 1};
        signed_area += ((x + next_x) / 2 - origin_x) * (next_y - y);
        x = next_x;
        y = next_y;
    }
    for (size_t i = 0; (signed_area < 0) != ring->is_hole && i < count; i++)
        edges[i].depth_change *= -1;
    job->edge_count += count;
    return ring->is_hole ? -fabs(signed_area) : fabs(signed_area);
}

/* `line` must not be horizontal. */
static double interpolate_x(const edge *line, double y) {
    return line->south_x +
           (line->north_x - line->south_x) * ((y - line->south_y) / (line->north_y - line->south_y));
}

typedef struct {
    double south, north;
    size_t edge_count; /* of the edges that intersect its interior, which are first in integration.edges */
    double vertex_y;   /* of the interior vertex that is nearest to the midline; INFINITY if there is none */
    bool is_within_tolerance;
} slab;

static double select_nearest_interior_y(const slab *zone, double y) {
    double middle = (zone->south + zone->north) / 2;
    return y > zone->south && y < zone->north && fabs(y - middle) < fabs(zone->vertex_y - middle)
               ? y
               : zone->vertex_y;
}

/* Describes the slab from `south` to `north`, and moves its edges to the front of the first
 * `candidate_count`.
 */
static slab select_slab_edges(integration *job, size_t candidate_count, double south, double north) {
    slab zone = {.south = south, .north = north, .vertex_y = INFINITY};
    double x_variation = 0, tolerance = INFINITY;
    for (size_t i = 0; i < candidate_count; i++) {
        edge line = job->edges[i];
        if (line.north_y <= south || line.south_y >= north)
            continue;
        job->edges[i] = job->edges[zone.edge_count];
        job->edges[zone.edge_count++] = line;
        double height = line.north_y - line.south_y,
               clipped_height = RK_MIN(line.north_y, north) - RK_MAX(line.south_y, south);
        x_variation +=
            fabs(line.north_x - line.south_x) * (clipped_height < height ? clipped_height / height : 1);
        tolerance = RK_MIN(tolerance, job->tolerances[line.shape]);
        zone.vertex_y = select_nearest_interior_y(&zone, line.south_y);
        zone.vertex_y = select_nearest_interior_y(&zone, line.north_y);
    }
    zone.is_within_tolerance = x_variation * (north - south) <= tolerance;
    return zone;
}

static int compare_crossings(const void *a, const void *b) {
    return RK_COMPARE(((const crossing *)a)->x, ((const crossing *)b)->x);
}

/* Fills job->crossings with those of the parallel `y`, from west to east, and returns their count. */
static size_t find_crossings(integration *job, size_t edge_count, double y) {
    size_t count = 0;
    for (const edge *line = job->edges; line < job->edges + edge_count; line++)
        if (line->south_y <= y && y < line->north_y)
            job->crossings[count++] = (crossing){interpolate_x(line, y), line};
    qsort(job->crossings, count, sizeof *job->crossings, compare_crossings);
    return count;
}

/* Returns whether the edges of the `count` crossings have the same order on the parallel `y`. */
static bool is_ordered_at(const crossing *crossings, size_t count, double y) {
    for (size_t i = 1; i < count; i++)
        if (interpolate_x(crossings[i - 1].edge, y) > interpolate_x(crossings[i].edge, y))
            return false;
    return true;
}

static void add_span_areas(integration *job, size_t crossing_count, double height) {
    int depths[SHAPE_COUNT] = {};
    for (size_t i = 0; i + 1 < crossing_count; i++) {
        const crossing *west = &job->crossings[i];
        double area = (west[1].x - west->x) * height;
        depths[west->edge->shape] += west->edge->depth_change;
        bool is_predicted = depths[PREDICTED_SHAPE] > 0, is_actual = depths[ACTUAL_SHAPE] > 0;
        job->sums.predicted += is_predicted ? area : 0;
        job->sums.actual += is_actual ? area : 0;
        job->sums.shared += is_predicted && is_actual ? area : 0;
    }
}

/* The recursion is shallow: any two successive splits halve the height or leave no interior vertex. */
// NOLINTNEXTLINE(misc-no-recursion)
static void integrate_slab(integration *job, size_t candidate_count, double south, double north) {
    slab zone = select_slab_edges(job, candidate_count, south, north);
    double middle = (south + north) / 2;
    bool has_vertex = isfinite(zone.vertex_y),
         is_final = zone.is_within_tolerance || middle <= south || middle >= north;
    if (is_final || !has_vertex) {
        size_t count = find_crossings(job, zone.edge_count, middle);
        if (is_final ||
            (is_ordered_at(job->crossings, count, south) && is_ordered_at(job->crossings, count, north))) {
            add_span_areas(job, count, north - south);
            return;
        }
    }
    double split_y = has_vertex ? zone.vertex_y : middle;
    integrate_slab(job, zone.edge_count, south, split_y);
    integrate_slab(job, zone.edge_count, split_y, north);
}

rk_status rk_compute_shape_overlap(rk_context *ctx, const rk_shape *predicted, const rk_shape *actual,
                                   rk_overlap_sizes *out) {
    /* Limits the work for a degenerate shape. It is one square meter. */
    constexpr double min_area_km2 = 1e-6;
    RK_AUTO(integration) job = {};
    RK_TRY(RK_NEW(job.edges, predicted->point_count + actual->point_count));
    RK_TRY(RK_NEW(job.crossings, predicted->point_count + actual->point_count));
    for (int index = 0; index < SHAPE_COUNT; index++) {
        const rk_shape *shape = index == PREDICTED_SHAPE ? predicted : actual;
        double area_km2 = 0;
        for (size_t i = 0; i < shape->ring_count; i++)
            area_km2 +=
                add_ring_edges(&job, shape->points + shape->rings[i].first_point, &shape->rings[i], index);
        job.tolerances[index] = SLAB_TOLERANCE * RK_MAX(area_km2, min_area_km2);
    }
    integrate_slab(&job, job.edge_count, rk_compute_zone_area_km2(-90), rk_compute_zone_area_km2(90));
    *out = job.sums;
    return RK_OK;
}
