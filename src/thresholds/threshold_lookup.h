/* Constant-time lookup of range thresholds by species. */
#pragma once

#include "base/memory.h"
#include "thresholds/thresholds.h"

/* Sets *out to a new array with the RK_LEVEL_RANGE threshold of each of a model's `species_count` species, or
 * NaN for a species without a row. `thresholds` may be nullptr. The caller frees *out. */
static inline rk_status rk_index_range_thresholds(rk_context *ctx, const rk_thresholds *thresholds,
                                                  size_t species_count, float **out) {
    RK_TRY(RK_NEW(*out, species_count));
    for (size_t species = 0; species < species_count; species++)
        (*out)[species] = NAN;
    for (size_t i = 0; thresholds && i < thresholds->count; i++)
        (*out)[thresholds->rows[i].species] = thresholds->rows[i].levels[RK_LEVEL_RANGE];
    return RK_OK;
}
