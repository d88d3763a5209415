/* Matrix products, on OpenBLAS. Call them inside rk_parallel_for, which keeps OpenBLAS to one thread. */
#pragma once

#include <stddef.h>

/* A borrowed row-major matrix. `stride` is the number of floats between stored rows, before transposition. */
typedef struct {
    const float *values;
    size_t stride;
    bool is_transposed;
} rk_operand;

static inline rk_operand rk_operand_plain(const float *values, size_t stride) {
    return (rk_operand){values, stride, false};
}

static inline rk_operand rk_operand_transposed(const float *values, size_t stride) {
    return (rk_operand){values, stride, true};
}

typedef enum { RK_OVERWRITE, RK_ACCUMULATE } rk_product_mode;

/* Assigns or adds a[row_count][inner_count] * b[inner_count][column_count] to `out`. */
typedef void rk_product(size_t row_count, size_t column_count, size_t inner_count, rk_operand a, rk_operand b,
                        rk_product_mode mode, float *out);
rk_product rk_multiply;

/* Adds values * transpose(values) to the lower triangle of out[row_count][row_count]. Each row of `values`
 * has `length` items, and rows are `stride` apart. */
void rk_add_row_products(size_t row_count, size_t length, const double *values, size_t stride, double *out);

/* Transposes matrix[size][size] in place. */
void rk_transpose_square(size_t size, float *matrix);

float rk_dot_product(const float *a, const float *b, size_t count);
/* out += scale * values */
void rk_add_scaled(float scale, const float *values, size_t count, float *out);

/* Solves matrix * x = vector by Cholesky factorization, storing x in `vector` and overwriting `matrix`.
 * Returns false if the matrix is not positive definite. */
bool rk_solve_positive_definite(size_t size, float *matrix, float *vector);
