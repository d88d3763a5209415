#include "grid/planar/antimeridian.h"

#include "base/memory.h"
#include "grid/planar/ring_nesting.h"
#include "grid/sphere.h"

/* Near a pole a great circle curves sharply on the plane, so segments that span more longitude are
 * bisected. */
constexpr double MAX_SEGMENT_DEGREES = 1;
constexpr int MAX_BISECTION_DEPTH = 24;

typedef struct {
    rk_point *points;
    size_t count, capacity;
} polyline;

/* The part of a ring between two consecutive crossings of the antimeridian. */
typedef struct {
    size_t first, count;
    double entry, exit; /* from get_border_position */
    bool is_joined;
} ring_arc;

typedef struct {
    polyline line, arc_points;
    ring_arc *arcs;
    size_t arc_count, arc_capacity;
    rk_shape planar_rings;
} ring_splitter;

static void ring_splitter_free(ring_splitter *splitter) {
    free(splitter->line.points);
    free(splitter->arc_points.points);
    free(splitter->arcs);
    rk_shape_free(&splitter->planar_rings);
}

static rk_status append_point(rk_context *ctx, polyline *line, rk_point point) {
    RK_TRY(RK_RESERVE(line->points, line->capacity, line->count + 1));
    line->points[line->count++] = point;
    return RK_OK;
}

static rk_status append_great_circle(rk_context *ctx, polyline *line, rk_point to) {
    rk_point targets[MAX_BISECTION_DEPTH] = {to};
    for (size_t depth = 1; depth > 0;) {
        rk_point from = line->points[line->count - 1], target = targets[depth - 1];
        double longitude_span = fabs(target.longitude - from.longitude);
        if (RK_MIN(longitude_span, 360 - longitude_span) > MAX_SEGMENT_DEGREES && depth < MAX_BISECTION_DEPTH)
            targets[depth++] = rk_point_from_vector(
                rk_vector_add_scaled(rk_vector_from_point(from), 1, rk_vector_from_point(target)));
        else
            RK_TRY(append_point(ctx, line, targets[--depth]));
    }
    return RK_OK;
}

static bool is_antimeridian_crossing(const rk_point *segment) {
    return fabs(segment[1].longitude - segment[0].longitude) > 180;
}

/* Returns the point at which a `segment` (two points) that crosses the antimeridian leaves the plane. */
static rk_point get_exit_point(const rk_point *segment) {
    double exit_longitude = segment[0].longitude > 0 ? 180 : -180;
    double before = fabs(exit_longitude - segment[0].longitude),
           after = fabs(exit_longitude + segment[1].longitude);
    double fraction = before + after > 0 ? before / (before + after) : 0;
    return (rk_point){exit_longitude,
                      segment[0].latitude + fraction * (segment[1].latitude - segment[0].latitude)};
}

/* Parameterizes the border of the plane counterclockwise: 0 to 180 northward along longitude 180, then 180 to
 * 360 southward along longitude -180. */
static double get_border_position(rk_point point) {
    return point.longitude > 0 ? 90 + point.latitude : 270 - point.latitude;
}

/* Adds the arc of splitter->line from the crossing at segment *segment to the next crossing, and advances
 * *segment to that crossing. */
static rk_status extract_arc(rk_context *ctx, ring_splitter *splitter, size_t *segment) {
    polyline *arc_points = &splitter->arc_points;
    size_t first = arc_points->count;
    rk_point entry = get_exit_point(splitter->line.points + *segment);
    entry.longitude = -entry.longitude;
    RK_TRY(append_point(ctx, arc_points, entry));
    do {
        *segment = (*segment + 1) % (splitter->line.count - 1);
        RK_TRY(append_point(ctx, arc_points, splitter->line.points[*segment]));
    } while (!is_antimeridian_crossing(splitter->line.points + *segment));
    rk_point exit = get_exit_point(splitter->line.points + *segment);
    RK_TRY(append_point(ctx, arc_points, exit));
    RK_TRY(RK_RESERVE(splitter->arcs, splitter->arc_capacity, splitter->arc_count + 1));
    splitter->arcs[splitter->arc_count++] = (ring_arc){.first = first,
                                                       .count = arc_points->count - first,
                                                       .entry = get_border_position(entry),
                                                       .exit = get_border_position(exit)};
    return RK_OK;
}

static rk_status split_ring(rk_context *ctx, ring_splitter *splitter, const rk_point *points, size_t count) {
    splitter->line.count = 0;
    RK_TRY(append_point(ctx, &splitter->line, points[0]));
    for (size_t i = 1; i < count; i++)
        RK_TRY(append_great_circle(ctx, &splitter->line, points[i]));
    size_t start = 0;
    while (start + 1 < splitter->line.count && !is_antimeridian_crossing(splitter->line.points + start))
        start++;
    if (start + 1 == splitter->line.count)
        return rk_shape_add_ring(ctx, &splitter->planar_rings, splitter->line.points, splitter->line.count,
                                 false);
    size_t segment = start;
    do
        RK_TRY(extract_arc(ctx, splitter, &segment));
    while (segment != start);
    return RK_OK;
}

/* Appends to `line` the polar edges of the plane that lie between the border positions `from` and `to`. */
static rk_status append_border_path(rk_context *ctx, polyline *line, double from, double to) {
    for (int pole_position = 180; pole_position < (to > from ? to : to + 360); pole_position += 180) {
        double pole_sign = pole_position % 360 ? 1 : -1;
        for (int longitude = 180; pole_position > from && longitude >= -180; longitude -= 90)
            RK_TRY(append_point(ctx, line, (rk_point){pole_sign * longitude, pole_sign * 90}));
    }
    return RK_OK;
}

static int compare_entries(const void *a, const void *b) {
    return RK_COMPARE(((const ring_arc *)a)->entry, ((const ring_arc *)b)->entry);
}

/* Joins the arcs into planar rings. With the area on the left, each arc's exit connects counterclockwise
 * along the border of the plane to the next entry. */
static rk_status join_arcs(rk_context *ctx, ring_splitter *splitter) {
    qsort(splitter->arcs, splitter->arc_count, sizeof *splitter->arcs, compare_entries);
    for (size_t start = 0; start < splitter->arc_count; start++) {
        splitter->line.count = 0;
        for (ring_arc *arc = &splitter->arcs[start], *next = nullptr; !arc->is_joined; arc = next) {
            arc->is_joined = true;
            for (size_t i = 0; i < arc->count; i++)
                RK_TRY(append_point(ctx, &splitter->line, splitter->arc_points.points[arc->first + i]));
            size_t next_index = 0;
            while (next_index < splitter->arc_count && splitter->arcs[next_index].entry <= arc->exit)
                next_index++;
            next = &splitter->arcs[next_index < splitter->arc_count ? next_index : 0];
            RK_TRY(append_border_path(ctx, &splitter->line, arc->exit, next->entry));
        }
        RK_TRY(rk_shape_add_ring(ctx, &splitter->planar_rings, splitter->line.points, splitter->line.count,
                                 false));
    }
    return RK_OK;
}

rk_status rk_split_at_antimeridian(rk_context *ctx, const rk_shape *rings, bool contains_north_pole,
                                   rk_shape *out) {
    RK_AUTO(ring_splitter) splitter = {};
    for (size_t i = 0; i < rings->ring_count; i++)
        RK_TRY(split_ring(ctx, &splitter, rings->points + rings->rings[i].first_point,
                          rings->rings[i].point_count));
    if (splitter.arc_count) {
        RK_TRY(join_arcs(ctx, &splitter));
    } else if (contains_north_pole) {
        /* No ring crosses the antimeridian, so the entire border of the plane is inside the area. */
        splitter.line.count = 0;
        RK_TRY(append_border_path(ctx, &splitter.line, 90, 90));
        RK_TRY(
            rk_shape_add_ring(ctx, &splitter.planar_rings, splitter.line.points, splitter.line.count, false));
    }
    return rk_group_holes_with_shells(ctx, &splitter.planar_rings, out);
}
