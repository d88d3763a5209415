#include "support/thread_team.h"

#include "rangekit/team.h"

#include <pthread.h>

enum { MAX_RANKS = 8 };

typedef struct {
    pthread_barrier_t barrier;
    const void *published[MAX_RANKS];
    rank_job *job;
    void *user;
} shared_state;

typedef struct {
    rk_team team;
    shared_state *shared;
    rk_context *context;
    rk_status status;
} rank_state;

static void publish_bytes(const rank_state *self, const void *bytes) {
    self->shared->published[self->team.rank] = bytes;
    pthread_barrier_wait(&self->shared->barrier);
}

static bool allgather(void *user, const void *local, size_t size, void *all) {
    const rank_state *self = user;
    publish_bytes(self, local);
    for (size_t rank = 0; rank < self->team.size; rank++)
        memcpy((char *)all + rank * size, self->shared->published[rank], size);
    pthread_barrier_wait(&self->shared->barrier);
    return true;
}

static void send_bytes(void *user, size_t from, bool to_all, void *bytes, size_t size) {
    const rank_state *self = user;
    publish_bytes(self, bytes);
    if (self->team.rank != from && (to_all || self->team.rank == 0))
        memcpy(bytes, self->shared->published[from], size);
    pthread_barrier_wait(&self->shared->barrier);
}

static void allreduce_sum(void *user, float *values, size_t count) {
    const rank_state *self = user;
    publish_bytes(self, values);
    for (size_t rank = 1; self->team.rank == 0 && rank < self->team.size; rank++)
        for (size_t i = 0; i < count; i++)
            values[i] += ((const float *)self->shared->published[rank])[i];
    pthread_barrier_wait(&self->shared->barrier);
    send_bytes(user, 0, true, values, count * sizeof *values);
}

static void *run_rank_thread(void *data) {
    rank_state *self = data;
    if (rk_context_join(self->context, &self->team) != RK_OK)
        abort();
    self->status = rk_context_leave(self->context,
                                    self->shared->job(self->context, self->team.rank, self->shared->user));
    return nullptr;
}

rk_status run_on_team(size_t size, rank_job *job, void *user) {
    shared_state shared = {.job = job, .user = user};
    rank_state ranks[MAX_RANKS];
    pthread_t threads[MAX_RANKS];
    require(size >= 1 && size <= MAX_RANKS, "a team of %zu", size);
    assert_int_equal(pthread_barrier_init(&shared.barrier, nullptr, (unsigned)size), 0);
    for (size_t rank = 0; rank < size; rank++) {
        ranks[rank] = (rank_state){.team = {.rank = rank,
                                            .size = size,
                                            .user = &ranks[rank],
                                            .meet = allgather,
                                            .send = send_bytes,
                                            .sum = allreduce_sum},
                                   .shared = &shared,
                                   .context = rank ? rk_context_new() : ctx,
                                   .status = RK_OK};
        if (rank)
            assert_int_equal(pthread_create(&threads[rank], nullptr, run_rank_thread, &ranks[rank]), 0);
    }
    run_rank_thread(&ranks[0]);
    for (size_t rank = 1; rank < size; rank++) {
        pthread_join(threads[rank], nullptr);
        rk_context_free(ranks[rank].context);
    }
    pthread_barrier_destroy(&shared.barrier);
    return ranks[0].status;
}
