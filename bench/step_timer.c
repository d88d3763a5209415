/* Times training steps of SINR at its published size, on random records, for bench/step.py. Prints each
 * step's seconds on a line. */
#include "base/memory.h"
#include "grid/sphere.h"
#include "models/network/inputs.h"
#include "models/network/trainer.h"

#include <stdcountof.h>
#include <stdio.h>
#include <string.h>

constexpr size_t WIDTH = 256;
constexpr size_t BLOCK_COUNT = 4;
constexpr size_t BATCH_SIZE = 2048;
constexpr float POSITIVE_WEIGHT = 2048;
static const char *const LOSS_NAMES[] = {
    [RK_LOSS_FULL] = "full", [RK_LOSS_SSDL] = "ssdl", [RK_LOSS_SLDS] = "slds"};

static rk_status fill_inputs(rk_context *ctx, const void *points, size_t first, size_t count, float *inputs,
                             size_t stride) {
    return rk_sinr_inputs_fill(ctx, &(rk_sinr_inputs){.has_coordinates = true},
                               (const rk_point *)points + first, count, inputs, stride);
}

static rk_status time_step(rk_context *ctx, rk_trainer *trainer, rk_random *random) {
    static rk_point points[2 * BATCH_SIZE];
    static uint32_t species[BATCH_SIZE];
    double start = rk_get_monotonic_seconds();
    for (size_t i = 0; i < countof(points); i++)
        points[i] = rk_sample_point(random);
    for (size_t i = 0; i < BATCH_SIZE; i++)
        species[i] = (uint32_t)rk_random_below(random, trainer->config.species_count);
    RK_TRY(rk_trainer_backward(ctx, trainer,
                               &(rk_training_batch){.record_count = BATCH_SIZE,
                                                    .species = species,
                                                    .fill_inputs = fill_inputs,
                                                    .source = points,
                                                    .random = *random},
                               nullptr));
    RK_TRY(rk_trainer_update(ctx, trainer, 0.0005));
    printf("%.6f\n", rk_get_monotonic_seconds() - start);
    return RK_OK;
}

static rk_status time_steps(rk_context *ctx, rk_loss_kind loss, size_t species_count, size_t step_count) {
    rk_random random = {1};
    RK_AUTO(rk_trainer) trainer = {};
    rk_trainer_config config = {.shape = {RK_COORDINATE_INPUT_COUNT, WIDTH, BLOCK_COUNT},
                                .species_count = species_count,
                                .batch_size = BATCH_SIZE,
                                .loss = loss,
                                .positive_weight = POSITIVE_WEIGHT,
                                .dropout = 0.5F};
    RK_TRY(rk_trainer_init(ctx, config, &trainer));
    rk_encoder_initialize(&trainer.encoder, random);
    rk_initialize_weights(trainer.head, species_count * WIDTH, WIDTH, &random);
    for (size_t step = 0; step < step_count; step++)
        RK_TRY(time_step(ctx, &trainer, &random));
    return RK_OK;
}

int main(int argc, char **argv) {
    size_t loss = 0;
    while (argc == 5 && loss < countof(LOSS_NAMES) && strcmp(argv[1], LOSS_NAMES[loss]) != 0)
        loss++;
    if (argc != 5 || loss == countof(LOSS_NAMES)) {
        fputs("Usage: bench-step_timer full|ssdl|slds SPECIES STEPS THREADS\n", stderr);
        return 2;
    }
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    if (!ctx)
        return 1;
    rk_context_begin(ctx, strtoul(argv[4], nullptr, 10), rk_get_memory_budget(ctx));
    rk_status status =
        time_steps(ctx, (rk_loss_kind)loss, strtoul(argv[2], nullptr, 10), strtoul(argv[3], nullptr, 10));
    if (status != RK_OK)
        fprintf(stderr, "%s\n", rk_context_error(ctx));
    return status != RK_OK;
}
