/* The vector type of the instruction set being compiled, and the few operations that C lacks on it. */
#pragma once

#include <sleef.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#define vector_exp Sleef_expf16_u10avx512f
#define vector_log Sleef_logf16_u35avx512f
#define vector_sqrt _mm512_sqrt_ps
#define vector_min _mm512_min_ps
#define vector_max _mm512_max_ps
#elif defined(__AVX2__)
#define LANES 8
#define vector_exp Sleef_expf8_u10avx2
#define vector_log Sleef_logf8_u35avx2
#define vector_sqrt _mm256_sqrt_ps
#define vector_min _mm256_min_ps
#define vector_max _mm256_max_ps
#elif defined(__SSE2__)
#define LANES 4
#define vector_exp Sleef_expf4_u10
#define vector_log Sleef_logf4_u35
#define vector_sqrt _mm_sqrt_ps
#define vector_min _mm_min_ps
#define vector_max _mm_max_ps
#else
#define LANES 4
#define vector_exp Sleef_expf4_u10
#define vector_log Sleef_logf4_u35
#define vector_sqrt vsqrtq_f32
#define vector_min vminq_f32
#define vector_max vmaxq_f32
#endif

#ifdef __SSE2__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

/* KERNEL(name) appends the instruction set to a symbol. */
#define JOIN_NAMES(name, set) rk_##name##_##set
#define NAME_IN_SET(name, set) JOIN_NAMES(name, set)
#define KERNEL(name) NAME_IN_SET(name, RK_INSTRUCTION_SET)

#define ARITHMETIC static inline

typedef float vector __attribute__((vector_size(LANES * 4)));
typedef int32_t vector_mask __attribute__((vector_size(LANES * 4)));
typedef uint32_t vector_bits __attribute__((vector_size(LANES * 4)));

static inline vector broadcast(float value) {
    return value - (vector){};
}

/* Loads min(count, LANES) floats, and zeroes the remaining lanes. */
static inline vector load(const float *source, size_t count) {
    vector value = {};
    if (count >= LANES)
        memcpy(&value, source, sizeof value);
    else
        memcpy(&value, source, count * sizeof *source);
    return value;
}

static inline void store(float *target, vector value, size_t count) {
    if (count >= LANES)
        memcpy(target, &value, sizeof value);
    else
        memcpy(target, &value, count * sizeof *target);
}

/* `value` where the mask is true, and zero elsewhere. */
static inline vector select_or_zero(vector_mask mask, vector value) {
    return (vector)(mask & (vector_mask)value);
}

/* Returns an integer with bit i set where lane i of the mask is true. */
static inline uint32_t pack_mask_bits(vector_mask mask) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif LANES == 8
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

static inline vector_bits make_lane_indexes(void) {
    vector_bits numbers = {};
    for (uint32_t lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

/* exp within 3e-7, for arguments from -80 to 80. Without SLEEF's call and special cases it takes a third of
 * the time. The polynomial is minimax on [-ln(2) / 2, ln(2) / 2]. */
static inline vector polynomial_exp(vector x) {
    const float rounder = 0x1.8p23F, ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;
    vector shifted = x * 1.44269504F + rounder, exponent = shifted - rounder;
    vector r = x - exponent * ln2_high - exponent * ln2_low;
    vector mantissa =
        1 + r * (0.999999705F +
                 r * (0.499991461F + r * (0.166676401F + r * (0.0418983901F + r * 0.0082902294F))));
    return (vector)((vector_bits)mantissa + ((vector_bits)shifted << 23));
}
#define vector_bounded_exp polynomial_exp
