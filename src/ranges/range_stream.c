#include "ranges/range_stream.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "ranges/patches.h"

#include <stdio.h>

/* Every batch prepares the tiles again, so batches are large to amortize that cost. */
constexpr size_t MAX_BATCH_SPECIES = 4096;
constexpr size_t BYTES_PER_SPECIES = 256 << 10;

/* The ranges of `count` threshold rows, starting at row `first`. */
typedef struct {
    size_t first, count;
    rk_range *ranges;
} range_batch;

static void range_batch_free(range_batch *batch) {
    for (size_t i = 0; batch->ranges && i < batch->count; i++)
        rk_range_free(&batch->ranges[i]);
    free(batch->ranges);
}

static rk_status serialize_batch(rk_context *ctx, void *data, size_t, rk_serializer *serializer) {
    const range_batch *batch = data;
    for (size_t i = 0; i < batch->count; i++)
        for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
            RK_TRY(rk_cell_set_serialize(ctx, &batch->ranges[i].sets[set], serializer));
    return RK_OK;
}

static rk_status sort_range(rk_context *, void *ranges, size_t index, size_t) {
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        rk_cell_set_sort(&((rk_range *)ranges)[index].sets[set]);
    return RK_OK;
}

/* Ranks partition the tiles rather than the species; otherwise each rank would prepare nearly every tile. */
static rk_status generate_batch(rk_context *ctx, const rk_model *model, rk_range_plan plan,
                                const rk_thresholds *thresholds, range_batch *batch) {
    char stage[96] = "Generating ranges";
    if (batch->count < thresholds->count)
        snprintf(stage, sizeof stage, "Generating ranges %zu-%zu of %zu", batch->first + 1,
                 batch->first + batch->count, thresholds->count);
    plan.is_distributed = rk_comm_get_size(ctx) > 1;
    RK_TRY(rk_generate_ranges(ctx, model, &plan, thresholds->rows + batch->first, batch->count, stage,
                              batch->ranges));
    if (plan.is_distributed) {
        RK_TRY(rk_comm_exchange_results(ctx, rk_comm_get_size(ctx), serialize_batch, batch, RK_TO_ALL));
        RK_TRY(rk_parallel_for(ctx, nullptr, batch->count, sort_range, batch->ranges));
    }
    return rk_remove_remote_patches(ctx, model, &plan.mask, thresholds->rows + batch->first, batch->count,
                                    batch->ranges);
}

static rk_status restore_or_generate_batch(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                                           const rk_thresholds *thresholds, rk_checkpoints *checkpoints,
                                           range_batch *batch) {
    char checkpoint_name[64];
    snprintf(checkpoint_name, sizeof checkpoint_name, "ranges-%zu-%zu-sets-%d", batch->first, batch->count,
             RK_RANGE_SET_COUNT);
    RK_AUTO_FREE void *saved_bytes = nullptr;
    size_t saved_size = 0;
    if (checkpoints)
        RK_TRY(checkpoints->load(ctx, checkpoints, checkpoint_name, &saved_bytes, &saved_size));
    if (saved_bytes) {
        rk_emit_note(ctx, "Resuming with the saved ranges of %zu species.", batch->count);
        rk_serializer reader = rk_serializer_from_bytes(saved_bytes, saved_size);
        return serialize_batch(ctx, batch, 0, &reader);
    }
    RK_TRY(generate_batch(ctx, model, *plan, thresholds, batch));
    if (!checkpoints || !checkpoints->is_due(checkpoints))
        return RK_OK;
    RK_AUTO(rk_serializer) writer = {};
    RK_TRY(serialize_batch(ctx, batch, 0, &writer));
    return checkpoints->save(ctx, checkpoints, checkpoint_name, writer.buffer.chars, writer.buffer.length);
}

rk_status rk_stream_ranges(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                           const rk_thresholds *thresholds, rk_checkpoints *checkpoints, rk_range_sink *sink,
                           void *user) {
    size_t batch_size = RK_CLAMP(rk_get_memory_budget(ctx) / BYTES_PER_SPECIES, 1,
                                 rk_model_limit_batch_size(model, MAX_BATCH_SPECIES));
    for (size_t first = 0; first < thresholds->count; first += batch_size) {
        RK_AUTO(range_batch) batch = {.first = first, .count = RK_MIN(batch_size, thresholds->count - first)};
        RK_TRY(RK_NEW(batch.ranges, batch.count));
        RK_TRY(restore_or_generate_batch(ctx, model, plan, thresholds, checkpoints, &batch));
        RK_TRY(sink(ctx, user, first, batch.count, batch.ranges));
    }
    return RK_OK;
}
