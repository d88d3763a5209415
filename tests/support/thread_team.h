/* A team whose ranks are threads, so that distributed execution is tested without MPI and under the
 * sanitizers. */
#pragma once

#include "support/support.h"

/* It must not assert, as it runs on a thread of its own. */
typedef rk_status rank_job(rk_context *context, size_t rank, void *user);

/* Runs `job` on `size` ranks, waits for all, and returns the status of rank 0, which uses `ctx`. */
rk_status run_on_team(size_t size, rank_job *job, void *user);
