/* The centers of three adjacent cells form a triangle, which the boundary passes at most once. Each vertex
 * stays on a side of that mesh, between an inside and an outside center, and simplification moves a ring by
 * less than half the clearance that remains, so rings never touch. Lengths are in units of the spacing of the
 * centers. */
#include "grid/smoothing.h"

#include "base/memory.h"
#include "grid/boundary.h"
#include "grid/planar/antimeridian.h"

/* The least fraction of a side between a vertex and a center. */
constexpr double MIN_FRACTION = 0.1;
/* The half-width of the moving average, in vertices. It is at most 1/16 of a ring. */
constexpr size_t MAX_FILTER_RADIUS = 3;
/* Rings with fewer vertices have their corners rounded and their area restored. */
constexpr size_t SMALL_RING_VERTEX_COUNT = 200;
/* The tolerance of simplification grows with a ring's length, between these limits. */
constexpr double MIN_TOLERANCE = 0.006;
constexpr double MAX_TOLERANCE = 0.05;
constexpr double TOLERANCE_PER_VERTEX = 1e-4;
/* Longer chords would deviate from their great circles on the plane. */
constexpr size_t MAX_CHORD_VERTEX_COUNT = 24;

/* A side of the mesh. Its vertex is at start + fraction * direction. */
typedef struct {
    rk_vector start, direction;
    double fraction;
} mesh_side;

typedef struct {
    const rk_cell_set *set;
    rk_smoothing_options options;
    rk_cell pole_cell;
    bool is_pole_toggled; /* an omitted ring encloses the north pole */
    rk_shape rings;

    /* Scratch for one ring. */
    mesh_side *sides;
    rk_vector *buffers[2];
    rk_point *points;
    size_t side_capacity, buffer_capacities[2], point_count, point_capacity;
} smoother;

static void smoother_free(smoother *state) {
    rk_shape_free(&state->rings);
    free(state->sides);
    for (size_t i = 0; i < 2; i++)
        free(state->buffers[i]);
    free(state->points);
}

static rk_vector subtract_vectors(rk_vector a, rk_vector b) {
    return rk_vector_add_scaled(a, -1, b);
}

static size_t wrap_index(size_t index, size_t count) {
    return index < count ? index : index - count;
}

static void compute_vertices(const mesh_side *sides, size_t count, rk_vector *out) {
    for (size_t i = 0; i < count; i++)
        out[i] = rk_vector_add_scaled(sides[i].start, sides[i].fraction, sides[i].direction);
}

/* Fills `out` with the cyclic moving average of `values` over 2 * radius + 1 items. */
static void compute_moving_average(const rk_vector *values, size_t count, size_t radius, rk_vector *out) {
    rk_vector sum = {};
    double scale = 1 / (double)(2 * radius + 1);
    for (size_t i = 0; i < 2 * radius + 1; i++)
        sum = rk_vector_add_scaled(sum, 1, values[i]);
    for (size_t i = 0; i < count; i++) {
        out[wrap_index(i + radius, count)] = rk_vector_scale(scale, sum);
        sum = rk_vector_add_scaled(
            sum, 1, subtract_vectors(values[wrap_index(i + 2 * radius + 1, count)], values[i]));
    }
}

/* Moves each vertex to where its side meets a filtered copy of the ring. The filter is 3A² - 2A³ for the
 * moving average A, which does not shrink curves. */
static void relax_vertices(smoother *state, size_t count, size_t radius) {
    rk_vector *curve = state->buffers[0], *scratch = state->buffers[1];
    compute_vertices(state->sides, count, curve);
    compute_moving_average(curve, count, radius, scratch);
    compute_moving_average(scratch, count, radius, curve);
    compute_moving_average(curve, count, radius, scratch);
    for (size_t i = 0; i < count; i++)
        curve[i] = rk_vector_add_scaled(curve[i], 2, subtract_vectors(curve[i], scratch[i]));
    for (size_t i = 0; i < count; i++) {
        mesh_side *side = &state->sides[i];
        rk_vector outward = rk_vector_cross(
            subtract_vectors(curve[wrap_index(i + 1, count)], curve[wrap_index(i + count - 1, count)]),
            curve[i]);
        double slope = rk_vector_dot(outward, side->direction);
        if (slope <= 0)
            continue;
        double fraction = rk_vector_dot(outward, subtract_vectors(curve[i], side->start)) / slope;
        side->fraction = RK_CLAMP(fraction, MIN_FRACTION, 1 - MIN_FRACTION);
    }
}

/* One step of Chaikin's corner cutting. `out` receives 2 * count vertices. */
static void cut_corners(const rk_vector *vertices, size_t count, rk_vector *out) {
    for (size_t i = 0; i < count; i++) {
        rk_vector step = subtract_vectors(vertices[wrap_index(i + 1, count)], vertices[i]);
        out[2 * i] = rk_vector_add_scaled(vertices[i], 0.25, step);
        out[2 * i + 1] = rk_vector_add_scaled(vertices[i], 0.75, step);
    }
}

/* Returns the area in km² of a small ring: positive if it runs counterclockwise. */
static double compute_area_km2(const rk_vector *vertices, size_t count) {
    rk_vector sum = {};
    for (size_t i = 1; i + 1 < count; i++)
        sum = rk_vector_add_scaled(sum, 0.5,
                                   rk_vector_cross(subtract_vectors(vertices[i], vertices[0]),
                                                   subtract_vectors(vertices[i + 1], vertices[0])));
    return copysign(sqrt(rk_vector_dot(sum, sum)), rk_vector_dot(sum, vertices[0]));
}

/* Fills buffers[0] with 4 * count vertices that round the ring, and enclose about `area_km2`. */
static void round_ring(smoother *state, size_t count, double area_km2, double spacing_km) {
    constexpr size_t CORRECTION_COUNT = 3;
    for (size_t step = 0;; step++) {
        compute_vertices(state->sides, count, state->buffers[0]);
        cut_corners(state->buffers[0], count, state->buffers[1]);
        cut_corners(state->buffers[1], 2 * count, state->buffers[0]);
        if (step == CORRECTION_COUNT)
            return;
        /* Consecutive vertices are about half a spacing apart. */
        double shift = (area_km2 - compute_area_km2(state->buffers[0], 4 * count)) /
                       (0.5 * (double)count * spacing_km * spacing_km);
        for (size_t i = 0; i < count; i++)
            state->sides[i].fraction =
                RK_CLAMP(state->sides[i].fraction + shift, MIN_FRACTION, 1 - MIN_FRACTION);
    }
}

/* The Douglas-Peucker algorithm. Appends to state->points the vertices from `first` up to, but without,
 * `last` that keep the ring within `tolerance_km`. */
static void simplify_span(smoother *state, const rk_vector *vertices, size_t first, size_t last,
                          double tolerance_km) {
    size_t ends[MAX_CHORD_VERTEX_COUNT] = {last};
    for (size_t depth = 1; depth > 0;) {
        size_t end = ends[depth - 1], farthest = first;
        rk_vector chord = subtract_vectors(vertices[end], vertices[first]);
        double scale = 1 / rk_vector_dot(chord, chord), max_squared_km2 = tolerance_km * tolerance_km;
        for (size_t i = first + 1; i < end; i++) {
            rk_vector offset = subtract_vectors(vertices[i], vertices[first]);
            double fraction = rk_vector_dot(offset, chord) * scale;
            offset = rk_vector_add_scaled(offset, -RK_CLAMP(fraction, 0, 1), chord);
            if (rk_vector_dot(offset, offset) > max_squared_km2) {
                max_squared_km2 = rk_vector_dot(offset, offset);
                farthest = i;
            }
        }
        if (farthest != first) {
            ends[depth++] = farthest;
        } else {
            state->points[state->point_count++] = rk_point_from_vector(vertices[first]);
            first = ends[--depth];
        }
    }
}

/* Adds the ring of the `count` vertices in buffers[0] to state->rings. */
static rk_status add_simplified_ring(rk_context *ctx, smoother *state, size_t count, double tolerance_km) {
    size_t span_count = RK_MAX(rk_divide_up(count, MAX_CHORD_VERTEX_COUNT), 3);
    RK_TRY(RK_RESERVE(state->points, state->point_capacity, count));
    state->point_count = 0;
    state->buffers[0][count] = state->buffers[0][0];
    for (size_t span = 0; span < span_count; span++)
        simplify_span(state, state->buffers[0], span * count / span_count, (span + 1) * count / span_count,
                      tolerance_km);
    return rk_shape_add_ring(ctx, &state->rings, state->points, state->point_count, false);
}

/* Returns whether to omit a ring around `cell_count` cells, which is negative for a hole. If so, it updates
 * state->is_pole_toggled. Every cell of a speck is on its boundary. */
static bool omit_speck(smoother *state, const rk_boundary_edge *edges, size_t count, double cell_count) {
    rk_smoothing_options options = state->options;
    if (fabs(cell_count) > (double)options.max_speck_cell_count + 0.5)
        return false;
    bool contains_pole = false;
    for (size_t i = 0; i < count; i++) {
        if (cell_count > 0 && options.is_required &&
            options.is_required(options.user, edges[i].inside, state->set->resolution))
            return false;
        contains_pole |= (cell_count > 0 ? edges[i].inside : edges[i].outside) == state->pole_cell;
    }
    state->is_pole_toggled ^= contains_pole;
    return true;
}

/* Fills state->sides with vertices at the midpoints, and returns the mean length of the sides in km. */
static double init_sides(smoother *state, const rk_boundary_edge *edges, size_t count) {
    int resolution = state->set->resolution;
    /* Consecutive edges differ in one cell. Indexing by that side avoids an unpredictable branch. */
    rk_vector centers[2] = {rk_cell_get_center_vector(edges[0].inside, resolution)};
    double sum_km2 = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_outside_new = i == 0 || edges[i].outside != edges[i - 1].outside;
        rk_cell cells[2] = {edges[i].inside, edges[i].outside};
        centers[is_outside_new] = rk_cell_get_center_vector(cells[is_outside_new], resolution);
        rk_vector inside = centers[0], outside = centers[1];
        state->sides[i] = (mesh_side){inside, subtract_vectors(outside, inside), 0.5};
        sum_km2 += rk_get_squared_chord_km2(inside, outside);
    }
    return sqrt(sum_km2 / (double)count);
}

static rk_status smooth_ring(rk_context *ctx, void *user, const rk_boundary_edge *edges, size_t count) {
    smoother *state = user;
    bool is_small = count < SMALL_RING_VERTEX_COUNT;
    size_t vertex_count = is_small ? 4 * count : count;
    RK_TRY(RK_RESERVE(state->sides, state->side_capacity, count));
    for (size_t i = 0; i < 2; i++)
        RK_TRY(RK_RESERVE(state->buffers[i], state->buffer_capacities[i], vertex_count + 1));
    double spacing_km = init_sides(state, edges, count), area_km2 = 0;
    if (is_small) {
        /* The ring through the midpoints encloses a quarter of a cell less than the cells' edges do. */
        double cell_km2 = sqrt(0.75) * spacing_km * spacing_km;
        compute_vertices(state->sides, count, state->buffers[0]);
        area_km2 = compute_area_km2(state->buffers[0], count);
        area_km2 += copysign(cell_km2 / 4, area_km2);
        if (omit_speck(state, edges, count, area_km2 / cell_km2))
            return RK_OK;
    }
    size_t radius = RK_CLAMP(count / 16, 1, MAX_FILTER_RADIUS);
    relax_vertices(state, count, radius);
    if (is_small) {
        relax_vertices(state, count, radius);
        round_ring(state, count, area_km2, spacing_km);
    } else {
        compute_vertices(state->sides, count, state->buffers[0]);
    }
    return add_simplified_ring(
        ctx, state, vertex_count,
        spacing_km * RK_CLAMP(TOLERANCE_PER_VERTEX * (double)count, MIN_TOLERANCE, MAX_TOLERANCE));
}

/* Returns whether the area on the left of `rings` contains the north pole, given whether it contains the
 * point `reference`, which is near the pole. Each edge that crosses the meridian between them reverses the
 * answer. */
static bool contains_north_pole(const rk_shape *rings, rk_vector reference, bool contains_reference) {
    rk_vector meridian = rk_vector_cross(reference, (rk_vector){0, 0, 1});
    for (size_t r = 0; r < rings->ring_count; r++) {
        const rk_point *points = rings->points + rings->rings[r].first_point;
        for (size_t i = 1; i < rings->rings[r].point_count; i++) {
            if (points[i].latitude < 60)
                continue;
            rk_vector a = rk_vector_from_point(points[i - 1]), b = rk_vector_from_point(points[i]),
                      normal = rk_vector_cross(a, b);
            contains_reference ^= (rk_vector_dot(meridian, a) > 0) != (rk_vector_dot(meridian, b) > 0) &&
                                  (normal.z > 0) != (rk_vector_dot(normal, reference) > 0);
        }
    }
    return contains_reference;
}

rk_status rk_cell_set_to_smooth_shape(rk_context *ctx, const rk_cell_set *set, rk_smoothing_options options,
                                      rk_shape *out) {
    RK_AUTO(smoother) state = {
        .set = set, .options = options, .pole_cell = rk_cell_from_point((rk_point){0, 90}, set->resolution)};
    RK_TRY(rk_cell_set_trace_boundary(ctx, set, smooth_ring, &state));
    bool has_pole =
        contains_north_pole(&state.rings, rk_cell_get_center_vector(state.pole_cell, set->resolution),
                            rk_cell_set_contains(set, state.pole_cell) != state.is_pole_toggled);
    return rk_split_at_antimeridian(ctx, &state.rings, has_pole, out);
}
