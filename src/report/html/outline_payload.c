#include "report/html/outline_payload.h"

#include "base/memory.h"

/* The finest grid has at least this many steps over the shapes' height, which exceeds a map's pixels. */
constexpr double MIN_STEP_COUNT = 1000;
/* Steps are powers of two between these degrees, so the antimeridian and the poles lie on the grid. */
constexpr double MIN_STEP_DEGREES = 1.0 / 4096;
constexpr double MAX_STEP_DEGREES = 1;
/* A point is omitted if it is fewer grid steps than this from the preceding one. */
constexpr long MIN_POINT_DISTANCE = 3;

static uint32_t encode_zigzag(long value) {
    return (uint32_t)(value < 0 ? -2 * value - 1 : 2 * value);
}

/* Fills `values`, which has room for every ring and coordinate of `shape`, and returns their count. */
static size_t encode_shape(const rk_shape *shape, double step_degrees, uint32_t *values) {
    size_t count = 0;
    long previous_x = 0, previous_y = 0;
    for (size_t r = 0; r < shape->ring_count; r++) {
        const rk_point *points = shape->points + shape->rings[r].first_point;
        size_t end = count + 1;
        long x = previous_x, y = previous_y;
        for (size_t i = 0; i + 1 < shape->rings[r].point_count; i++) {
            long dx = lrint(points[i].longitude / step_degrees) - x,
                 dy = lrint(points[i].latitude / step_degrees) - y;
            if (i > 0 && labs(dx) + labs(dy) < MIN_POINT_DISTANCE && fabs(points[i].longitude) < 180)
                continue;
            values[end++] = encode_zigzag(dx);
            values[end++] = encode_zigzag(dy);
            x += dx, y += dy;
        }
        size_t point_count = (end - count) / 2;
        if (point_count < 3)
            continue;
        values[count] = (uint32_t)(2 * point_count + shape->rings[r].is_hole);
        count = end, previous_x = x, previous_y = y;
    }
    return count;
}

rk_status rk_payload_add_outlines(rk_context *ctx, rk_payload *payload, const char *const *names,
                                  const rk_shape *shapes, size_t count, size_t byte_budget) {
    RK_AUTO_FREE uint32_t *values = nullptr;
    size_t capacity = 0, start = payload->length;
    rk_box box = RK_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        box = rk_merge_boxes(box, rk_compute_bounding_box(shapes[i].points, shapes[i].point_count));
        capacity = RK_MAX(capacity, 2 * shapes[i].point_count);
    }
    RK_TRY(RK_NEW(values, capacity));
    double step_degrees = MIN_STEP_DEGREES;
    while (2 * step_degrees * MIN_STEP_COUNT <= box.north - box.south)
        step_degrees *= 2;
    do {
        payload->length = start;
        RK_TRY(rk_payload_add_doubles(ctx, payload, "step", &step_degrees, 1));
        for (size_t i = 0; i < count; i++)
            RK_TRY(rk_payload_add_integers(ctx, payload, names[i], values,
                                           encode_shape(&shapes[i], step_degrees, values)));
        step_degrees *= 2;
    } while (payload->length - start > byte_budget && step_degrees <= MAX_STEP_DEGREES);
    return RK_OK;
}
