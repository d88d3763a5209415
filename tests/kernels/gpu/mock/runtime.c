#include "mock_gpu.h"

#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ALLOCATIONS = 512, MAX_THREADS = 1024, MAX_GRID_Y = 65535, MAX_ARGUMENT_BYTES = 4096 };

typedef struct work {
    void (*run)(const void *argument);
    dim3 grid;
    unsigned threads;
    struct work *next;
    max_align_t argument[];
} work;

struct mock_gpu_stream {
    work *first, *last;
    size_t queued, done;
};

struct mock_gpu_event {
    cudaStream_t stream;
    size_t after;
};

typedef struct {
    void *to;
    const void *from; /* nullptr to fill with `value` */
    size_t bytes;
    int value;
} transfer;

mock_gpu_state mock_gpu;
dim3 blockIdx, blockDim, threadIdx;

static struct {
    char *start;
    size_t bytes;
} device_allocations[MAX_ALLOCATIONS];
static size_t device_allocation_count;

void mock_gpu_require(bool condition, const char *rule) {
    if (!condition) {
        fprintf(stderr, "CUDA's rule is broken: %s\n", rule);
        abort();
    }
}

static void *allocate_or_abort(size_t bytes) {
    void *memory = calloc(1, bytes);
    mock_gpu_require(memory, "there is memory for the mock");
    return memory;
}

static void guard_gpu_memory(bool is_guarded) {
    for (size_t i = 0; i < device_allocation_count; i++) {
        ASAN_UNPOISON_MEMORY_REGION(device_allocations[i].start,
                                    is_guarded ? 0 : device_allocations[i].bytes);
        ASAN_POISON_MEMORY_REGION(device_allocations[i].start, is_guarded ? device_allocations[i].bytes : 0);
    }
}

bool mock_gpu_is_on_gpu(const void *memory, size_t bytes) {
    for (size_t i = 0; i < device_allocation_count; i++) {
        uintptr_t offset = (uintptr_t)memory - (uintptr_t)device_allocations[i].start;
        if (offset < device_allocations[i].bytes && bytes <= device_allocations[i].bytes - offset)
            return true;
    }
    return false;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    *properties = (struct cudaDeviceProp){"mock", mock_gpu.lacks_fast_tf32 ? 7 : 9, 0};
    return mock_gpu.is_absent || device ? cudaErrorNoDevice : cudaSuccess;
}

static bool is_lost(void) {
    return mock_gpu.failing_launch && mock_gpu.launches >= mock_gpu.failing_launch;
}

/* A kernel's error is reported only by a later synchronization. */
cudaError_t cudaGetLastError(void) {
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorNoDevice ? "no device" : "launch failure";
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
    if (++mock_gpu.allocations == mock_gpu.failing_allocation)
        return cudaErrorMemoryAllocation;
    mock_gpu.live_allocations++;
    *memory = memset(allocate_or_abort(bytes), 0xff, bytes);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    cudaError_t error = cudaMallocHost(memory, bytes);
    if (error != cudaSuccess)
        return error;
    mock_gpu_require(device_allocation_count < MAX_ALLOCATIONS, "allocations are few");
    device_allocations[device_allocation_count].start = *memory;
    device_allocations[device_allocation_count++].bytes = bytes;
    ASAN_POISON_MEMORY_REGION(*memory, bytes);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory) {
    mock_gpu_require(!mock_gpu_is_on_gpu(memory, 1), "cudaFreeHost takes the host's memory");
    mock_gpu.live_allocations -= memory != nullptr;
    free(memory);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
    size_t i = 0;
    while (i < device_allocation_count && device_allocations[i].start != memory)
        i++;
    mock_gpu_require(!memory || i < device_allocation_count, "cudaFree takes the GPU's memory");
    if (memory)
        device_allocations[i] = device_allocations[--device_allocation_count];
    return cudaFreeHost(memory);
}

static void add_work(cudaStream_t stream, work header, const void *argument, size_t bytes) {
    mock_gpu_require(stream, "work is on a stream of its own");
    work *item = allocate_or_abort(sizeof *item + bytes);
    *item = header;
    memcpy(item->argument, argument, bytes);
    *(stream->first ? &stream->last->next : &stream->first) = item;
    stream->last = item;
    stream->queued++;
}

void mock_gpu_queue(cudaStream_t stream, void (*run)(const void *argument), const void *argument,
                    size_t bytes) {
    add_work(stream, (work){run, {1, 1, 1}, .threads = 1}, argument, bytes);
}

void mock_gpu_launch(void (*run)(const void *argument), dim3 grid, unsigned threads, cudaStream_t stream,
                     const void *argument, size_t bytes) {
    mock_gpu_require(grid.x >= 1 && grid.x <= INT32_MAX && grid.y >= 1 && grid.y <= MAX_GRID_Y && grid.z == 1,
                     "a grid is within its limits");
    mock_gpu_require(threads >= 1 && threads <= MAX_THREADS && bytes <= MAX_ARGUMENT_BYTES,
                     "a block and its arguments are within their limits");
    size_t number = 0;
#pragma omp atomic capture
    number = ++mock_gpu.launches;
    if (number != mock_gpu.skipped_launch)
        add_work(stream, (work){run, grid, .threads = threads}, argument, bytes);
}

static void run_transfer(const void *argument) {
    const transfer *t = argument;
    if (t->from)
        memcpy(t->to, t->from, t->bytes);
    else
        memset(t->to, t->value, t->bytes);
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
    mock_gpu_require(mock_gpu_is_on_gpu(memory, bytes), "cudaMemset stays within the GPU's memory");
    mock_gpu_queue(stream, run_transfer,
                   &(transfer){.to = memory, .from = nullptr, .bytes = bytes, .value = value},
                   sizeof(transfer));
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    mock_gpu_require(kind == cudaMemcpyDefault && to && from &&
                         mock_gpu_is_on_gpu(to, bytes) != mock_gpu_is_on_gpu(from, bytes),
                     "a copy has one end wholly within the GPU's memory");
    mock_gpu_queue(stream, run_transfer, &(transfer){.to = to, .from = from, .bytes = bytes, .value = 0},
                   sizeof(transfer));
    return cudaSuccess;
}

static unsigned order_index(unsigned index, unsigned count) {
    return mock_gpu.reverses_thread_order ? count - 1 - index : index;
}

static void run_threads(const work *item) {
    blockDim = (dim3){item->threads, 1, 1};
    for (unsigned x = 0; x < item->grid.x; x++)
        for (unsigned y = 0; y < item->grid.y; y++) {
            blockIdx = (dim3){order_index(x, item->grid.x), order_index(y, item->grid.y), 0};
            for (unsigned thread = 0; thread < item->threads; thread++) {
                threadIdx.x = order_index(thread, item->threads);
                item->run(item->argument);
            }
        }
}

static cudaError_t run_until(cudaStream_t stream, size_t count) {
#pragma omp critical(mock_gpu)
    {
        guard_gpu_memory(false);
        for (; stream->first && stream->done < count; stream->done++) {
            work *item = stream->first;
            stream->first = item->next;
            if (!is_lost())
                run_threads(item);
            free(item);
        }
        guard_gpu_memory(true);
    }
    return is_lost() ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    mock_gpu_require(flags == cudaStreamNonBlocking, "streams do not wait for each other");
    *stream = allocate_or_abort(sizeof **stream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
#pragma omp atomic
    mock_gpu.stream_waits++;
    return run_until(stream, stream->queued);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    mock_gpu_require(!stream->first, "work ends before its memory is freed");
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    (void)flags;
    *event = allocate_or_abort(sizeof **event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    *event = (struct mock_gpu_event){stream, stream->queued};
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return event->stream ? run_until(event->stream, event->after) : cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    free(event);
    return cudaSuccess;
}
