/* Allocation that reports failure to the context, and small arithmetic macros. Release memory with free. */
#pragma once

#include "base/context.h"

#include <stdlib.h>

/* These macros evaluate their arguments more than once. */
#define RK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RK_CLAMP(value, low, high) RK_MIN(RK_MAX(value, low), high)
/* -1, 0 or 1, as a qsort comparator returns. */
#define RK_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Binary search: sets the variable `index` to the first index in [first, end) at which `is_before`, an
 * expression in `index`, is false; or to `end` if there is none. */
#define RK_BISECT(index, first, end, is_before)                                                              \
    for (size_t low_ = (first), high_ = (end); (index) = (low_ + high_) / 2, low_ < high_;)                  \
        if (is_before)                                                                                       \
            low_ = (index) + 1;                                                                              \
        else                                                                                                 \
            high_ = (index)

/* Integer division, rounded up. */
static inline size_t rk_divide_up(size_t dividend, size_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

/* Assigns `count` zeroed items to `pointer`, and evaluates to RK_OK or RK_ERROR_MEMORY. This macro and the
 * next two need `ctx` in scope. */
#define RK_NEW(pointer, count)                                                                               \
    (((pointer) = rk_allocate(ctx, count, sizeof *(pointer))) ? RK_OK : RK_ERROR_MEMORY)

/* RK_NEW with 64-byte alignment, for arrays that vector code reads. */
#define RK_NEW_ALIGNED(pointer, count)                                                                       \
    (((pointer) = rk_allocate_aligned(ctx, count, sizeof *(pointer))) ? RK_OK : RK_ERROR_MEMORY)

/* Reallocates `pointer` if its `capacity` is below `count` items, and updates both. New items are not zeroed.
 */
#define RK_RESERVE(pointer, capacity, count)                                                                 \
    ((count) <= (capacity) ? RK_OK : rk_grow_array(ctx, &(pointer), &(capacity), count, sizeof *(pointer)))

/* These return nullptr only on failure, even if `count` is 0. */
[[nodiscard]] void *rk_allocate(rk_context *ctx, size_t count, size_t item_size);
[[nodiscard]] void *rk_allocate_aligned(rk_context *ctx, size_t count, size_t item_size);
/* Implements RK_RESERVE. On failure the array and *capacity are unchanged. */
rk_status rk_grow_array(rk_context *ctx, void *pointer_address, size_t *capacity, size_t count,
                        size_t item_size);
