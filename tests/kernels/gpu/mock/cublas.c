/* The product is OpenBLAS's column-major one, so the meaning of its arguments is BLAS's, and not ours. */
#include "mock_gpu.h"

#include <cblas.h>
#include <cublas_v2.h>
#include <omp.h>
#include <stdlib.h>

/* As stored: column j starts at j * lead. */
typedef struct {
    const float *values;
    int rows, columns, leading_dimension;
    bool transposed;
} matrix;

typedef struct {
    int m, n, k;
    float alpha, beta;
    matrix a, b, c;
    bool allows_tf32;
} product;

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = (cublasHandle_t)calloc(1, sizeof(cudaStream_t));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    free((void *)handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    *handle = stream;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t) {
    return "success";
}

static size_t count_stored_floats(matrix m) {
    return (size_t)m.leading_dimension * (size_t)(m.columns - 1) + (size_t)m.rows;
}

/* `rows` and `columns` are those after the operation. */
static matrix describe_stored_matrix(const void *values, cudaDataType type, cublasOperation_t operation,
                                     int rows, int columns, int leading_dimension) {
    bool transposed = operation == CUBLAS_OP_T;
    matrix m = {values, transposed ? columns : rows, transposed ? rows : columns, leading_dimension,
                transposed};
    mock_gpu_require(type == CUDA_R_32F && m.rows >= 1 && m.columns >= 1,
                     "a matrix must be nonempty and of type CUDA_R_32F");
    mock_gpu_require(leading_dimension >= m.rows, "a leading dimension is at least the stored rows");
    mock_gpu_require(mock_gpu_is_on_gpu(values, count_stored_floats(m) * sizeof(float)),
                     "a matrix is within the GPU's memory");
    return m;
}

static bool has_overlap(matrix a, matrix b) {
    return a.values < b.values + count_stored_floats(b) && b.values < a.values + count_stored_floats(a);
}

/* Returns a copy of the matrix, truncated to TF32 if allowed: the worst rounding that a GPU may apply. */
static float *copy_operand(matrix m, bool allows_tf32) {
    float *copy = malloc(count_stored_floats(m) * sizeof *copy);
    mock_gpu_require(copy, "there is memory for the mock");
    for (size_t i = 0; i < count_stored_floats(m); i++)
        copy[i] = allows_tf32 ? __uint_as_float(__float_as_uint(m.values[i]) & 0xffffe000U) : m.values[i];
    return copy;
}

static void run_product(const void *argument) {
    const product *p = argument;
    float *a = copy_operand(p->a, p->allows_tf32), *b = copy_operand(p->b, p->allows_tf32);
    int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    cblas_sgemm(CblasColMajor, p->a.transposed ? CblasTrans : CblasNoTrans,
                p->b.transposed ? CblasTrans : CblasNoTrans, p->m, p->n, p->k, p->alpha, a,
                p->a.leading_dimension, b, p->b.leading_dimension, p->beta, (float *)p->c.values,
                p->c.leading_dimension);
    omp_set_num_threads(threads);
    free(a);
    free(b);
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                            int n, int k, const void *alpha, const void *A, cudaDataType Atype, int lda,
                            const void *B, cudaDataType Btype, int ldb, const void *beta, void *C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t computeType, cublasGemmAlgo_t) {
    product p = {.m = m,
                 .n = n,
                 .k = k,
                 .alpha = *(const float *)alpha,
                 .beta = *(const float *)beta,
                 .a = describe_stored_matrix(A, Atype, transa, m, k, lda),
                 .b = describe_stored_matrix(B, Btype, transb, k, n, ldb),
                 .c = describe_stored_matrix(C, Ctype, CUBLAS_OP_N, m, n, ldc),
                 .allows_tf32 = computeType == CUBLAS_COMPUTE_32F_FAST_TF32};
    mock_gpu_require(!has_overlap(p.a, p.c) && !has_overlap(p.b, p.c),
                     "a product's result is apart from its operands");
    if (++mock_gpu.products != mock_gpu.skipped_product)
        mock_gpu_queue(*handle, run_product, &p, sizeof p);
    return CUBLAS_STATUS_SUCCESS;
}
