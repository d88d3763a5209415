#include "geodata/packed_shape.h"

#include "base/memory.h"

static size_t read_varint(const unsigned char **cursor) {
    size_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned char byte = *(*cursor)++;
        value |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

static long read_zigzag_varint(const unsigned char **cursor) {
    size_t zigzag = read_varint(cursor);
    return zigzag & 1 ? -(long)(zigzag >> 1) - 1 : (long)(zigzag >> 1);
}

rk_status rk_packed_shape_decode(rk_context *ctx, rk_packed_shape packed, rk_shape *out) {
    RK_AUTO(rk_shape) shape = {};
    RK_AUTO_FREE rk_point *ring = nullptr;
    size_t capacity = 0;
    long x = 0, y = 0;
    for (const unsigned char *cursor = packed.bytes; cursor < packed.bytes + packed.size;) {
        size_t header = read_varint(&cursor), point_count = header >> 1;
        RK_TRY(RK_RESERVE(ring, capacity, point_count));
        for (size_t i = 0; i < point_count; i++) {
            x += read_zigzag_varint(&cursor);
            y += read_zigzag_varint(&cursor);
            ring[i] = (rk_point){(double)x / packed.units_per_degree, (double)y / packed.units_per_degree};
        }
        RK_TRY(rk_shape_add_ring(ctx, &shape, ring, point_count, header & 1));
    }
    *out = RK_MOVE(shape);
    return RK_OK;
}
