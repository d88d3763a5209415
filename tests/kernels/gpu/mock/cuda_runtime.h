/* The part of the CUDA runtime that cuda.c uses, on the CPU. mock_gpu.h says what it enforces. */
#pragma once

#include <stddef.h>
#include <string.h>

#define __device__ // NOLINT(bugprone-reserved-identifier)

typedef enum {
    cudaSuccess = 0,
    cudaErrorMemoryAllocation = 2,
    cudaErrorNoDevice = 100,
    cudaErrorLaunchFailure = 719
} cudaError_t;
enum cudaMemcpyKind { cudaMemcpyDefault = 4 };
enum { cudaStreamNonBlocking = 1, cudaEventDisableTiming = 2 };

typedef struct mock_gpu_stream *cudaStream_t;
typedef struct mock_gpu_event *cudaEvent_t;

struct cudaDeviceProp {
    char name[256];
    int major, minor;
};

typedef struct {
    unsigned x, y, z;
} dim3;

extern dim3 blockIdx, blockDim, threadIdx;

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaGetLastError(void);
const char *cudaGetErrorString(cudaError_t error);

cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaMallocHost(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventDestroy(cudaEvent_t event);

/* `run` is called for each thread, with a copy of the argument. */
void mock_gpu_launch(void (*run)(const void *argument), dim3 grid, unsigned threads, cudaStream_t stream,
                     const void *argument, size_t bytes);

#define CUDA_KERNEL(name, type)                                                                              \
    static void name(type launch);                                                                           \
    static void name##_thread(const void *argument) {                                                        \
        name(*(const type *)argument);                                                                       \
    }                                                                                                        \
    static void name(type launch)
#define CUDA_LAUNCH(kernel, grid, threads, stream, argument)                                                 \
    mock_gpu_launch(kernel##_thread, grid, threads, stream, &(argument), sizeof(argument))

static inline unsigned __float_as_uint(float value) { // NOLINT(bugprone-reserved-identifier)
    unsigned bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float __uint_as_float(unsigned bits) { // NOLINT(bugprone-reserved-identifier)
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
