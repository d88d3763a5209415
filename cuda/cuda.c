/* rk_gpu on the CUDA runtime and cuBLAS. nvcc compiles this as C++; the tests compile it as C, against
 * mocks for those two. */
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef __CUDACC__
#define CUDA_KERNEL(name, type) static __global__ void name(type launch)
#define CUDA_LAUNCH(kernel, grid, threads, stream, argument) kernel<<<grid, threads, 0, stream>>>(argument)
extern "C" {
#endif
#include "base/memory.h"
#include "kernels/gpu/gpu.h"
#ifdef __CUDACC__
}
#endif

#include "kernels/gpu/thread_functions.cuh"

enum { WARP = 32, MAX_THREADS = 256 };

typedef struct allocation {
    void *memory;
    rk_gpu_memory kind;
    struct allocation *next;
} allocation;

struct rk_gpu_queue {
    rk_context *ctx;
    rk_status status;
    cudaStream_t stream;
    cudaEvent_t events[RK_GPU_EVENT_COUNT];
    cublasHandle_t blas; /* created on first use, because that costs time and memory */
    allocation *allocations;
};

static void check_runtime(rk_gpu_queue *queue, cudaError_t error) {
    if (error == cudaErrorMemoryAllocation)
        queue->status =
            rk_fail(queue->ctx, RK_ERROR_MEMORY,
                    "the GPU is out of memory; lower --batch-size or --threads, or omit --device");
    else if (error != cudaSuccess)
        queue->status = rk_fail(queue->ctx, RK_ERROR_SYSTEM, "the GPU failed (%s); omit --device",
                                cudaGetErrorString(error));
}

static void check_blas(rk_gpu_queue *queue, cublasStatus_t error) {
    if (error != CUBLAS_STATUS_SUCCESS)
        queue->status = rk_fail(queue->ctx, RK_ERROR_SYSTEM, "cuBLAS failed (%s); omit --device",
                                cublasGetStatusString(error));
}

/* These evaluate `call` and record its error, unless `queue` has already failed. */
#define RUNTIME(call) (queue->status == RK_OK ? check_runtime(queue, call) : (void)0)
#define BLAS(call) (queue->status == RK_OK ? check_blas(queue, call) : (void)0)

static rk_status find_device(rk_context *ctx, rk_gpu_device *device) {
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, 0);
    if (error != cudaSuccess)
        return rk_fail(
            ctx, RK_ERROR_SYSTEM,
            "no usable NVIDIA GPU was found (%s); check that nvidia-smi lists one, or omit --device",
            cudaGetErrorString(error));
    snprintf(device->name, sizeof device->name, "%s", properties.name);
    /* The data-centre GPUs, such as A100, H100 and B200. */
    device->has_fast_tf32 =
        properties.major == 9 || properties.major == 10 || (properties.major == 8 && properties.minor == 0);
    return RK_OK;
}

static rk_status open_queue(rk_context *ctx, rk_gpu_queue **out) {
    rk_gpu_queue *queue = *out = (rk_gpu_queue *)rk_allocate(ctx, 1, sizeof *queue);
    if (!queue)
        return RK_ERROR_MEMORY;
    queue->ctx = ctx;
    RUNTIME(cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking));
    for (size_t i = 0; i < RK_GPU_EVENT_COUNT; i++)
        RUNTIME(cudaEventCreateWithFlags(&queue->events[i], cudaEventDisableTiming));
    return queue->status;
}

static void close_queue(rk_gpu_queue *queue) {
    if (queue->stream)
        cudaStreamSynchronize(queue->stream);
    while (queue->allocations) {
        allocation *first = queue->allocations;
        queue->allocations = first->next;
        (first->kind == RK_GPU_DEVICE_MEMORY ? cudaFree : cudaFreeHost)(first->memory);
        free(first);
    }
    if (queue->blas)
        cublasDestroy(queue->blas);
    for (size_t i = 0; i < RK_GPU_EVENT_COUNT && queue->events[i]; i++)
        cudaEventDestroy(queue->events[i]);
    if (queue->stream)
        cudaStreamDestroy(queue->stream);
    /* Clears the error; otherwise the next launch on this thread would report this queue's failure. */
    cudaGetLastError();
    free(queue);
}

static void *allocate(rk_gpu_queue *queue, rk_gpu_memory kind, size_t bytes) {
    allocation *entry = (allocation *)rk_allocate(queue->ctx, 1, sizeof *entry);
    if (!entry) {
        queue->status = RK_ERROR_MEMORY;
        return nullptr;
    }
    entry->kind = kind;
    entry->next = queue->allocations;
    queue->allocations = entry;
    bytes = RK_MAX(bytes, 1);
    if (kind == RK_GPU_DEVICE_MEMORY) {
        RUNTIME(cudaMalloc(&entry->memory, bytes));
        RUNTIME(cudaMemsetAsync(entry->memory, 0, bytes, queue->stream));
    } else {
        RUNTIME(cudaMallocHost(&entry->memory, bytes));
        if (entry->memory)
            memset(entry->memory, 0, bytes);
    }
    return queue->status == RK_OK ? entry->memory : nullptr;
}

static void copy(rk_gpu_queue *queue, void *to, const void *from, size_t bytes) {
    RUNTIME(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue->stream));
}

/* cuBLAS is column-major, so it sees each matrix transposed, and is asked for out' = b' a'. */
static void multiply(rk_gpu_queue *queue, rk_gpu_product p) {
    if (!queue->blas) {
        BLAS(cublasCreate(&queue->blas));
        BLAS(cublasSetStream(queue->blas, queue->stream));
    }
    const float alpha = 1, beta = p.mode == RK_ACCUMULATE ? 1 : 0;
    BLAS(cublasGemmEx(queue->blas, p.b.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                      p.a.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, (int)p.columns, (int)p.rows,
                      (int)p.inner, &alpha, p.b.values, CUDA_R_32F, (int)p.b.stride, p.a.values, CUDA_R_32F,
                      (int)p.a.stride, &beta, p.out, CUDA_R_32F, (int)p.out_stride,
                      p.allows_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                      CUBLAS_GEMM_DEFAULT));
}

static void record_event(rk_gpu_queue *queue, size_t event) {
    RUNTIME(cudaEventRecord(queue->events[event], queue->stream));
}

static rk_status wait_for_event(rk_gpu_queue *queue, size_t event) {
    RUNTIME(cudaEventSynchronize(queue->events[event]));
    return queue->status;
}

/* Waits even after a failure, because the caller may then free memory that a pending copy uses. */
static rk_status synchronize(rk_gpu_queue *queue) {
    cudaError_t error = cudaStreamSynchronize(queue->stream);
    RUNTIME(error);
    return queue->status;
}

/* A block is part of one row. Rows are on the grid's first axis, the only one that may exceed 65,535. */
#define DEFINE_KERNEL(name)                                                                                  \
    typedef struct {                                                                                         \
        rk_gpu_##name arguments;                                                                             \
        size_t columns;                                                                                      \
    } name##_launch;                                                                                         \
    CUDA_KERNEL(name##_kernel, name##_launch) {                                                              \
        thread_index thread = {blockIdx.x, (size_t)blockIdx.y * blockDim.x + threadIdx.x, launch.columns};   \
        if (thread.column < thread.columns)                                                                  \
            run_##name(launch.arguments, thread);                                                            \
    }                                                                                                        \
    static void launch_##name(rk_gpu_queue *queue, size_t rows, size_t columns, rk_gpu_##name arguments) {   \
        if (queue->status != RK_OK)                                                                          \
            return;                                                                                          \
        size_t blocks = rk_divide_up(columns, MAX_THREADS);                                                  \
        unsigned threads = (unsigned)(rk_divide_up(columns, blocks * WARP) * WARP);                          \
        dim3 grid = {(unsigned)rows, (unsigned)blocks, 1};                                                   \
        name##_launch launch = {arguments, columns};                                                         \
        CUDA_LAUNCH(name##_kernel, grid, threads, queue->stream, launch);                                    \
        RUNTIME(cudaGetLastError());                                                                         \
    }
RK_GPU_KERNELS(DEFINE_KERNEL)

#define LIST_KERNEL(name) launch_##name,
const rk_gpu_calls rk_gpu = {
    find_device, open_queue,   close_queue,    allocate,    copy,
    multiply,    record_event, wait_for_event, synchronize, RK_GPU_KERNELS(LIST_KERNEL)};
