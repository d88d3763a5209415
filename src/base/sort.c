#include "base/sort.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"

/* The narrow radix is for short arrays, where clearing the buckets dominates the time. */
constexpr unsigned NARROW_RADIX_BITS = 8;
constexpr unsigned WIDE_RADIX_BITS = 11;

constexpr size_t MAX_INSERTION_SORT_COUNT = 12;

/* Branchless, like partition_keys, because comparisons of real data are unpredictable. */
static void insertion_sort(rk_sort_key *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint32_t moved = keys[i];
        for (size_t j = i; j > 0; j--) {
            uint32_t before = keys[j - 1];
            keys[j] = RK_MAX(before, moved);
            moved = RK_MIN(before, moved);
        }
        keys[0] = moved;
    }
}

/* Moves the keys below the limit to the front, and returns how many. */
static size_t partition_keys(rk_sort_key *keys, size_t count, uint64_t limit) {
    size_t below_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t key = keys[i];
        keys[i] = keys[below_count];
        keys[below_count] = key;
        below_count += key < limit;
    }
    return below_count;
}

/* Pivots are sampled at random indexes, so that no regular input order is quadratic. The longer partition is
 * pushed on the stack, which bounds its depth by log2(count). */
void rk_sort_keys(rk_sort_key *keys, size_t count) {
    rk_span stack[64] = {{0, count}};
    rk_random random = {count};
    for (size_t depth = 1; depth > 0;) {
        rk_span span = stack[--depth];
        while (span.count > MAX_INSERTION_SORT_COUNT) {
            rk_sort_key *first = keys + span.first;
            uint32_t a = first[rk_random_below(&random, span.count)], b = first[span.count / 2],
                     c = first[rk_random_below(&random, span.count)];
            uint32_t pivot = RK_CLAMP(c, RK_MIN(a, b), RK_MAX(a, b));
            size_t below_count = partition_keys(first, span.count, pivot);
            /* If the pivot is the minimum, the keys equal to it need no further sorting. */
            size_t low_end =
                below_count ? below_count : partition_keys(first, span.count, (uint64_t)pivot + 1);
            rk_span low = {span.first, below_count}, high = {span.first + low_end, span.count - low_end};
            stack[depth++] = low.count < high.count ? high : low;
            span = low.count < high.count ? low : high;
        }
        insertion_sort(keys + span.first, span.count);
    }
}

rk_status rk_sort_by_high_half(rk_context *ctx, uint64_t *items, size_t count) {
    unsigned bits = count < 1 << WIDE_RADIX_BITS ? NARROW_RADIX_BITS : WIDE_RADIX_BITS;
    RK_AUTO_FREE uint64_t *scratch = nullptr;
    uint64_t *source = items, varying_bits = 0, mask = ((uint64_t)1 << bits) - 1;
    RK_TRY(RK_NEW(scratch, count));
    for (size_t i = 0; i < count; i++)
        varying_bits |= items[i] ^ items[0];
    for (unsigned shift = 32; shift < 64; shift += bits) {
        if (!(varying_bits >> shift & mask))
            continue;
        uint64_t *target = source == items ? scratch : items;
        size_t bucket_offsets[1 << WIDE_RADIX_BITS], total = 0;
        memset(bucket_offsets, 0, (mask + 1) * sizeof *bucket_offsets);
        for (size_t i = 0; i < count; i++)
            bucket_offsets[source[i] >> shift & mask]++;
        for (size_t bucket = 0; bucket <= mask; bucket++) {
            total += bucket_offsets[bucket];
            bucket_offsets[bucket] = total - bucket_offsets[bucket];
        }
        for (size_t i = 0; i < count; i++)
            target[bucket_offsets[source[i] >> shift & mask]++] = source[i];
        source = target;
    }
    if (source != items)
        memcpy(items, source, count * sizeof *items);
    return RK_OK;
}

rk_status rk_radix_sort_floats(rk_context *ctx, float *values, size_t count) {
    RK_AUTO_FREE uint64_t *items = nullptr;
    RK_TRY(RK_NEW(items, count));
    for (size_t i = 0; i < count; i++)
        items[i] = rk_pack_float_key(values[i], 0);
    RK_TRY(rk_sort_by_high_half(ctx, items, count));
    for (size_t i = 0; i < count; i++)
        values[i] = rk_unpack_float_key(items[i]);
    return RK_OK;
}
