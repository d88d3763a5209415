/* Decodes the embedded polygons that tools/geodata/packed_shape.py encodes. */
#pragma once

#include "data/shape.h"

typedef struct {
    const unsigned char *bytes;
    size_t size;
    double units_per_degree;
} rk_packed_shape;

/* `packed` is trusted, and is not validated. The caller frees *out. */
rk_status rk_packed_shape_decode(rk_context *ctx, rk_packed_shape packed, rk_shape *out);
