#include "models/network/loss.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/kernels.h"
#include "kernels/matrix.h"

#include <string.h>

constexpr size_t MAX_PARTITIONS = 16;
constexpr size_t MIN_PARTITION_SPECIES = 96;
constexpr size_t TILE_ROWS = 256;
constexpr size_t TILE_SPECIES = 144;
/* A tile of logits is [species][TILE_STRIDE]. The padding spreads a column over different cache sets. */
constexpr size_t TILE_STRIDE = TILE_ROWS + 16;
/* The product kernel processes this many species at once, so tiles have a multiple of it. */
constexpr size_t KERNEL_SPECIES = 6;

/* The full loss splits both the rows and the species into `partition_count` partitions. In round r, task i
 * combines row partition i with species partition i + r. So no two tasks write the same gradient, and the
 * order of summation does not depend on the thread count. */
typedef struct {
    const rk_loss_batch *batch;
    size_t partition_count, round;
    bool is_loss_requested;
    double losses[MAX_PARTITIONS];
} full_loss_job;

/* One thread's scratch memory. A tile's features are packed once for all the species of a partition. */
typedef struct {
    float *logits, *features_by_row, *features_by_unit, *head;
} tile_scratch;

static size_t get_packed_width(size_t width) {
    return rk_divide_up(width, RK_MAX_STRIP_WIDTH) * RK_MAX_STRIP_WIDTH;
}

size_t rk_loss_count_scratch_floats(size_t width) {
    return TILE_SPECIES * TILE_STRIDE + (2 * TILE_ROWS + TILE_SPECIES) * get_packed_width(width);
}

static tile_scratch get_thread_scratch(const rk_loss_batch *batch, size_t thread) {
    float *logits = batch->scratch + thread * rk_loss_count_scratch_floats(batch->width);
    float *packed = logits + TILE_SPECIES * TILE_STRIDE;
    size_t feature_size = TILE_ROWS * get_packed_width(batch->width);
    return (tile_scratch){.logits = logits,
                          .features_by_row = packed,
                          .features_by_unit = packed + feature_size,
                          .head = packed + 2 * feature_size};
}

/* Returns the derivative of -weight * log(1 - sigmoid(logit)), and adds that term to *loss unless `loss` is
 * nullptr. */
static float compute_absence_gradient(float logit, float weight, double *loss) {
    rk_get_kernels()->absence_loss(&logit, 1, weight, loss);
    return logit;
}

static float compute_presence_gradient(float logit, float weight, double *loss) {
    return -compute_absence_gradient(-logit, weight, loss);
}

/* Replaces the logits in `tile` with their gradient under the full loss. It treats all as absences, and then
 * corrects the presences. */
static void compute_logit_gradient(const rk_loss_batch *batch, rk_span rows, rk_span species, float *tile,
                                   double *loss) {
    float weight = 1 / ((float)batch->record_count * (float)batch->species_count);
    float *presences[TILE_ROWS], logits[TILE_ROWS];
    size_t presence_count = 0;
    for (size_t i = 0; i < rows.count && rows.first + i < batch->record_count; i++) {
        size_t species_offset = batch->species[rows.first + i] - species.first;
        if (species_offset >= species.count)
            continue;
        presences[presence_count] = tile + species_offset * TILE_STRIDE + i;
        logits[presence_count] = *presences[presence_count];
        presence_count++;
    }
    const rk_kernel_set *kernels = rk_get_kernels();
    for (size_t s = 0; s < species.count; s++)
        kernels->absence_loss(tile + s * TILE_STRIDE, rows.count, weight, loss);
    for (size_t i = 0; i < presence_count; i++) {
        if (loss)
            compute_absence_gradient(logits[i], -weight, loss);
        *presences[i] = compute_presence_gradient(logits[i], weight * batch->positive_weight, loss);
    }
}

/* Computes one tile's logits, and propagates their gradient to the features (according to `mode`) and to the
 * heads. */
static void backward_tile(const rk_loss_batch *batch, rk_span rows, rk_span species, rk_product_mode mode,
                          tile_scratch scratch, double *loss) {
    const rk_kernel_set *kernels = rk_get_kernels();
    size_t width = batch->width;
    rk_operand head = rk_operand_plain(batch->head + species.first * width, width);
    kernels->multiply_strips(species.count, rows.count, width, head, scratch.features_by_row, RK_OVERWRITE,
                             scratch.logits, TILE_STRIDE);
    kernels->pack_columns(width, species.count, head, scratch.head);
    compute_logit_gradient(batch, rows, species, scratch.logits, loss);
    kernels->multiply_strips(rows.count, width, species.count,
                             rk_operand_transposed(scratch.logits, TILE_STRIDE), scratch.head, mode,
                             batch->feature_gradient + rows.first * width, width);
    kernels->multiply_strips(species.count, width, rows.count, rk_operand_plain(scratch.logits, TILE_STRIDE),
                             scratch.features_by_unit, RK_ACCUMULATE,
                             batch->head_gradient + species.first * width, width);
}

/* Returns tile number `index` of `span`. Tiles have `size` items, except that the last may have fewer. */
static rk_span get_tile_span(rk_span span, size_t index, size_t size) {
    return (rk_span){span.first + index * size, RK_MIN(size, span.count - index * size)};
}

static rk_status backward_partition(rk_context *, void *data, size_t partition, size_t thread) {
    full_loss_job *job = data;
    const rk_loss_batch *batch = job->batch;
    tile_scratch scratch = get_thread_scratch(batch, thread);
    rk_span partition_rows =
        rk_span_partition((rk_span){0, 2 * batch->record_count}, partition, job->partition_count);
    rk_span species = rk_span_partition(batch->local_species, (partition + job->round) % job->partition_count,
                                        job->partition_count);
    size_t width = batch->width, tile_count = rk_divide_up(species.count, TILE_SPECIES);
    size_t tile_species = rk_divide_up(species.count, tile_count * KERNEL_SPECIES) * KERNEL_SPECIES;
    for (size_t i = 0; i * TILE_ROWS < partition_rows.count; i++) {
        rk_span rows = get_tile_span(partition_rows, i, TILE_ROWS);
        const float *features = batch->features + rows.first * width;
        rk_get_kernels()->pack_columns(width, rows.count, rk_operand_plain(features, width),
                                       scratch.features_by_unit);
        rk_get_kernels()->pack_columns(rows.count, width, rk_operand_transposed(features, width),
                                       scratch.features_by_row);
        for (size_t j = 0; j * tile_species < species.count; j++)
            backward_tile(batch, rows, get_tile_span(species, j, tile_species),
                          job->round || j ? RK_ACCUMULATE : RK_OVERWRITE, scratch,
                          job->is_loss_requested ? &job->losses[partition] : nullptr);
    }
    return RK_OK;
}

static rk_status backward_full_loss(rk_context *ctx, const rk_loss_batch *batch, double *loss) {
    full_loss_job job = {
        .batch = batch, .partition_count = RK_MIN(2, batch->local_species.count), .is_loss_requested = loss};
    while (job.partition_count < MAX_PARTITIONS &&
           2 * job.partition_count * MIN_PARTITION_SPECIES <= batch->local_species.count)
        job.partition_count *= 2;
    for (; job.round < job.partition_count; job.round++)
        RK_TRY(rk_parallel_for(ctx, nullptr, job.partition_count, backward_partition, &job));
    for (size_t partition = 0; loss && partition < job.partition_count; partition++)
        *loss += job.losses[partition];
    return RK_OK;
}

static void backward_pair(const rk_loss_batch *batch, size_t row, size_t species, bool is_presence,
                          double *loss) {
    if (species - batch->local_species.first >= batch->local_species.count)
        return;
    size_t width = batch->width;
    const float *features = batch->features + row * width, *head = batch->head + species * width;
    float logit = rk_dot_product(features, head, width), weight = 1 / (float)batch->record_count;
    float gradient = is_presence ? compute_presence_gradient(logit, weight, loss)
                                 : compute_absence_gradient(logit, weight, loss);
    rk_add_scaled(gradient, head, width, batch->feature_gradient + row * width);
    rk_add_scaled(gradient, features, width, batch->head_gradient + species * width);
}

/* SSDL and SLDS need only two logits for each record, which is too little work to parallelize. */
static void backward_paired_loss(const rk_loss_batch *batch, double *loss) {
    rk_random random = batch->random;

    for (size_t row = 0; row < batch->record_count; row++) {
        size_t species = batch->species[row], species_count = batch->species_count;
        backward_pair(batch, row, species, true, loss);
        if (batch->kind == RK_LOSS_SSDL)
            backward_pair(batch, batch->record_count + row, species, false, loss);
        else
            backward_pair(batch, row,
                          (species + 1 + rk_random_below(&random, species_count - 1)) % species_count, false,
                          loss);
    }
}

rk_status rk_loss_backward(rk_context *ctx, const rk_loss_batch *batch, double *loss) {
    if (loss)
        *loss = 0;
    if (batch->kind == RK_LOSS_FULL && batch->local_species.count)
        return backward_full_loss(ctx, batch, loss);
    memset(batch->feature_gradient, 0,
           rk_loss_count_rows(batch->kind, batch->record_count) * batch->width * sizeof(float));
    if (batch->local_species.count)
        backward_paired_loss(batch, loss);
    return RK_OK;
}
