/* The add_ramp kernel, in double precision. */
#pragma once

#include "kernels/ramp.h"
#include "kernels/simd/vector.h"

constexpr size_t WIDE_LANES = LANES / 2;
typedef double wide_vector __attribute__((vector_size(LANES * 4)));

#if defined(__AVX512F__)
#define wide_min _mm512_min_pd
#define wide_max _mm512_max_pd
#define widen(source) _mm512_cvtps_pd(_mm256_loadu_ps(source))
#elif defined(__AVX2__)
#define wide_min _mm256_min_pd
#define wide_max _mm256_max_pd
#define widen(source) _mm256_cvtps_pd(_mm_loadu_ps(source))
#elif defined(__SSE2__)
#define wide_min _mm_min_pd
#define wide_max _mm_max_pd
#define widen(source) _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadu_si64(source)))
#else
#define wide_min vminq_f64
#define wide_max vmaxq_f64
#define widen(source) vcvt_f64_f32(vld1_f32(source))
#endif

static inline wide_vector wide_clamp(wide_vector value, double low, double high) {
    return wide_min(wide_max(value, low - (wide_vector){}), high - (wide_vector){});
}

/* `second` is nullptr for a ramp of one factor. */
static inline void add_ramp_lanes(const rk_ramp *ramp, const float *first, const float *second,
                                  double *sums) {
    wide_vector term = widen(first), sum;
    if (second)
        term = wide_clamp(term, ramp->first.low, ramp->first.high) *
               wide_clamp(widen(second), ramp->second.low, ramp->second.high);
    memcpy(&sum, sums, sizeof sum);
    sum += ramp->weight * wide_clamp((term - ramp->offset) * ramp->gain, ramp->floor, ramp->ceiling);
    memcpy(sums, &sum, sizeof sum);
}

static void add_ramp(const rk_ramp *ramp, size_t count, double *sums) {
    const rk_ramp copy = *ramp;
    size_t bulk_count = count / WIDE_LANES * WIDE_LANES, tail_count = count - bulk_count;
    for (size_t i = 0; i < bulk_count; i += WIDE_LANES)
        add_ramp_lanes(&copy, copy.first.values + i, copy.second.values ? copy.second.values + i : nullptr,
                       sums + i);
    if (tail_count == 0)
        return;
    /* The tail goes through the same instructions, so that rounding does not depend on the index. */
    float first[WIDE_LANES] = {}, second[WIDE_LANES] = {};
    double tail_sums[WIDE_LANES] = {};
    memcpy(first, copy.first.values + bulk_count, tail_count * sizeof *first);
    if (copy.second.values)
        memcpy(second, copy.second.values + bulk_count, tail_count * sizeof *second);
    memcpy(tail_sums, sums + bulk_count, tail_count * sizeof *tail_sums);
    add_ramp_lanes(&copy, first, copy.second.values ? second : nullptr, tail_sums);
    memcpy(sums + bulk_count, tail_sums, tail_count * sizeof *tail_sums);
}
