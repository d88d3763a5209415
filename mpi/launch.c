/* Runs a distributed command on all the ranks of an MPI job, and any other command on rank 0. */
#include "../cli/launch.h"

#include "../cli/terminal.h"
#include "world.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static rk_team team;
static bool has_joined;

void launch_start(void) {
    team = world_open(terminal_was_interrupted);
    terminal_enable_progress_log();
    /* Only rank 0 prints; the library forwards the errors of other ranks to it. */
    if (team.rank && (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr)))
        abort();
}

/* Divides the node's processors among its ranks. Otherwise each rank that the launcher has not bound to cores
 * would start a thread for every CPU core. */
static void limit_thread_count(void) {
    long processors_per_rank = sysconf(_SC_NPROCESSORS_ONLN) / (long)world_get_node_rank_count();
    if (!getenv("OMP_NUM_THREADS") && processors_per_rank < omp_get_max_threads())
        omp_set_num_threads(processors_per_rank > 1 ? (int)processors_per_rank : 1);
}

static void join_team(rk_context *ctx) {
    if (!ctx || rk_context_join(ctx, &team) != RK_OK)
        abort();
    has_joined = true;
}

rk_status launch_run(const invocation *call) {
    join_team(call->ctx);
    if (rk_command_describe(call->command)->is_distributed) {
        limit_thread_count();
        return rk_context_leave(call->ctx, run_command(call));
    }
    rk_status status = rk_context_leave(call->ctx, RK_OK);
    return status == RK_OK && team.rank == 0 ? run_command(call) : status;
}

int launch_finish(int exit_status) {
    /* If this rank stopped before launch_run, any rank that reached it is blocked in a collective operation.
     */
    if (!has_joined) {
        rk_context *ctx = rk_context_new();
        join_team(ctx);
        (void)rk_context_leave(ctx, RK_OK);
        rk_context_free(ctx);
    }
    /* An interrupted rank re-raises its signal, and the launcher then terminates the other ranks. */
    if (terminal_was_interrupted(nullptr) && exit_status != EXIT_SUCCESS)
        return exit_status;
    if (!world_close())
        return EXIT_FAILURE;
    return team.rank ? EXIT_SUCCESS : exit_status;
}
