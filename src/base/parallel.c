#include "base/parallel.h"

#include "base/memory.h"

#include <omp.h>
#include <stdatomic.h>

rk_status rk_parallel_for(rk_context *ctx, const char *stage, size_t count, rk_task *task, void *job) {
    atomic_size_t next_index = 0;
    atomic_int failure = RK_OK;
#pragma omp parallel num_threads((int)rk_get_thread_count(ctx)) if (count > 1)
    {
        /* Otherwise OpenBLAS starts its own threads when this region runs on a single thread. */
        omp_set_num_threads(1);
        size_t thread = (size_t)omp_get_thread_num();
        for (size_t index = next_index++; index < count && failure == RK_OK; index = next_index++) {
            rk_status status = RK_OK;
            if (thread == 0)
                status = stage ? rk_report_progress(ctx, stage, (double)index / (double)count)
                               : rk_poll_cancel(ctx);
            if (status == RK_OK)
                status = task(ctx, job, index, thread);
            int expected = RK_OK;
            if (status != RK_OK)
                atomic_compare_exchange_strong(&failure, &expected, (int)status);
        }
    }
    RK_TRY((rk_status)failure);
    return stage ? rk_report_progress(ctx, stage, 1) : RK_OK;
}
