#include "base/dense_ranks.h"

#include "base/memory.h"
#include "base/sort.h"

rk_status rk_rank_floats(rk_context *ctx, const float *values, size_t count, uint32_t *ranks,
                         float *distinct_values, size_t *distinct_count) {
    RK_AUTO_FREE uint64_t *keys = nullptr;
    RK_TRY(RK_NEW(keys, count));
    for (size_t i = 0; i < count; i++)
        keys[i] = rk_pack_float_key(values[i], (uint32_t)i);
    RK_TRY(rk_sort_by_high_half(ctx, keys, count));
    uint32_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        rank += i > 0 && keys[i] >> 32 != keys[i - 1] >> 32;
        ranks[(uint32_t)keys[i]] = rank;
        distinct_values[rank] = rk_unpack_float_key(keys[i]);
    }
    *distinct_count = count ? rank + 1 : 0;
    return RK_OK;
}
