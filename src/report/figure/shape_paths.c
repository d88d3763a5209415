#include "report/figure/shape_paths.h"

#include "base/memory.h"

/* Edges are straight in longitude and latitude, so long ones are subdivided before projection. */
constexpr double STEP_DEGREES = 0.5;
/* The simplification tolerance, and the margin outside the frame in which vertices are kept; in points. */
constexpr double TOLERANCE = 0.1;
constexpr double BLEED = 3;
/* The azimuthal projection maps the antipode to a circle of this radius, the rim. */
constexpr double RIM_RADIUS = 2;
constexpr double RIM_STEP = 0.2;

typedef struct {
    rk_xy position;
    bool is_hidden; /* the segment that ends here is omitted from the outline */
    bool is_kept;   /* by simplification */
} vertex;

typedef struct {
    const rk_view *view;
    double min_ring_size;
    vertex *vertices;
    size_t count, capacity;
    rk_shape_paths *out;
} ring_buffer;

static rk_status append_vertex(rk_context *ctx, ring_buffer *ring, rk_xy position, bool is_hidden) {
    RK_TRY(RK_RESERVE(ring->vertices, ring->capacity, ring->count + 1));
    ring->vertices[ring->count++] = (vertex){position, is_hidden, false};
    return RK_OK;
}

static rk_status append_rim_arc(rk_context *ctx, ring_buffer *ring, double from, double arc_angle) {
    size_t step_count = (size_t)ceil(fabs(arc_angle) / RIM_STEP);
    for (size_t i = 0; step_count && i <= step_count; i++) {
        double angle = from + arc_angle * (double)i / (double)step_count;
        RK_TRY(append_vertex(ctx, ring, (rk_xy){RIM_RADIUS * cos(angle), RIM_RADIUS * sin(angle)}, true));
    }
    return RK_OK;
}

/* A segment that passes the antipode would cross the plane, so it is routed along the rim. */
static rk_status append_projected_point(rk_context *ctx, ring_buffer *ring, rk_point point, bool is_hidden) {
    rk_xy position = rk_view_project(ring->view, point),
          last = ring->count ? ring->vertices[ring->count - 1].position : position;
    if (!ring->view->is_world && fabs(position.x - last.x) + fabs(position.y - last.y) > RIM_STEP) {
        double from = atan2(last.y, last.x);
        RK_TRY(append_rim_arc(ctx, ring, from, remainder(atan2(position.y, position.x) - from, 2 * M_PI)));
    }
    return append_vertex(ctx, ring, position, is_hidden);
}

static bool is_artificial_edge(rk_point from, rk_point to) {
    return (from.longitude == to.longitude && fabs(to.longitude) == 180) ||
           (from.latitude == to.latitude && fabs(to.latitude) == 90);
}

static rk_status project_ring(rk_context *ctx, ring_buffer *ring, const rk_point *points, size_t count,
                              double shift) {
    ring->count = 0;
    for (size_t i = 0; i < count; i++) {
        rk_point from = points[i ? i - 1 : 0], to = points[i];
        double east = to.longitude - from.longitude, north = to.latitude - from.latitude;
        size_t step_count = 1 + (size_t)(RK_MAX(fabs(east), fabs(north)) / STEP_DEGREES);
        for (size_t step = 1; step <= step_count; step++) {
            double fraction = (double)step / (double)step_count;
            rk_point point = {from.longitude + fraction * east + shift, from.latitude + fraction * north};
            double center_offset =
                fabs(point.longitude - ring->view->center.longitude) - fabs(east) / (double)step_count;
            RK_TRY(append_projected_point(ctx, ring, point,
                                          is_artificial_edge(from, to) ||
                                              (ring->view->is_world && center_offset > 180)));
        }
    }
    return RK_OK;
}

/* A ring that contains the antipode is inverted by the projection. The projection is equal-area, so the
 * ring's projected area then differs from `true_km2` by the area of the sphere. Returns the signed angle of
 * the rim circle that it needs as an outer ring, or 0 for any other ring. */
static double compute_missing_rim_angle(const ring_buffer *ring, double true_km2) {
    double excess = -true_km2 / rk_compute_zone_area_km2(90);
    for (size_t i = 1; i < ring->count; i++) {
        rk_xy from = ring->vertices[i - 1].position, to = ring->vertices[i].position;
        excess += (from.x * to.y - to.x * from.y) / 2;
    }
    return fabs(excess) < 2 * M_PI ? 0 : -copysign(2 * M_PI, excess);
}

/* Returns the Cohen-Sutherland outcode: one bit for each side of `frame` that `position` lies outside. */
static unsigned compute_outcode(rk_frame frame, rk_xy position) {
    return (position.x < frame.left - BLEED ? 1U : 0) | (position.x > frame.right + BLEED ? 2U : 0) |
           (position.y < frame.top - BLEED ? 4U : 0) | (position.y > frame.bottom + BLEED ? 8U : 0);
}

/* Converts the ring to page coordinates, and reduces each run of vertices outside one side of the frame to
 * one segment. Returns the ring's extent in points, or 0 if all of it is outside one side. */
static double crop_ring(ring_buffer *ring) {
    vertex *vertices = ring->vertices;
    size_t kept = 0;
    unsigned last = 0, second_last = 0, common = ~0U;
    double size = 0;
    for (size_t i = 0; i < ring->count; i++) {
        vertex next = {rk_view_plane_to_page(ring->view, vertices[i].position), vertices[i].is_hidden, false};
        unsigned outcode = compute_outcode(ring->view->frame, next.position);
        next.is_hidden |= (outcode & last) != 0;
        if (outcode & last & second_last)
            kept--;
        else
            second_last = last;
        last = outcode;
        common &= outcode;
        vertices[kept++] = next;
        size = RK_MAX(size, fabs(next.position.x - vertices[0].position.x) +
                                fabs(next.position.y - vertices[0].position.y));
    }
    ring->count = kept;
    return common ? 0 : size;
}

static double compute_squared_segment_distance(rk_xy position, rk_xy from, rk_xy to) {
    double x = to.x - from.x, y = to.y - from.y, length = x * x + y * y;
    double along = length > 0 ? ((position.x - from.x) * x + (position.y - from.y) * y) / length : 0;
    along = RK_CLAMP(along, 0, 1);
    x = from.x + along * x - position.x;
    y = from.y + along * y - position.y;
    return x * x + y * y;
}

/* Douglas-Peucker simplification, which sets `is_kept`. The flags already set replace the recursion stack. */
static void simplify_ring(vertex *vertices, size_t count) {
    constexpr size_t MAX_RUN_LENGTH = 1024;
    for (size_t i = 0; i < count; i++)
        vertices[i].is_kept =
            i % MAX_RUN_LENGTH == 0 || i + 1 == count || vertices[i].is_hidden != vertices[i + 1].is_hidden;
    for (size_t first = 0; first + 1 < count;) {
        size_t last = first + 1, farthest = first;
        while (!vertices[last].is_kept)
            last++;
        double max_squared_distance = TOLERANCE * TOLERANCE;
        for (size_t i = first + 1; i < last; i++) {
            double squared_distance = compute_squared_segment_distance(
                vertices[i].position, vertices[first].position, vertices[last].position);
            farthest = squared_distance > max_squared_distance ? i : farthest;
            max_squared_distance = RK_MAX(max_squared_distance, squared_distance);
        }
        vertices[farthest].is_kept = true;
        first = farthest == first ? last : first;
    }
}

static rk_status append_path_point(rk_context *ctx, rk_path *path, bool is_move, rk_xy position) {
    RK_TRY(RK_RESERVE(path->data, path->capacity, path->count + 2));
    path->data[path->count++] =
        (cairo_path_data_t){.header = {is_move ? CAIRO_PATH_MOVE_TO : CAIRO_PATH_LINE_TO, 2}};
    path->data[path->count++] = (cairo_path_data_t){.point = {position.x, position.y}};
    return RK_OK;
}

static rk_status emit_ring(rk_context *ctx, ring_buffer *ring, bool is_reversed) {
    const vertex *vertices = ring->vertices;
    if (!vertices || crop_ring(ring) <= ring->min_ring_size)
        return RK_OK;
    simplify_ring(ring->vertices, ring->count);
    bool is_drawing = false;
    for (size_t i = 0, previous = 0; i < ring->count; i++) {
        const vertex *corner = &vertices[is_reversed ? ring->count - 1 - i : i];
        if (corner->is_kept)
            RK_TRY(append_path_point(ctx, &ring->out->fill, i == 0, corner->position));
        if (i == 0 || !vertices[i].is_kept)
            continue;
        if (!vertices[i].is_hidden && !is_drawing)
            RK_TRY(append_path_point(ctx, &ring->out->outline, true, vertices[previous].position));
        if (!vertices[i].is_hidden)
            RK_TRY(append_path_point(ctx, &ring->out->outline, false, vertices[i].position));
        is_drawing = !vertices[i].is_hidden;
        previous = i;
    }
    return RK_OK;
}

static rk_status convert_ring(rk_context *ctx, ring_buffer *ring, rk_box view_bounds, const rk_point *points,
                              rk_ring source) {
    rk_box box = rk_compute_bounding_box(points, source.point_count);
    if (box.north < view_bounds.south || box.south > view_bounds.north)
        return RK_OK;
    for (int shift = -360; shift <= 360; shift += 360) {
        if (box.east + shift <= view_bounds.west || box.west + shift >= view_bounds.east)
            continue;
        double area_km2 = rk_compute_ring_area_km2(points, source.point_count);
        bool is_reversed = (area_km2 < 0) != source.is_hole;
        RK_TRY(project_ring(ctx, ring, points, source.point_count, shift));
        double arc_angle = ring->view->is_world ? 0 : compute_missing_rim_angle(ring, area_km2);
        RK_TRY(emit_ring(ctx, ring, is_reversed));
        ring->count = 0;
        RK_TRY(append_rim_arc(ctx, ring, 0, arc_angle));
        RK_TRY(emit_ring(ctx, ring, is_reversed));
        /* A ring can appear twice only in a world view, once at each edge. */
        if (!ring->view->is_world)
            break;
    }
    return RK_OK;
}

rk_status rk_project_shape(rk_context *ctx, const rk_view *view, const rk_shape *shape, double min_ring_size,
                           rk_shape_paths *out) {
    rk_status status = RK_OK;
    ring_buffer ring = {.view = view, .min_ring_size = min_ring_size, .out = out};
    rk_box view_bounds = rk_view_get_bounds(view);
    for (size_t i = 0; i < shape->ring_count && status == RK_OK; i++)
        status = convert_ring(ctx, &ring, view_bounds, shape->points + shape->rings[i].first_point,
                              shape->rings[i]);
    free(ring.vertices);
    return status;
}

void rk_shape_paths_free(rk_shape_paths *paths) {
    free(paths->fill.data);
    free(paths->outline.data);
    *paths = (rk_shape_paths){};
}

void rk_append_path(cairo_t *canvas, const rk_path *path) {
    cairo_append_path(canvas, &(cairo_path_t){CAIRO_STATUS_SUCCESS, path->data, (int)path->count});
}
