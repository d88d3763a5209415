/* Order statistics, dot products and moments of numeric arrays. */
#pragma once

#include <stddef.h>

/* Sorts in place, in ascending order. No value may be NaN. */
void rk_sort_floats(float *values, size_t count);

/* Returns the quantile at `fraction` (0 to 1) of `count` > 0 sorted values, by linear interpolation as in
 * NumPy's default method. */
float rk_compute_quantile(const float *sorted, size_t count, double fraction);

static inline double rk_dot_product_double(const double *a, const double *b, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

typedef struct {
    float mean, standard_deviation;
} rk_moments;

/* Returns the population moments of `count` floats that lie `stride_bytes` apart. NaN values are skipped; if
 * all are NaN, so are both moments. */
rk_moments rk_compute_moments(const void *values, size_t count, size_t stride_bytes);
