#include "geodata/land.h"

#include "geodata/packed_shape.h"

/* tools/geodata/make_land.py writes land.bin. */
static const unsigned char ENCODED_LAND[] = {
#embed "land.bin"
};
static const rk_packed_shape PACKED_LAND = {
    .bytes = ENCODED_LAND, .size = sizeof ENCODED_LAND, .units_per_degree = 200};

static rk_status build_land_region(rk_context *ctx, rk_region **out) {
    RK_AUTO(rk_shape) shape = {};
    RK_TRY(rk_packed_shape_decode(ctx, PACKED_LAND, &shape));
    return rk_region_new(ctx, &shape, out);
}

rk_status rk_get_land_shape(rk_context *ctx, const rk_shape **out) {
    static rk_shape land;
    rk_status status = RK_OK;
#pragma omp critical(rk_get_land_shape)
    if (!land.ring_count)
        status = rk_packed_shape_decode(ctx, PACKED_LAND, &land);
    *out = &land;
    return status;
}

rk_status rk_get_land_region(rk_context *ctx, const rk_region **out) {
    static rk_region *land;
    rk_status status = RK_OK;
#pragma omp critical(rk_get_land_region)
    if (!land)
        status = build_land_region(ctx, &land);
    *out = land;
    return status;
}
