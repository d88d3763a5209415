/* The Weiler-Atherton algorithm: each ring of the result follows one operand to the next crossing, and
 * continues there along the other. */
#include "grid/planar/overlay.h"

#include "base/memory.h"
#include "grid/planar/ring_nesting.h"

/* Smaller rings, in square degrees (about 100 m²), are artifacts of the operand's offset. */
constexpr double MIN_RING_AREA = 1e-8;

enum { SUBJECT, OPERAND, SIDE_COUNT };

/* The arrays have an item for each side. */
typedef struct {
    rk_point point;
    size_t edges[SIDE_COUNT], rings[SIDE_COUNT];
    size_t next[SIDE_COUNT];      /* the following crossing on the ring */
    bool is_wrapping[SIDE_COUNT]; /* the ring's first point lies before `next` */
    double fractions[SIDE_COUNT];
    bool is_entry; /* the subject enters the operand here */
    bool is_visited;
} crossing;

typedef struct {
    const rk_shape *shapes[SIDE_COUNT];
    const rk_edge_index *operand;
    bool is_union;
    crossing *crossings;
    size_t crossing_count, crossing_capacity;
    bool *is_ring_crossed[SIDE_COUNT];
    rk_point *points; /* of the ring in progress */
    size_t point_count, point_capacity;
    rk_shape rings; /* of the result, in any order */
} overlay;

static void overlay_free(overlay *state) {
    free(state->crossings);
    free(state->is_ring_crossed[SUBJECT]);
    free(state->is_ring_crossed[OPERAND]);
    free(state->points);
    rk_shape_free(&state->rings);
}

/* Returns a value that is positive if `point` is on the left of `segment`. */
static double get_orientation(const rk_point *segment, rk_point point) {
    return (segment[1].longitude - segment[0].longitude) * (point.latitude - segment[0].latitude) -
           (segment[1].latitude - segment[0].latitude) * (point.longitude - segment[0].longitude);
}

static rk_status add_crossing(rk_context *ctx, overlay *state, size_t subject_edge, size_t operand_edge) {
    const rk_point *subject = state->shapes[SUBJECT]->points + subject_edge,
                   *operand = state->shapes[OPERAND]->points + operand_edge;
    double operand_start = get_orientation(subject, operand[0]),
           operand_end = get_orientation(subject, operand[1]);
    if ((operand_start > 0) == (operand_end > 0))
        return RK_OK;
    double start = get_orientation(operand, subject[0]), end = get_orientation(operand, subject[1]);
    if ((start > 0) == (end > 0))
        return RK_OK;
    /* An edge is a candidate once for each of its bins. */
    for (size_t i = state->crossing_count; i > 0 && state->crossings[i - 1].edges[SUBJECT] == subject_edge;
         i--)
        if (state->crossings[i - 1].edges[OPERAND] == operand_edge)
            return RK_OK;
    double fraction = start / (start - end);
    RK_TRY(RK_RESERVE(state->crossings, state->crossing_capacity, state->crossing_count + 1));
    state->crossings[state->crossing_count++] =
        (crossing){.point = {subject[0].longitude + fraction * (subject[1].longitude - subject[0].longitude),
                             subject[0].latitude + fraction * (subject[1].latitude - subject[0].latitude)},
                   .edges = {subject_edge, operand_edge},
                   .fractions = {fraction, operand_start / (operand_start - operand_end)},
                   .is_entry = end > 0};
    return RK_OK;
}

static rk_status find_ring_crossings(rk_context *ctx, overlay *state, rk_ring ring) {
    for (size_t edge = ring.first_point; edge + 1 < ring.first_point + ring.point_count; edge++) {
        const rk_point *segment = state->shapes[SUBJECT]->points + edge;
        size_t from = rk_edge_index_get_row(state->operand, segment[0].latitude),
               to = rk_edge_index_get_row(state->operand, segment[1].latitude), i = 0, end = 0;
        for (size_t row = RK_MIN(from, to); row <= RK_MAX(from, to); row++)
            for (rk_edge_index_find_candidates(state->operand, segment, row, &i, &end); i < end; i++)
                RK_TRY(add_crossing(ctx, state, edge, state->operand->edges[i]));
    }
    return RK_OK;
}

typedef struct {
    size_t edge, crossing_index;
    double fraction;
} ring_position;

static int compare_positions(const void *a, const void *b) {
    const ring_position *left = a, *right = b;
    return left->edge != right->edge ? RK_COMPARE(left->edge, right->edge)
                                     : RK_COMPARE(left->fraction, right->fraction);
}

/* Links the crossings in their order along the rings of `side`. */
static rk_status link_crossings(rk_context *ctx, overlay *state, size_t side) {
    const rk_shape *shape = state->shapes[side];
    size_t count = state->crossing_count;
    RK_AUTO_FREE ring_position *positions = nullptr;
    RK_TRY(RK_NEW(positions, count));
    RK_TRY(RK_NEW(state->is_ring_crossed[side], shape->ring_count));
    for (size_t i = 0; i < count; i++)
        positions[i] =
            (ring_position){state->crossings[i].edges[side], i, state->crossings[i].fractions[side]};
    qsort(positions, count, sizeof *positions, compare_positions);
    for (size_t i = 0, ring = 0, ring_start = 0; i < count; i++) {
        while (positions[i].edge >= shape->rings[ring].first_point + shape->rings[ring].point_count)
            ring++;
        state->is_ring_crossed[side][ring] = true;
        crossing *current = &state->crossings[positions[i].crossing_index];
        bool is_last = i + 1 == count || positions[i + 1].edge >=
                                             shape->rings[ring].first_point + shape->rings[ring].point_count;
        current->rings[side] = ring;
        current->is_wrapping[side] = is_last;
        current->next[side] = positions[is_last ? ring_start : i + 1].crossing_index;
        ring_start = is_last ? i + 1 : ring_start;
    }
    return RK_OK;
}

/* Appends `count` points to the ring in progress, limited to the bounds of the plane. */
static rk_status append_points(rk_context *ctx, overlay *state, const rk_point *points, size_t count) {
    RK_TRY(RK_RESERVE(state->points, state->point_capacity, state->point_count + count));
    for (size_t i = 0; i < count; i++)
        state->points[state->point_count++] =
            (rk_point){RK_CLAMP(points[i].longitude, -180, 180), RK_CLAMP(points[i].latitude, -90, 90)};
    return RK_OK;
}

/* Removes each point that lies on the antimeridian between two others there. Limiting the operand's points to
 * the plane may have reversed their order. */
static void merge_border_edges(overlay *state) {
    rk_point *points = state->points;
    size_t count = 0;
    double first = points[0].longitude, previous = points[state->point_count - 1].longitude;
    for (size_t i = 0; i < state->point_count; i++) {
        double longitude = points[i].longitude,
               next = i + 1 < state->point_count ? points[i + 1].longitude : first;
        if (fabs(longitude) < 180 || longitude != previous || longitude != next)
            points[count++] = points[i];
        previous = longitude;
    }
    state->point_count = count;
}

/* Moves the ring in progress, which is open, to the result. */
static rk_status finish_ring(rk_context *ctx, overlay *state) {
    merge_border_edges(state);
    size_t count = RK_MOVE(state->point_count);
    return fabs(rk_compute_planar_ring_area(state->points, count)) < MIN_RING_AREA
               ? RK_OK
               : rk_shape_add_ring(ctx, &state->rings, state->points, count, false);
}

static rk_status trace_ring(rk_context *ctx, overlay *state, crossing *current) {
    while (!current->is_visited) {
        size_t side = current->is_entry != state->is_union ? SUBJECT : OPERAND;
        crossing *next = &state->crossings[current->next[side]];
        const rk_point *points = state->shapes[side]->points;
        size_t first = current->edges[side] + 1;
        current->is_visited = true;
        RK_TRY(append_points(ctx, state, &current->point, 1));
        if (current->is_wrapping[side]) {
            rk_ring ring = state->shapes[side]->rings[current->rings[side]];
            RK_TRY(
                append_points(ctx, state, points + first, ring.first_point + ring.point_count - 1 - first));
            first = ring.first_point;
        }
        RK_TRY(append_points(ctx, state, points + first, next->edges[side] + 1 - first));
        current = next;
    }
    return finish_ring(ctx, state);
}

/* Adds ring number `ring_index` of `side` to the result if nothing crosses it, and it lies inside `other` for
 * an intersection or outside it for a union. */
static rk_status add_uncrossed_ring(rk_context *ctx, overlay *state, size_t side, size_t ring_index,
                                    const rk_edge_index *other) {
    rk_ring ring = state->shapes[side]->rings[ring_index];
    const rk_point *points = state->shapes[side]->points + ring.first_point;
    if (state->is_ring_crossed[side][ring_index] ||
        rk_edge_index_contains(other, points[0]) == state->is_union)
        return RK_OK;
    RK_TRY(append_points(ctx, state, points, ring.point_count - 1));
    return finish_ring(ctx, state);
}

static rk_status add_uncrossed_rings(rk_context *ctx, overlay *state) {
    const rk_shape *subject = state->shapes[SUBJECT];
    for (size_t r = 0; r < subject->ring_count; r++)
        RK_TRY(add_uncrossed_ring(ctx, state, SUBJECT, r, state->operand));
    rk_box box = rk_compute_bounding_box(subject->points, subject->point_count);
    RK_AUTO(rk_edge_index) subject_index = {};
    for (size_t r = 0; r < state->shapes[OPERAND]->ring_count; r++) {
        if (state->is_ring_crossed[OPERAND][r] ||
            (!state->is_union && !rk_box_intersects(box, state->operand->ring_boxes[r])))
            continue;
        if (!subject_index.edges)
            RK_TRY(rk_edge_index_build(ctx, subject, (rk_edge_index_options){}, &subject_index));
        RK_TRY(add_uncrossed_ring(ctx, state, OPERAND, r, &subject_index));
    }
    return RK_OK;
}

rk_status rk_shape_overlay(rk_context *ctx, rk_shape *shape, rk_overlay_operation operation,
                           const rk_edge_index *operand) {
    RK_AUTO(rk_shape) subject = RK_MOVE(*shape);
    RK_AUTO(overlay) state = {
        .shapes = {&subject, &operand->shape}, .operand = operand, .is_union = operation == RK_OVERLAY_UNION};
    for (size_t r = 0; r < subject.ring_count; r++)
        RK_TRY(find_ring_crossings(ctx, &state, subject.rings[r]));
    RK_TRY(link_crossings(ctx, &state, SUBJECT));
    RK_TRY(link_crossings(ctx, &state, OPERAND));
    for (size_t i = 0; i < state.crossing_count; i++)
        if (!state.crossings[i].is_visited)
            RK_TRY(trace_ring(ctx, &state, &state.crossings[i]));
    RK_TRY(add_uncrossed_rings(ctx, &state));
    return rk_group_holes_with_shells(ctx, &state.rings, shape);
}
