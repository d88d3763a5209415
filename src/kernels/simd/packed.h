/* A dense product whose right operand is packed once and used many times. Each sum runs in the order of the
 * inner index, as in the sparse product. */
#pragma once

#include "kernels/simd/sparse.h"

/* Twelve accumulators and three operands fit the sixteen registers of AVX2. */
constexpr size_t STRIP_WIDTH = 2 * (size_t)LANES;
constexpr size_t STRIP_ROWS = 6;

static void pack_columns(size_t column_count, size_t inner_count, rk_operand b, float *packed) {
    for (size_t column = 0; column < column_count; column += STRIP_WIDTH)
        pack_operand(b, 0, column, inner_count, RK_MIN(STRIP_WIDTH, column_count - column), STRIP_WIDTH,
                     packed + column * inner_count);
}

/* The product with one strip of the right operand, which stays in the L1 cache for all rows of the left. */
typedef struct {
    const float *a, *strip;
    size_t row_step, inner_step, inner_count, width;
    rk_product_mode mode;
    float *out;
    size_t stride;
} strip_product;

static inline void store_sum(float *target, vector sum, size_t count, rk_product_mode mode) {
    store(target, mode == RK_ACCUMULATE ? load(target, count) + sum : sum, count);
}

/* Inlined, so that `count` is a constant and the sums are registers. Returns the next row. */
[[gnu::always_inline]] static inline size_t multiply_rows(strip_product p, size_t row, size_t count) {
    vector left[STRIP_ROWS], right[STRIP_ROWS];
    const float *a = p.a + row * p.row_step, *next = a + STRIP_ROWS * p.row_step;
    size_t next_step = p.inner_step == 1 ? STRIP_ROWS : p.inner_step;
    float *out = p.out + row * p.stride;
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++) {
        left[i] = right[i] = broadcast(0);
        __builtin_prefetch(out + i * p.stride);
    }
#pragma GCC unroll 2
    for (size_t k = 0; k < p.inner_count; k++, p.strip += STRIP_WIDTH, a += p.inner_step, next += next_step) {
        vector first = load(p.strip, LANES), second = load(p.strip + LANES, LANES);
        __builtin_prefetch(next);
#pragma GCC unroll 6
        for (size_t i = 0; i < count; i++) {
            left[i] += a[i * p.row_step] * first;
            right[i] += a[i * p.row_step] * second;
        }
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++) {
        store_sum(out + i * p.stride, left[i], p.width, p.mode);
        if (p.width > LANES)
            store_sum(out + i * p.stride + LANES, right[i], p.width - LANES, p.mode);
    }
    return row + count;
}

static void multiply_strips(size_t row_count, size_t column_count, size_t inner_count, rk_operand a,
                            const float *packed, rk_product_mode mode, float *out, size_t stride) {
    for (size_t column = 0; column < column_count; column += STRIP_WIDTH) {
        strip_product p = {.a = a.values,
                           .strip = packed + column * inner_count,
                           .row_step = a.is_transposed ? 1 : a.stride,
                           .inner_step = a.is_transposed ? a.stride : 1,
                           .inner_count = inner_count,
                           .width = column_count - column,
                           .mode = mode,
                           .stride = stride};
        p.out = out + column;
        size_t row = 0;
        while (row + STRIP_ROWS <= row_count && p.width >= STRIP_WIDTH)
            row = multiply_rows(p, row, STRIP_ROWS);
        while (row + 4 <= row_count)
            row = multiply_rows(p, row, 4);
        while (row < row_count)
            row = multiply_rows(p, row, 1);
    }
}

static void multiply_packed(size_t row_count, size_t column_count, size_t inner_count, const float *a,
                            const float *packed, float *out) {
    multiply_strips(row_count, column_count, inner_count, rk_operand_plain(a, inner_count), packed,
                    RK_OVERWRITE, out, column_count);
}
