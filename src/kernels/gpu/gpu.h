/* The interface to a GPU. cuda/cuda.c defines rk_gpu in the CUDA build, and unavailable.c in other builds. */
#pragma once

#include "base/context.h"
#include "kernels/gpu/kernel_arguments.h"

/* An asynchronous, in-order stream of GPU operations, for one thread at a time. Its first failure is reported
 * to the context, and later operations are ignored. */
typedef struct rk_gpu_queue rk_gpu_queue;

typedef struct {
    char name[256];
    bool has_fast_tf32; /* over three times as fast as its float32 */
} rk_gpu_device;

/* The arguments of rk_product, plus the row stride of `out`. */
typedef struct {
    size_t rows, columns, inner;
    rk_operand a, b;
    rk_product_mode mode;
    float *out;
    size_t out_stride;
    bool allows_tf32; /* the operands may be rounded to 11 bits */
} rk_gpu_product;

/* Pinned memory is page-locked host memory, which allows asynchronous copies. */
typedef enum { RK_GPU_DEVICE_MEMORY, RK_GPU_PINNED_MEMORY } rk_gpu_memory;

constexpr size_t RK_GPU_EVENT_COUNT = 2;

typedef struct {
    /* Describes the first GPU. If it fails because there is none, no other function may be called. */
    rk_status (*find)(rk_context *ctx, rk_gpu_device *device);
    /* Whatever the status, the caller closes *out, if it is set. Closing frees all of its allocations. */
    rk_status (*open)(rk_context *ctx, rk_gpu_queue **out);
    void (*close)(rk_gpu_queue *queue);
    /* Returns zeroed memory that the queue owns, or nullptr after a failure. */
    void *(*allocate)(rk_gpu_queue *queue, rk_gpu_memory kind, size_t bytes);
    /* Copies in either direction. The host buffer must stay unchanged until the copy has completed. */
    void (*copy)(rk_gpu_queue *queue, void *to, const void *from, size_t bytes);
    void (*multiply)(rk_gpu_queue *queue, rk_gpu_product product);
    /* `wait_for_event` waits for the operations before the latest `record_event` of that index, if any.
     * `synchronize` waits for all operations. */
    void (*record_event)(rk_gpu_queue *queue, size_t event);
    rk_status (*wait_for_event)(rk_gpu_queue *queue, size_t event);
    rk_status (*synchronize)(rk_gpu_queue *queue);
#define RK_GPU_LAUNCHER(name)                                                                                \
    void (*(name))(rk_gpu_queue * queue, size_t rows, size_t columns, rk_gpu_##name arguments);
    RK_GPU_KERNELS(RK_GPU_LAUNCHER)
} rk_gpu_calls;

extern const rk_gpu_calls rk_gpu;

static inline float *rk_gpu_allocate_floats(rk_gpu_queue *queue, size_t count) {
    return (float *)rk_gpu.allocate(queue, RK_GPU_DEVICE_MEMORY, count * sizeof(float));
}
