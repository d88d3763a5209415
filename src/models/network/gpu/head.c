#include "models/network/gpu/head.h"

#include "base/memory.h"

size_t rk_gpu_pad_species_count(size_t species_count) {
    return rk_divide_up(species_count, RK_GPU_SPECIES_MULTIPLE) * RK_GPU_SPECIES_MULTIPLE;
}

rk_gpu_head rk_gpu_head_new(rk_gpu_queue *queue, const rk_loss_batch *max_batch, rk_gpu_tuning tuning) {
    size_t rows = 2 * max_batch->record_count, width = max_batch->width;
    if (max_batch->kind != RK_LOSS_FULL)
        return (rk_gpu_head){.queue = queue, .logits = rk_gpu_allocate_floats(queue, rows)};
    /* Tiles have nearly equal sizes, because a small last tile would be inefficient. */
    size_t tiles = rk_divide_up(rows * max_batch->species_count, tuning.max_tile_logits);
    size_t species = rk_gpu_pad_species_count(rk_divide_up(max_batch->species_count, tiles));
    rk_gpu_head head = {.queue = queue,
                        .uses_split_tf32 = tuning.uses_split_tf32,
                        .tile_species = species,
                        .logits = rk_gpu_allocate_floats(queue, rows * species)};
    if (head.uses_split_tf32) {
        head.low_logits = rk_gpu_allocate_floats(queue, rows * species);
        head.split_features = rk_gpu_allocate_floats(queue, 3 * rows * width);
        head.split_head = rk_gpu_allocate_floats(queue, 3 * species * width);
        head.feature_halves = rk_gpu_allocate_floats(queue, 2 * rows * width);
        head.head_halves = rk_gpu_allocate_floats(queue, 2 * species * width);
    }
    return head;
}

void rk_gpu_list_pairs(const rk_loss_batch *batch, uint32_t *last_pair_by_species, rk_gpu_pair *pairs) {
    rk_random random = batch->random;
    size_t count = batch->species_count, rows = rk_loss_count_rows(batch->kind, batch->record_count);
    for (size_t p = 0; p < 2 * batch->record_count; p++) {
        size_t species = batch->species[p % batch->record_count];
        if (p >= rows)
            species = (species + 1 + rk_random_below(&random, count - 1)) % count;
        pairs[p] = (rk_gpu_pair){.row = (uint32_t)(p % rows),
                                 .species = (uint32_t)species,
                                 .starts_chain = !last_pair_by_species[species]};
        if (last_pair_by_species[species])
            pairs[last_pair_by_species[species] - 1].next = (uint32_t)p;
        last_pair_by_species[species] = (uint32_t)p + 1;
    }
    for (size_t p = 0; p < 2 * batch->record_count; p++)
        last_pair_by_species[pairs[p].species] = 0;
}

typedef struct {
    size_t first, count, rows;
    rk_product_mode mode; /* for the features' gradient */
} tile;

static void logits_to_gradient(const rk_gpu_head *head, const rk_loss_batch *batch, tile t) {
    float weight = 1 / ((float)batch->record_count * (float)batch->species_count);
    rk_gpu.full_loss(head->queue, rk_divide_up(t.rows, RK_GPU_GROUP), t.count,
                     (rk_gpu_full_loss){.row_count = t.rows,
                                        .record_count = batch->record_count,
                                        .first_species = t.first,
                                        .species_count = batch->species_count,
                                        .species = batch->species,
                                        .weight = weight,
                                        .presence_weight = weight * batch->positive_weight,
                                        .logits = head->logits,
                                        .low = head->low_logits});
}

static void enqueue_product(const rk_gpu_head *head, size_t rows, size_t columns, size_t inner, rk_operand a,
                            rk_operand b, rk_product_mode mode, float *out, size_t out_stride) {
    rk_gpu.multiply(head->queue, (rk_gpu_product){.rows = rows,
                                                  .columns = columns,
                                                  .inner = inner,
                                                  .a = a,
                                                  .b = b,
                                                  .mode = mode,
                                                  .out = out,
                                                  .out_stride = out_stride,
                                                  .allows_tf32 = head->uses_split_tf32});
}

static void run_plain_tile(const rk_gpu_head *head, const rk_loss_batch *batch, tile t) {
    size_t width = batch->width;
    const float *weights = batch->head + t.first * width;
    rk_operand features = rk_operand_plain(batch->features, width);
    enqueue_product(head, t.rows, t.count, width, features, rk_operand_transposed(weights, width),
                    RK_OVERWRITE, head->logits, t.count);
    logits_to_gradient(head, batch, t);
    enqueue_product(head, t.rows, width, t.count, rk_operand_plain(head->logits, t.count),
                    rk_operand_plain(weights, width), t.mode, batch->feature_gradient, width);
    enqueue_product(head, t.count, width, t.rows, rk_operand_transposed(head->logits, t.count), features,
                    RK_OVERWRITE, batch->head_gradient + t.first * width, width);
}

/* The tile's gradient, or its transpose, times an operand whose rows start with their low and high parts.
 * The first half of a row of the result gets high * low + low * high, and the second high * high. So each
 * part of the tile, which is large, is read once. */
static void enqueue_split_gradient_product(const rk_gpu_head *head, tile t, bool transposed,
                                           const float *low_then_high, size_t width, rk_product_mode mode,
                                           float *halves) {
    size_t rows = transposed ? t.count : t.rows, inner = transposed ? t.rows : t.count;
    enqueue_product(head, rows, 2 * width, inner, (rk_operand){head->logits, t.count, transposed},
                    rk_operand_plain(low_then_high, 3 * width), mode, halves, 2 * width);
    enqueue_product(head, rows, width, inner, (rk_operand){head->low_logits, t.count, transposed},
                    rk_operand_plain(low_then_high + width, 3 * width), RK_ACCUMULATE, halves, 2 * width);
}

/* The product of two low parts is below float32's rounding error, and is omitted. */
static void run_split_tile(const rk_gpu_head *head, const rk_loss_batch *batch, tile t) {
    size_t width = batch->width;
    rk_gpu.split(head->queue, t.count, width,
                 (rk_gpu_split){batch->head + t.first * width, true, head->split_head});
    enqueue_product(head, t.rows, t.count, 3 * width, rk_operand_plain(head->split_features, 3 * width),
                    rk_operand_transposed(head->split_head, 3 * width), RK_OVERWRITE, head->logits, t.count);
    logits_to_gradient(head, batch, t);
    enqueue_split_gradient_product(head, t, false, head->split_head, width, t.mode, head->feature_halves);
    enqueue_split_gradient_product(head, t, true, head->split_features + width, width, RK_OVERWRITE,
                                   head->head_halves);
    rk_gpu.join(head->queue, t.count, width,
                (rk_gpu_join){head->head_halves, batch->head_gradient + t.first * width});
}

static void full_backward(const rk_gpu_head *head, const rk_loss_batch *batch) {
    size_t rows = 2 * batch->record_count, species = rk_gpu_pad_species_count(batch->species_count);
    if (head->uses_split_tf32)
        rk_gpu.split(head->queue, rows, batch->width,
                     (rk_gpu_split){batch->features, false, head->split_features});
    for (size_t first = 0; first < species; first += head->tile_species) {
        tile t = {.first = first,
                  .count = RK_MIN(head->tile_species, species - first),
                  .rows = rows,
                  .mode = first ? RK_ACCUMULATE : RK_OVERWRITE};
        (head->uses_split_tf32 ? run_split_tile : run_plain_tile)(head, batch, t);
    }
    if (head->uses_split_tf32)
        rk_gpu.join(head->queue, rows, batch->width,
                    (rk_gpu_join){head->feature_halves, batch->feature_gradient});
}

void rk_gpu_head_backward(const rk_gpu_head *head, const rk_loss_batch *batch, const rk_gpu_pair *pairs) {
    if (batch->kind == RK_LOSS_FULL) {
        full_backward(head, batch);
        return;
    }
    rk_gpu_pairs work = {.record_count = batch->record_count,
                         .rows = rk_loss_count_rows(batch->kind, batch->record_count),
                         .width = batch->width,
                         .pairs = pairs,
                         .features = batch->features,
                         .head = batch->head,
                         .logit_gradient = head->logits,
                         .feature_gradient = batch->feature_gradient,
                         .head_gradient = batch->head_gradient};
    rk_gpu.pair_loss(head->queue, 1, 2 * work.record_count, work);
    rk_gpu.pair_features(head->queue, work.rows, work.width, work);
    rk_gpu.pair_heads(head->queue, 2 * work.record_count, work.width, work);
}
