#include "distributed/communicator.h"

#include "base/memory.h"
#include "base/random.h"
#include "rangekit/team.h"

#include <string.h>

typedef enum { BARRIER, CHECK_FINGERPRINT, BROADCAST, ALLREDUCE, GATHER, EXCHANGE, LEAVE } operation;

/* What each rank contributes to the allgather that begins an operation. Synchronized ranks differ only in
 * `payload_size`. */
typedef struct {
    uint32_t status, operation;
    uint64_t argument, payload_size;
} sync_header;

struct rk_communicator {
    const rk_team *team;
    rk_status failure;     /* of the first allgather that failed, after which none is attempted */
    sync_header headers[]; /* of the latest allgather, by rank */
};

rk_status rk_context_join(rk_context *ctx, const rk_team *team) {
    if (team->size == 1)
        return RK_OK;
    rk_communicator *comm = rk_allocate(ctx, sizeof *comm + team->size * sizeof(sync_header), 1);
    if (!comm)
        return RK_ERROR_MEMORY;
    comm->team = team;
    rk_context_set_communicator(ctx, comm);
    return RK_OK;
}

size_t rk_comm_get_rank(const rk_context *ctx) {
    return rk_context_get_communicator(ctx) ? rk_context_get_communicator(ctx)->team->rank : 0;
}

size_t rk_comm_get_size(const rk_context *ctx) {
    return rk_context_get_communicator(ctx) ? rk_context_get_communicator(ctx)->team->size : 1;
}

/* Makes every rank fail with the status and message of `failed_rank`. */
static rk_status broadcast_error(rk_context *ctx, const rk_communicator *comm, size_t failed_rank) {
    char message[RK_MESSAGE_SIZE] = "";
    memcpy(message, rk_context_error(ctx), strlen(rk_context_error(ctx)));
    comm->team->send(comm->team->user, failed_rank, true, message, sizeof message);
    rk_clear_error(ctx);
    rk_status status = (rk_status)comm->headers[failed_rank].status;
    return failed_rank ? rk_fail(ctx, status, "rank %zu: %s", failed_rank, message)
                       : rk_fail(ctx, status, "%s", message);
}

static rk_status validate_headers(rk_context *ctx, const rk_communicator *comm) {
    const sync_header *headers = comm->headers;
    for (size_t rank = 0; rank < comm->team->size; rank++)
        if (headers[rank].status != RK_OK)
            return broadcast_error(ctx, comm, rank);
    for (size_t rank = 1; rank < comm->team->size; rank++)
        if (headers[rank].operation != headers[0].operation || headers[rank].argument != headers[0].argument)
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "rank %zu is not running the same job as rank 0; every rank needs the same files, "
                           "options and build",
                           rank);
    return RK_OK;
}

/* Allgathers `header`, and fails if a rank has failed or has begun a different operation. */
static rk_status synchronize_ranks(rk_context *ctx, sync_header header) {
    rk_communicator *comm = rk_context_get_communicator(ctx);
    if (!comm)
        return (rk_status)header.status;
    if (comm->failure == RK_OK)
        comm->failure = comm->team->meet(comm->team->user, &header, sizeof header, comm->headers)
                            ? validate_headers(ctx, comm)
                            : rk_fail(ctx, RK_CANCELLED, RK_INTERRUPTED);
    return comm->failure;
}

static void send_bytes(const rk_context *ctx, size_t source_rank, rk_destination destination, void *bytes,
                       size_t size) {
    const rk_communicator *comm = rk_context_get_communicator(ctx);
    if (comm && size && (source_rank || destination == RK_TO_ALL))
        comm->team->send(comm->team->user, source_rank, destination == RK_TO_ALL, bytes, size);
}

rk_status rk_comm_barrier(rk_context *ctx) {
    return synchronize_ranks(ctx, (sync_header){.operation = BARRIER});
}

rk_status rk_comm_check_fingerprint(rk_context *ctx, const char *fingerprint) {
    uint64_t hash = rk_random_stream(0, fingerprint, "").state;
    return synchronize_ranks(ctx, (sync_header){.operation = CHECK_FINGERPRINT, .argument = hash});
}

rk_status rk_comm_broadcast(rk_context *ctx, void *bytes, size_t size) {
    RK_TRY(synchronize_ranks(ctx, (sync_header){.operation = BROADCAST, .argument = size}));
    send_bytes(ctx, 0, RK_TO_ALL, bytes, size);
    return RK_OK;
}

rk_status rk_comm_allreduce_sum(rk_context *ctx, float *values, size_t count) {
    const rk_communicator *comm = rk_context_get_communicator(ctx);
    RK_TRY(synchronize_ranks(ctx, (sync_header){.operation = ALLREDUCE, .argument = count}));
    if (comm)
        comm->team->sum(comm->team->user, values, count);
    return RK_OK;
}

rk_status rk_comm_gather(rk_context *ctx, void *items, size_t count, size_t item_size,
                         rk_destination destination) {
    RK_TRY(synchronize_ranks(ctx, (sync_header){.operation = GATHER, .argument = count * item_size}));
    for (size_t rank = 0; rank < rk_comm_get_size(ctx); rank++) {
        rk_span span = rk_span_partition((rk_span){0, count}, rank, rk_comm_get_size(ctx));
        send_bytes(ctx, rank, destination, (char *)items + span.first * item_size, span.count * item_size);
    }
    return RK_OK;
}

typedef struct {
    size_t count;
    rk_task *task;
    rk_serialize_callback *serialize;
    void *job;
} distributed_job;

static rk_status serialize_rank_results(rk_context *ctx, const distributed_job *distributed, size_t rank,
                                        rk_serializer *serializer) {
    for (size_t index = rank; index < distributed->count; index += rk_comm_get_size(ctx))
        RK_TRY(distributed->serialize(ctx, distributed->job, index, serializer));
    return RK_OK;
}

rk_status rk_comm_exchange_results(rk_context *ctx, size_t count, rk_serialize_callback *serialize, void *job,
                                   rk_destination destination) {
    const rk_communicator *comm = rk_context_get_communicator(ctx);
    if (!comm)
        return RK_OK;
    distributed_job distributed = {.count = count, .serialize = serialize, .job = job};
    size_t own_rank = rk_comm_get_rank(ctx), max_payload_size = 0;
    bool is_receiver = own_rank == 0 || destination == RK_TO_ALL;
    RK_AUTO(rk_serializer) writer = {};
    RK_AUTO_FREE char *received = nullptr;
    if (own_rank || destination == RK_TO_ALL)
        RK_TRY(serialize_rank_results(ctx, &distributed, own_rank, &writer));
    sync_header header = {.operation = EXCHANGE, .argument = count, .payload_size = writer.buffer.length};
    RK_TRY(synchronize_ranks(ctx, header));
    for (size_t rank = 0; is_receiver && rank < rk_comm_get_size(ctx); rank++)
        max_payload_size = RK_MAX(max_payload_size, comm->headers[rank].payload_size);
    RK_TRY(RK_NEW(received, max_payload_size));
    /* Confirms that every allocation succeeded. From here a rank takes part in every send, even after an
     * error. */
    RK_TRY(synchronize_ranks(ctx, header));
    rk_status status = RK_OK;
    for (size_t rank = 0; rank < rk_comm_get_size(ctx); rank++) {
        rk_serializer reader = rk_serializer_from_bytes(received, comm->headers[rank].payload_size);
        send_bytes(ctx, rank, destination, rank == own_rank ? writer.buffer.chars : received,
                   comm->headers[rank].payload_size);
        if (is_receiver && rank != own_rank && status == RK_OK)
            status = serialize_rank_results(ctx, &distributed, rank, &reader);
    }
    return status;
}

static rk_status run_local_task(rk_context *ctx, void *data, size_t local_index, size_t thread) {
    const distributed_job *distributed = data;
    size_t index = local_index * rk_comm_get_size(ctx) + rk_comm_get_rank(ctx);
    return distributed->task(ctx, distributed->job, index, thread);
}

rk_status rk_distributed_for(rk_context *ctx, const char *stage, size_t count, rk_task *task,
                             rk_serialize_callback *serialize, void *job, rk_destination destination) {
    size_t local_count = (count + rk_comm_get_size(ctx) - 1 - rk_comm_get_rank(ctx)) / rk_comm_get_size(ctx);
    RK_TRY(rk_parallel_for(ctx, stage, local_count, run_local_task,
                           &(distributed_job){.task = task, .job = job}));
    return rk_comm_exchange_results(ctx, count, serialize, job, destination);
}

rk_status rk_comm_release_workers(rk_context *ctx) {
    if (rk_comm_is_root(ctx))
        return rk_context_leave(ctx, RK_OK);
    RK_TRY(synchronize_ranks(ctx, (sync_header){.operation = LEAVE}));
    return RK_WORKER_FINISHED;
}

rk_status rk_context_leave(rk_context *ctx, rk_status status) {
    RK_AUTO_FREE rk_communicator *comm = rk_context_get_communicator(ctx);
    status = status == RK_WORKER_FINISHED
                 ? RK_OK
                 : synchronize_ranks(ctx, (sync_header){.status = status, .operation = LEAVE});
    rk_context_set_communicator(ctx, nullptr);
    return status;
}
