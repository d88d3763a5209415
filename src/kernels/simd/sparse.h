/* A matrix product that skips the zeros of its left operand. Each sum runs in the order of the inner index.
 */
#pragma once

#include "base/memory.h"
#include "kernels/matrix.h"
#include "kernels/simd/vector.h"

/* A row's accumulators stay in registers, and a panel of `b` in the L1 cache. One 64-bit mask holds a row's
 * nonzero columns over the panel's depth. A slab is the block of `a` that is packed at once. */
constexpr size_t PANEL_VECTORS = 8;
constexpr size_t PANEL_WIDTH = PANEL_VECTORS * LANES;
constexpr size_t PANEL_DEPTH = 64;
constexpr size_t SLAB_ROWS = 256;

typedef float quad __attribute__((vector_size(16)));

static inline void transpose_4x4(const float *source, size_t from_stride, float *target, size_t to_stride) {
    quad in[4];
    for (size_t i = 0; i < 4; i++)
        memcpy(&in[i], source + i * from_stride, sizeof *in);
    quad a = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5),
         b = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
    quad c = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7),
         d = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
    quad out[4] = {__builtin_shufflevector(a, b, 0, 1, 4, 5), __builtin_shufflevector(a, b, 2, 3, 6, 7),
                   __builtin_shufflevector(c, d, 0, 1, 4, 5), __builtin_shufflevector(c, d, 2, 3, 6, 7)};
    for (size_t i = 0; i < 4; i++)
        memcpy(target + i * to_stride, &out[i], sizeof *out);
}

/* Copies part of an operand, from `row` and `column` on, into out[row_count][width], padding with zeros. */
static inline void pack_operand(rk_operand source, size_t row, size_t column, size_t row_count,
                                size_t column_count, size_t width, float *out) {
    size_t row_step = source.is_transposed ? 1 : source.stride,
           column_step = source.is_transposed ? source.stride : 1;
    const float *first = source.values + row * row_step + column * column_step;
    /* The bulk is copied in 4 x 4 blocks or whole vectors, and the remainder element by element. */
    size_t bulk_rows = row_count, bulk_columns = column_count / LANES * LANES;
    if (source.is_transposed)
        bulk_rows = row_count / 4 * 4, bulk_columns = column_count / 4 * 4;
    for (size_t i = 0; column_count < width && i < row_count; i++)
        for (size_t j = column_count / LANES * LANES; j < width; j += LANES)
            store(out + i * width + j, broadcast(0), LANES);
    for (size_t j = 0; source.is_transposed && j < bulk_columns; j += 4)
        for (size_t i = 0; i < bulk_rows; i += 4)
            transpose_4x4(first + j * column_step + i, column_step, out + i * width + j, width);
    for (size_t i = 0; !source.is_transposed && i < row_count; i++)
        for (size_t j = 0; j < bulk_columns; j += LANES)
            store(out + i * width + j, load(first + i * row_step + j, LANES), LANES);
    for (size_t i = bulk_columns < column_count ? 0 : bulk_rows; i < row_count; i++)
        for (size_t j = i < bulk_rows ? bulk_columns : 0; j < column_count; j++)
            out[i * width + j] = first[i * row_step + j * column_step];
}

static inline uint64_t find_nonzero_bits(const float *values) {
    uint64_t nonzero_bits = 0;
    for (size_t i = 0; i < PANEL_DEPTH; i += LANES)
        nonzero_bits |= (uint64_t)pack_mask_bits(load(values + i, LANES) != 0) << i;
    return nonzero_bits;
}

static inline void add_row(const float *values, uint64_t nonzero_bits, const float *panel,
                           bool is_accumulating, float *out) {
    vector sums[PANEL_VECTORS];
    for (size_t v = 0; v < PANEL_VECTORS; v++)
        sums[v] = is_accumulating ? load(out + v * LANES, LANES) : broadcast(0);
    for (; nonzero_bits; nonzero_bits &= nonzero_bits - 1) {
        size_t k = (size_t)__builtin_ctzll(nonzero_bits);
        const float *terms = panel + k * PANEL_WIDTH;
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums[v] += values[k] * load(terms + v * LANES, LANES);
    }
    for (size_t v = 0; v < PANEL_VECTORS; v++)
        store(out + v * LANES, sums[v], LANES);
}

static void multiply_sparse(size_t row_count, size_t column_count, size_t inner_count, rk_operand a,
                            rk_operand b, rk_product_mode mode, float *out) {
    alignas(64) float slab[SLAB_ROWS * PANEL_DEPTH], panel[PANEL_DEPTH * PANEL_WIDTH], edge[PANEL_WIDTH] = {};
    uint64_t nonzero_bits[SLAB_ROWS];
    for (size_t row = 0; row < row_count; row += SLAB_ROWS)
        for (size_t k = 0; k < inner_count; k += PANEL_DEPTH) {
            size_t height = RK_MIN(SLAB_ROWS, row_count - row), depth = RK_MIN(PANEL_DEPTH, inner_count - k);
            bool is_accumulating = k || mode == RK_ACCUMULATE;
            pack_operand(a, row, k, height, depth, PANEL_DEPTH, slab);
            for (size_t i = 0; i < height; i++)
                nonzero_bits[i] = find_nonzero_bits(slab + i * PANEL_DEPTH);
            for (size_t column = 0; column < column_count; column += PANEL_WIDTH) {
                size_t width = RK_MIN(PANEL_WIDTH, column_count - column);
                float *sums = out + row * column_count + column;
                pack_operand(b, k, column, depth, width, PANEL_WIDTH, panel);
                for (size_t i = 0; width == PANEL_WIDTH && i < height; i++)
                    add_row(slab + i * PANEL_DEPTH, nonzero_bits[i], panel, is_accumulating,
                            sums + i * column_count);
                for (size_t i = 0; width < PANEL_WIDTH && i < height; i++) {
                    memcpy(edge, sums + i * column_count, width * sizeof *edge);
                    add_row(slab + i * PANEL_DEPTH, nonzero_bits[i], panel, is_accumulating, edge);
                    memcpy(sums + i * column_count, edge, width * sizeof *edge);
                }
            }
        }
}
