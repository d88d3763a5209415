/* What the input states about where a species lives, apart from its coordinates. */
#pragma once

#include <stdint.h>

typedef enum {
    RK_HINT_NONE,
    RK_HINT_TERRESTRIAL,
    RK_HINT_MARINE,
    RK_HINT_FRESHWATER,
    RK_HINT_AQUATIC,       /* marine or freshwater */
    RK_HINT_AMPHIBIOUS,    /* uses both the sea and land or rivers */
    RK_HINT_MARINE_SOURCE, /* published in a marine database, which also has coastal birds and plants */
    RK_HINT_DEPTH,         /* recorded below the surface */
    RK_HINT_COUNT
} rk_realm_hint;

/* A set, in which bit h is set if any record of the species has the rk_realm_hint h. */
typedef uint16_t rk_realm_hints;
static_assert(RK_HINT_COUNT <= 16, "rk_realm_hints needs one bit per hint");

/* Returns the set that contains only `hint`, or the empty set for RK_HINT_NONE. */
static inline rk_realm_hints rk_make_realm_hints(rk_realm_hint hint) {
    return (rk_realm_hints)(hint == RK_HINT_NONE ? 0 : 1 << hint);
}
