/* Distributed execution. A team is a group of processes (ranks) that share one call of rk_map, rk_fit,
 * rk_threshold or rk_ranges. Each rank calls rk_context_join, makes the same call on the same files, and
 * passes its status to rk_context_leave. Only rank 0 writes outputs. */
#pragma once

#include "rangekit/context.h"

RK_BEGIN_API

/* The collective operations, such as those of MPI. Every rank calls them in the same order, on the thread
 * that called the library. */
typedef struct {
    size_t rank, size; /* this process's index from 0, and the number of ranks */
    void *user;        /* the first argument of each function */
    /* Allgather: fills `gathered` with the `size` bytes at every rank's `local`, in rank order. Ranks may
     * enter it hours apart, whereas `send` and `sum` always directly follow it. Returning false abandons the
     * wait and cancels the command. */
    bool (*meet)(void *user, const void *local, size_t size, void *gathered);
    /* Copies the `size` bytes at `bytes` from `source_rank` to all other ranks if `is_broadcast`, and
     * otherwise only to rank 0. */
    void (*send)(void *user, size_t source_rank, bool is_broadcast, void *bytes, size_t size);
    /* Allreduce: replaces each of `count` values by its sum over the ranks. */
    void (*sum)(void *user, float *values, size_t count);
} rk_team;

/* The context borrows `team` until rk_context_leave. On RK_ERROR_MEMORY the other ranks stay blocked, so the
 * caller should abort the job. */
rk_status rk_context_join(rk_context *ctx, const rk_team *team);

/* Ends distributed execution. `status` is the result of this rank's command. On rank 0 it returns the status
 * of the whole job, and sets the error message of the first rank that failed. */
rk_status rk_context_leave(rk_context *ctx, rk_status status);

RK_END_API
