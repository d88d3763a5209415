/* Compacts a subset of a block's points, so that kernels compute only those. */
#pragma once

#include "kernels/spatial.h"

#include <stdint.h>

/* Indexes of some of a block's points. */
typedef struct {
    size_t count;
    uint16_t indexes[RK_BLOCK_POINTS];
} rk_index_list;

/* Repeats the first index up to a multiple of the SIMD width, which is faster, and returns that length. It
 * does not change list->count. */
static inline size_t rk_index_list_pad(rk_index_list *list) {
    size_t padded_count = list->count;
    while (padded_count % 8)
        list->indexes[padded_count++] = list->indexes[0];
    return padded_count;
}

/* Copies the elements at indexes[count] from each row of `source`, which is `size` bytes of rk_row, to the
 * start of that row of `destination`. */
static inline void rk_gather_rows(const void *source, size_t size, const uint16_t *indexes, size_t count,
                                  void *destination) {
    const rk_row *in = source;
    rk_row *restrict out = destination;
    for (size_t row = 0; row < size / sizeof(rk_row); row++)
        for (size_t i = 0; i < count; i++)
            out[row][i] = in[row][indexes[i]];
}
