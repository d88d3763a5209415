#include "geodata/realm.h"

#include "base/memory.h"
#include "geodata/packed_shape.h"
#include "grid/sphere.h"

/* tools/geodata/make_realms.py writes these files. */
static const unsigned char PACKED_LAND[] = {
#embed "realm_land.bin"
};
static const unsigned char PACKED_SEA[] = {
#embed "realm_sea.bin"
};
static const unsigned char PACKED_LAKE[] = {
#embed "realm_lake.bin"
};
static const unsigned char PACKED_FRESHWATER[] = {
#embed "realm_freshwater.bin"
};
constexpr double UNITS_PER_DEGREE = 1000;

static const struct {
    const char *name;
    rk_packed_shape packed;
    double row_degrees; /* the row spacing of its region, which takes time to build in inverse proportion */
} REALMS[RK_REALM_LIMIT] = {
    [RK_REALM_LAND] = {.name = "land", .packed = {PACKED_LAND, sizeof PACKED_LAND, UNITS_PER_DEGREE}},
    [RK_REALM_SEA] = {.name = "sea", .packed = {PACKED_SEA, sizeof PACKED_SEA, UNITS_PER_DEGREE}},
    [RK_REALM_ANY] = {.name = "none"},
    [RK_REALM_LAKE] = {.name = "lake",
                       .packed = {PACKED_LAKE, sizeof PACKED_LAKE, UNITS_PER_DEGREE},
                       .row_degrees = 0.01},
    [RK_REALM_FRESHWATER] = {.name = "freshwater",
                             .packed = {PACKED_FRESHWATER, sizeof PACKED_FRESHWATER, UNITS_PER_DEGREE},
                             .row_degrees = 0.02},
};

bool rk_realm_is_valid(uint32_t value) {
    return value < RK_REALM_LIMIT && REALMS[value].name;
}

const char *rk_realm_get_name(rk_realm realm) {
    return REALMS[realm].name;
}

rk_status rk_get_realm_shape(rk_context *ctx, rk_realm realm, const rk_shape **out) {
    static rk_shape shapes[RK_REALM_LIMIT];
    rk_status status = RK_OK;
#pragma omp critical(rk_get_realm_shape)
    if (!shapes[realm].ring_count)
        status = rk_packed_shape_decode(ctx, REALMS[realm].packed, &shapes[realm]);
    *out = &shapes[realm];
    return status;
}

static rk_status build_region(rk_context *ctx, rk_realm realm, rk_region **out) {
    RK_AUTO(rk_shape) shape = {};
    RK_TRY(rk_packed_shape_decode(ctx, REALMS[realm].packed, &shape));
    return rk_region_new_coarse(ctx, &shape, REALMS[realm].row_degrees, out);
}

rk_status rk_get_inland_water_region(rk_context *ctx, rk_realm realm, const rk_region **out) {
    static rk_region *regions[RK_REALM_LIMIT];
    rk_status status = RK_OK;
#pragma omp critical(rk_get_inland_water_region)
    if (!regions[realm])
        status = build_region(ctx, realm, &regions[realm]);
    *out = regions[realm];
    return status;
}

rk_box_coverage rk_get_coverage_around(const rk_region *region, rk_point center, double radius_km) {
    double half_height = radius_km / RK_KM_PER_DEGREE,
           half_width = half_height / RK_MAX(cos(center.latitude * RK_RADIANS_PER_DEGREE), 0.01);
    return rk_region_get_coverage(region, (rk_box){.west = center.longitude - half_width,
                                                   .south = RK_MAX(center.latitude - half_height, -90),
                                                   .east = center.longitude + half_width,
                                                   .north = RK_MIN(center.latitude + half_height, 90)});
}
