/* The parallel loop, and index ranges for partitioning work. */
#pragma once

#include "base/context.h"

/* The indexes from `first` to `first + count - 1`. */
typedef struct {
    size_t first, count;
} rk_span;

/* Returns partition number `index` of `partition_count` contiguous ones, whose sizes differ by at most 1. */
static inline rk_span rk_span_partition(rk_span span, size_t index, size_t partition_count) {
    size_t offset = span.count * index / partition_count;
    return (rk_span){span.first + offset, span.count * (index + 1) / partition_count - offset};
}

/* One iteration of a parallel loop. `thread` is below rk_get_thread_count, and indexes per-thread scratch
 * memory. The result must not depend on `thread` or on the order of the iterations. */
typedef rk_status rk_task(rk_context *ctx, void *job, size_t index, size_t thread);

/* Runs `task` for each index below `count`, and stops at the first failure or on cancellation. Reports
 * progress as `stage`, unless that is nullptr. Calls must not be nested. */
rk_status rk_parallel_for(rk_context *ctx, const char *stage, size_t count, rk_task *task, void *job);
