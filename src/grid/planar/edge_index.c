#include "grid/planar/edge_index.h"

#include "base/memory.h"
#include "base/random.h"

/* Segments are widened by this many degrees when they are assigned to bins, to absorb rounding. */
constexpr double BIN_MARGIN_DEGREES = 1e-9;
/* Limits the displacement of a sharp corner, as a multiple of the offset. */
constexpr double MAX_MITER_RATIO = 1000;
/* Vertices also move at random by up to this fraction of the offset. Otherwise the offset copies of one edge
 * could all cross at its midpoint. */
constexpr double JITTER_RATIO = 0.01;

size_t rk_edge_index_get_row(const rk_edge_index *index, double latitude) {
    double row = (latitude - index->box.south) * index->bins_per_degree;
    return (size_t)RK_CLAMP(row, 0, (double)index->row_count - 1);
}

static size_t get_column(const rk_edge_index *index, double longitude) {
    double column = (longitude - index->box.west) * index->bins_per_degree;
    return (size_t)RK_CLAMP(column, 0, (double)index->column_count - 1);
}

/* Sets *first and *last to the bins of `row` between which `segment` passes. */
static void find_bins(const rk_edge_index *index, const rk_point *segment, size_t row, size_t *first,
                      size_t *last) {
    double from = segment[0].longitude, to = segment[1].longitude,
           height = segment[1].latitude - segment[0].latitude;
    if (fabs(height) * index->bins_per_degree > 1) {
        double start = from, width = to - from,
               south = index->box.south + (double)row / index->bins_per_degree - segment[0].latitude;
        from = start + width * RK_CLAMP(south / height, 0, 1);
        to = start + width * RK_CLAMP((south + 1 / index->bins_per_degree) / height, 0, 1);
    }
    *first = row * index->column_count + get_column(index, RK_MIN(from, to) - BIN_MARGIN_DEGREES);
    *last = row * index->column_count + get_column(index, RK_MAX(from, to) + BIN_MARGIN_DEGREES);
}

void rk_edge_index_find_candidates(const rk_edge_index *index, const rk_point *segment, size_t row,
                                   size_t *first, size_t *end) {
    size_t first_bin = 0, last_bin = 0;
    find_bins(index, segment, row, &first_bin, &last_bin);
    *first = index->bin_offsets[first_bin];
    *end = index->bin_offsets[last_bin + 1];
}

/* Returns the unit normal on the left of the edge from `a` to `b`. */
static rk_point get_left_normal(rk_point a, rk_point b) {
    double x = b.longitude - a.longitude, y = b.latitude - a.latitude, scale = 1 / sqrt(x * x + y * y);
    return (rk_point){-y * scale, x * scale};
}

/* Moves the edges of a closed ring, with mitered corners. */
static void offset_ring(rk_point *points, size_t count, rk_edge_index_options options) {
    rk_random random = {count + (uint64_t)(options.offset_degrees * 1e15)};
    rk_point before = get_left_normal(points[count - 2], points[0]);
    for (size_t i = 0; i + 1 < count; i++) {
        rk_point point = points[i], after = get_left_normal(point, points[i + 1]);
        double cosine = before.longitude * after.longitude + before.latitude * after.latitude,
               sine = before.longitude * after.latitude - before.latitude * after.longitude;
        bool is_leftward =
            options.direction == RK_OFFSET_CORNERS ? sine > 0 : options.direction == RK_OFFSET_INWARD;
        double scale = (is_leftward ? 1 : -1) * options.offset_degrees /
                       RK_MAX(1 + cosine, 2 / (MAX_MITER_RATIO * MAX_MITER_RATIO));
        double jitter = JITTER_RATIO * options.offset_degrees,
               x = scale * (before.longitude + after.longitude) + jitter * rk_random_uniform(&random),
               y = scale * (before.latitude + after.latitude) + jitter * rk_random_uniform(&random);
        points[i].longitude +=
            fabs(point.longitude) >= 180 ? copysign(options.offset_degrees, point.longitude) : x;
        points[i].latitude +=
            fabs(point.latitude) >= 90 ? copysign(options.offset_degrees, point.latitude) : y;
        before = after;
    }
    points[count - 1] = points[0];
}

/* Appends `ring` of `shape` to index->shape, without repeated points and with the area on its left. */
static void copy_ring(rk_edge_index *index, const rk_shape *shape, rk_ring ring,
                      rk_edge_index_options options) {
    const rk_point *source = shape->points + ring.first_point;
    rk_point *points = index->shape.points + index->shape.point_count;
    bool is_reversed = (rk_compute_planar_ring_area(source, ring.point_count) < 0) != ring.is_hole;
    size_t count = 0;
    for (size_t i = 0; i < ring.point_count; i++) {
        rk_point point = source[is_reversed ? ring.point_count - 1 - i : i];
        if (count == 0 || point.longitude != points[count - 1].longitude ||
            point.latitude != points[count - 1].latitude)
            points[count++] = point;
    }
    if (count < 4)
        return;
    if (options.offset_degrees > 0)
        offset_ring(points, count, options);
    index->ring_boxes[index->shape.ring_count] = rk_compute_bounding_box(points, count);
    index->box = rk_merge_boxes(index->box, index->ring_boxes[index->shape.ring_count]);
    index->shape.rings[index->shape.ring_count++] = (rk_ring){index->shape.point_count, count, ring.is_hole};
    index->shape.point_count += count;
}

/* The first pass, with index->edges still nullptr, counts each bin's edges. The second stores them below the
 * bin's end offset, which thereby becomes its start. */
static void scan_edges(rk_edge_index *index) {
    for (size_t r = 0; r < index->shape.ring_count; r++) {
        rk_ring ring = index->shape.rings[r];
        for (size_t edge = ring.first_point; edge + 1 < ring.first_point + ring.point_count; edge++) {
            const rk_point *segment = index->shape.points + edge;
            size_t from = rk_edge_index_get_row(index, segment[0].latitude),
                   to = rk_edge_index_get_row(index, segment[1].latitude), bin = 0, last_bin = 0;
            for (size_t row = RK_MIN(from, to); row <= RK_MAX(from, to); row++)
                for (find_bins(index, segment, row, &bin, &last_bin); bin <= last_bin; bin++)
                    if (index->edges)
                        index->edges[--index->bin_offsets[bin]] = (uint32_t)edge;
                    else
                        index->bin_offsets[bin]++;
        }
    }
}

static bool is_bin_empty(const rk_edge_index *index, size_t bin) {
    return index->bin_offsets[bin] == index->bin_offsets[bin + 1];
}

/* Casts a ray eastward from `point`, starting in `column`. The nearest edge or empty bin decides. */
static bool cast_ray(const rk_edge_index *index, rk_point point, size_t row, size_t column) {
    double nearest = INFINITY;
    bool is_inside = false;
    for (; column < index->column_count; column++) {
        size_t bin = row * index->column_count + column;
        if (is_bin_empty(index, bin))
            return index->is_bin_inside[bin];
        for (size_t i = index->bin_offsets[bin]; i < index->bin_offsets[bin + 1]; i++) {
            rk_point a = index->shape.points[index->edges[i]], b = index->shape.points[index->edges[i] + 1];
            if ((a.latitude > point.latitude) == (b.latitude > point.latitude))
                continue;
            double longitude = a.longitude + (point.latitude - a.latitude) / (b.latitude - a.latitude) *
                                                 (b.longitude - a.longitude);
            if (longitude > point.longitude && longitude < nearest) {
                nearest = longitude;
                is_inside = b.latitude > a.latitude;
            }
        }
        if (nearest < INFINITY && get_column(index, nearest) <= column)
            break;
    }
    return is_inside;
}

static void classify_empty_bins(rk_edge_index *index) {
    /* An irrational fraction of the row's height keeps the rays off the vertices of regular shapes. */
    constexpr double RAY_HEIGHT = M_SQRT1_2;
    for (size_t row = 0; row < index->row_count; row++) {
        rk_point start = {-INFINITY, index->box.south + ((double)row + RAY_HEIGHT) / index->bins_per_degree};
        for (size_t column = index->column_count; column-- > 0;)
            if (is_bin_empty(index, row * index->column_count + column))
                index->is_bin_inside[row * index->column_count + column] =
                    cast_ray(index, start, row, column + 1);
    }
}

rk_status rk_edge_index_build(rk_context *ctx, const rk_shape *shape, rk_edge_index_options options,
                              rk_edge_index *out) {
    *out = (rk_edge_index){.box = RK_EMPTY_BOX};
    RK_TRY(RK_RESERVE(out->shape.points, out->shape.point_capacity, shape->point_count));
    RK_TRY(RK_RESERVE(out->shape.rings, out->shape.ring_capacity, shape->ring_count));
    RK_TRY(RK_NEW(out->ring_boxes, shape->ring_count));
    for (size_t r = 0; r < shape->ring_count; r++)
        copy_ring(out, shape, shape->rings[r], options);
    if (out->shape.ring_count == 0)
        out->box = (rk_box){.east = 1, .north = 1};

    double width = out->box.east - out->box.west, height = out->box.north - out->box.south;
    out->bins_per_degree =
        (options.is_reused ? 5 : 2) * sqrt((double)out->shape.point_count + 1) / (width + height);
    out->column_count = (size_t)(width * out->bins_per_degree) + 1;
    out->row_count = (size_t)(height * out->bins_per_degree) + 1;
    size_t bin_count = out->column_count * out->row_count;
    RK_TRY(RK_NEW(out->bin_offsets, bin_count + 1));
    RK_TRY(RK_NEW(out->is_bin_inside, bin_count));
    scan_edges(out);
    for (size_t bin = 0; bin < bin_count; bin++)
        out->bin_offsets[bin + 1] += out->bin_offsets[bin];
    RK_TRY(RK_NEW(out->edges, out->bin_offsets[bin_count]));
    scan_edges(out);
    classify_empty_bins(out);
    return RK_OK;
}

void rk_edge_index_free(rk_edge_index *index) {
    rk_shape_free(&index->shape);
    free(index->ring_boxes);
    free(index->bin_offsets);
    free(index->edges);
    free(index->is_bin_inside);
    *index = (rk_edge_index){};
}

bool rk_edge_index_contains(const rk_edge_index *index, rk_point point) {
    if (!rk_box_intersects(index->box,
                           (rk_box){point.longitude, point.latitude, point.longitude, point.latitude}))
        return false;
    return cast_ray(index, point, rk_edge_index_get_row(index, point.latitude),
                    get_column(index, point.longitude));
}

bool rk_edge_index_may_intersect(const rk_edge_index *index, rk_box box) {
    if (rk_edge_index_contains(index, (rk_point){box.west, box.south}))
        return true;
    size_t west = get_column(index, box.west), east = get_column(index, box.east);
    for (size_t row = rk_edge_index_get_row(index, box.south); row <= rk_edge_index_get_row(index, box.north);
         row++) {
        const uint32_t *offsets = index->bin_offsets + row * index->column_count;
        for (size_t i = offsets[west]; i < offsets[east + 1]; i++)
            if (rk_box_intersects(box, rk_compute_bounding_box(index->shape.points + index->edges[i], 2)))
                return true;
    }
    return false;
}
