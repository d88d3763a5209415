/* Dense ranking of floats, by radix sort. */
#pragma once

#include "base/context.h"

#include <stdint.h>

/* Fills `distinct_values` in ascending order, and sets ranks[i] to the index of values[i] in it. Both outputs
 * need room for `count` items. No value may be NaN. */
rk_status rk_rank_floats(rk_context *ctx, const float *values, size_t count, uint32_t *ranks,
                         float *distinct_values, size_t *distinct_count);
