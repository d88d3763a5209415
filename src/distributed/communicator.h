/* Collective operations among the ranks of an rk_team. A process without a team is rank 0 of 1, and the
 * operations then do nothing.
 *
 * All ranks must call the functions that return a status in the same order, outside parallel loops. Each
 * begins with an allgather of the ranks' statuses. A rank that fails returns as usual, and its
 * rk_context_leave joins the next allgather, so the other ranks fail with its error and none deadlocks. */
#pragma once

#include "base/parallel.h"
#include "distributed/serialization.h"

size_t rk_comm_get_rank(const rk_context *ctx);
/* Returns the number of ranks. */
size_t rk_comm_get_size(const rk_context *ctx);

static inline bool rk_comm_is_root(const rk_context *ctx) {
    return rk_comm_get_rank(ctx) == 0;
}

/* Returns this rank's contiguous partition of `count` items. */
static inline rk_span rk_comm_get_partition(const rk_context *ctx, size_t count) {
    return rk_span_partition((rk_span){0, count}, rk_comm_get_rank(ctx), rk_comm_get_size(ctx));
}

/* Which ranks receive a result. */
typedef enum { RK_TO_ROOT, RK_TO_ALL } rk_destination;

/* Waits for all ranks, and fails if any has failed. */
rk_status rk_comm_barrier(rk_context *ctx);
/* Fails with RK_ERROR_INPUT unless all ranks pass the same `fingerprint` of their inputs. */
rk_status rk_comm_check_fingerprint(rk_context *ctx, const char *fingerprint);
/* Copies `size` bytes from rank 0 to all ranks. */
rk_status rk_comm_broadcast(rk_context *ctx, void *bytes, size_t size);
/* Replaces each of the `count` values by its sum over the ranks. */
rk_status rk_comm_allreduce_sum(rk_context *ctx, float *values, size_t count);
/* Completes, at `destination`, an array in which each rank has filled its rk_comm_get_partition. */
rk_status rk_comm_gather(rk_context *ctx, void *items, size_t count, size_t item_size,
                         rk_destination destination);

/* Sends `count` results of `job` to `destination`. Result i is held by rank i modulo the number of ranks. */
rk_status rk_comm_exchange_results(rk_context *ctx, size_t count, rk_serialize_callback *serialize, void *job,
                                   rk_destination destination);
/* Runs this rank's tasks, assigned in that way, with rk_parallel_for; then exchanges the results. */
rk_status rk_distributed_for(rk_context *ctx, const char *stage, size_t count, rk_task *task,
                             rk_serialize_callback *serialize, void *job, rk_destination destination);

/* Ends collective execution. Returns RK_OK on rank 0, which continues as a single process, and
 * RK_WORKER_FINISHED on other ranks. */
rk_status rk_comm_release_workers(rk_context *ctx);
