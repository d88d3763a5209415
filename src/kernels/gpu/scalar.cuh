/* For arithmetic.h: on a GPU, a vector is one number. */
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>

#define ARITHMETIC static __device__ inline
#define vector_exp expf
#define vector_sqrt sqrtf

typedef float vector;
typedef uint32_t vector_bits;

ARITHMETIC vector broadcast(float value) {
    return value;
}

ARITHMETIC vector select_or_zero(bool condition, vector value) {
    return condition ? value : 0;
}

/* Unlike fminf and fmaxf, these propagate a NaN in `b`, as the CPU's do. */
ARITHMETIC vector vector_min(vector a, vector b) {
    return a < b ? a : b;
}

ARITHMETIC vector vector_max(vector a, vector b) {
    return a > b ? a : b;
}
