/* A mock GPU with worst-case behaviour. Operations run only when waited for; new memory holds NaNs; TF32
 * truncates its operands; and under AddressSanitizer the host may not access device memory. It aborts on a
 * call that CUDA would reject, and on operations pending when their memory is freed. */
#pragma once

#include <cuda_runtime.h>

typedef struct {
    /* Tests set these. */
    bool is_absent, lacks_fast_tf32;
    bool reverses_thread_order; /* the order of a kernel's threads, on which no result may depend */
    size_t failing_allocation;  /* counted from 1 */
    size_t failing_launch;      /* from this one on, the GPU is lost */
    size_t skipped_launch, skipped_product;

    /* Counters that tests read. */
    size_t allocations, live_allocations, launches, products, stream_waits;
} mock_gpu_state;

extern mock_gpu_state mock_gpu;

/* For cublas.c. */
void mock_gpu_require(bool condition, const char *rule);
bool mock_gpu_is_on_gpu(const void *memory, size_t bytes);
void mock_gpu_queue(cudaStream_t stream, void (*run)(const void *argument), const void *argument,
                    size_t bytes);
