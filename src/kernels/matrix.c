#include "kernels/matrix.h"

#include "base/memory.h"

#include <cblas.h>
#include <f77blas.h>

void rk_multiply(size_t row_count, size_t column_count, size_t inner_count, rk_operand a, rk_operand b,
                 rk_product_mode mode, float *out) {
    cblas_sgemm(CblasRowMajor, a.is_transposed ? CblasTrans : CblasNoTrans,
                b.is_transposed ? CblasTrans : CblasNoTrans, (blasint)row_count, (blasint)column_count,
                (blasint)inner_count, 1, a.values, (blasint)a.stride, b.values, (blasint)b.stride,
                mode == RK_ACCUMULATE ? 1 : 0, out, (blasint)column_count);
}

void rk_add_row_products(size_t row_count, size_t length, const double *values, size_t stride, double *out) {
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (blasint)row_count, (blasint)length, 1, values,
                (blasint)stride, 1, out, (blasint)row_count);
}

void rk_transpose_square(size_t size, float *matrix) {
    /* Tiled, because the elements of one column map to few cache sets. */
    constexpr size_t TILE = 8;
    for (size_t top = 0; top < size; top += TILE)
        for (size_t left = top; left < size; left += TILE)
            for (size_t i = top; i < RK_MIN(top + TILE, size); i++)
                for (size_t j = RK_MAX(left, i + 1); j < RK_MIN(left + TILE, size); j++) {
                    float value = matrix[i * size + j];
                    matrix[i * size + j] = matrix[j * size + i];
                    matrix[j * size + i] = value;
                }
}

float rk_dot_product(const float *a, const float *b, size_t count) {
    return cblas_sdot((blasint)count, a, 1, b, 1);
}

void rk_add_scaled(float scale, const float *values, size_t count, float *out) {
    cblas_saxpy((blasint)count, scale, values, 1, out, 1);
}

bool rk_solve_positive_definite(size_t size, float *matrix, float *vector) {
    /* Not through LAPACKE, which Debian's OpenBLAS lacks. */
    blasint n = (blasint)size, info = 0;
    BLASFUNC(spotrf)(&(char){'L'}, &n, matrix, &n, &info);
    if (info)
        return false;
    cblas_strsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, matrix, n, vector, 1);
    cblas_strsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, n, matrix, n, vector, 1);
    return true;
}
