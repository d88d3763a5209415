/* The realms that a range can be limited to, and their embedded polygons. docs/geodata.md gives the sources.
 */
#pragma once

#include "grid/region.h"

/* A bit set. Model files store these values. A species has one that rk_realm_is_valid accepts. */
typedef enum [[clang::flag_enum]] {
    RK_REALM_UNSPECIFIED = 0,
    RK_REALM_LAND = 1,
    RK_REALM_SEA = 2,
    RK_REALM_ANY = RK_REALM_LAND | RK_REALM_SEA, /* no mask */
    RK_REALM_LAKE = 4,
    RK_REALM_RIVER = 8, /* within 5 km of a large river */
    RK_REALM_FRESHWATER = RK_REALM_LAKE | RK_REALM_RIVER
} rk_realm;

/* The length of an array that is indexed by rk_realm. */
constexpr int RK_REALM_LIMIT = RK_REALM_FRESHWATER + 1;

/* Returns whether `value` is the land, sea, any, lake or freshwater realm. */
bool rk_realm_is_valid(uint32_t value);
/* Returns the --mask keyword of a valid `realm`. */
const char *rk_realm_get_name(rk_realm realm);

/* Both functions take a valid `realm` other than RK_REALM_ANY, decode it on the first call, and are
 * thread-safe. The library owns *out until the process exits. */

/* Gets the polygons that outlines are clipped to. The land excludes natural lakes of 1,000 km² or more. The
 * polygons are valid, and no two rings cross or touch. Shells run counterclockwise and holes clockwise.
 * Coordinates are multiples of 0.001 degrees. */
rk_status rk_get_realm_shape(rk_context *ctx, rk_realm realm, const rk_shape **out);
/* Gets an index of RK_REALM_LAKE or RK_REALM_FRESHWATER, which rounds latitudes by about 1 km at most. For
 * land and sea, use rk_get_land_region. */
rk_status rk_get_inland_water_region(rk_context *ctx, rk_realm realm, const rk_region **out);

/* Returns how `region` covers the square that extends `radius_km` from `center` in each cardinal direction.
 */
rk_box_coverage rk_get_coverage_around(const rk_region *region, rk_point center, double radius_km);
