/* Sorts of integers and floats that are several times faster than qsort. All sort in ascending order. */
#pragma once

#include "base/context.h"

#include <stdint.h>
#include <string.h>

/* It may alias float, so that an array of floats can be converted to keys and sorted in place. */
typedef uint32_t rk_sort_key [[gnu::may_alias]];

/* In-place quicksort. */
void rk_sort_keys(rk_sort_key *keys, size_t count);

/* Stable radix sort by the upper 32 bits of each item; the lower 32 are a payload. */
rk_status rk_sort_by_high_half(rk_context *ctx, uint64_t *items, size_t count);

/* Faster than rk_sort_floats above a few thousand values. No value may be NaN. */
rk_status rk_radix_sort_floats(rk_context *ctx, float *values, size_t count);

/* Returns an integer whose upper 32 bits order as `value` does, and whose lower 32 are `payload`. */
static inline uint64_t rk_pack_float_key(float value, uint32_t payload) {
    uint32_t bits = 0;
    value += 0.0F; /* turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return (uint64_t)(bits ^ (bits >> 31 ? UINT32_MAX : 1U << 31)) << 32 | payload;
}

/* Returns the value that was passed to rk_pack_float_key. */
static inline float rk_unpack_float_key(uint64_t key) {
    uint32_t bits = (uint32_t)(key >> 32) ^ (key >> 63 ? 1U << 31 : UINT32_MAX);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
