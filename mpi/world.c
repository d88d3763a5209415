#include "world.h"

#include <mpi.h>
#include <time.h>

/* In bytes. MPI counts are ints, so larger messages are sent in chunks. */
constexpr size_t MAX_CHUNK_SIZE = 1 << 30;

static struct {
    int rank, node_rank_count;
    rk_cancel_callback *is_interrupted;
} world;

/* Polls `request` with increasing sleeps, because MPI_Wait busy-waits and would take a CPU core from ranks
 * that are still working. Returns false if interrupted. */
static bool wait_for_request(MPI_Request *request) {
    constexpr double spin_seconds = 0.002;
    constexpr double max_sleep_seconds = 0.05;
    double start = MPI_Wtime();
    while (!world.is_interrupted(nullptr)) {
        int is_done = 0;
        MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
        if (is_done)
            return true;
        double elapsed_seconds = MPI_Wtime() - start, sleep_seconds = elapsed_seconds / 64 < max_sleep_seconds
                                                                          ? elapsed_seconds / 64
                                                                          : max_sleep_seconds;
        if (elapsed_seconds > spin_seconds)
            nanosleep(&(struct timespec){.tv_nsec = (long)(sleep_seconds * 1e9)}, nullptr);
    }
    return false;
}

static bool allgather(void *user, const void *local, size_t size, void *gathered) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (world.is_interrupted(user))
        return false;
    MPI_Iallgather(local, (int)size, MPI_BYTE, gathered, (int)size, MPI_BYTE, MPI_COMM_WORLD, &request);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not model MPI_Test */
    return wait_for_request(&request);
}

static void send_bytes(void *, size_t source_rank, bool is_broadcast, void *bytes, size_t size) {
    for (size_t offset = 0; offset < size; offset += MAX_CHUNK_SIZE) {
        char *chunk = (char *)bytes + offset;
        int count = size - offset < MAX_CHUNK_SIZE ? (int)(size - offset) : (int)MAX_CHUNK_SIZE;
        if (is_broadcast)
            MPI_Bcast(chunk, count, MPI_BYTE, (int)source_rank, MPI_COMM_WORLD);
        else if (world.rank == (int)source_rank)
            MPI_Send(chunk, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        else if (world.rank == 0)
            MPI_Recv(chunk, count, MPI_BYTE, (int)source_rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* The limits on a network's size keep `count` within an int. */
static void allreduce_sum(void *, float *values, size_t count) {
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

rk_team world_open(rk_cancel_callback *is_interrupted) {
    int thread_support = 0, size = 0;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_support);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &world.node_rank_count);
    MPI_Comm_free(&node);
    world.is_interrupted = is_interrupted;
    return (rk_team){.rank = (size_t)world.rank,
                     .size = (size_t)size,
                     .meet = allgather,
                     .send = send_bytes,
                     .sum = allreduce_sum};
}

size_t world_get_node_rank_count(void) {
    return (size_t)world.node_rank_count;
}

bool world_close(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    if (!wait_for_request(&request))
        return false;
    MPI_Finalize();
    return true;
}
