/* A simulated data set: named virtual species with polygon ranges and records, generated in batches. */
#pragma once

#include "data/shape.h"
#include "simulate/virtual_world.h"

constexpr size_t RK_SIMULATION_BATCH_SIZE = 128;

typedef struct {
    char name[32];
    rk_shape range;
    rk_point *records;
    size_t record_count;
} rk_simulated_species;

/* Zero-initialize it. */
typedef struct {
    size_t seed, species_count;
    size_t *record_counts; /* by species */
    rk_world world;
    rk_simulated_species batch[RK_SIMULATION_BATCH_SIZE];
    size_t batch_start, batch_size; /* the index of the batch's first species, and its number of species */
} rk_simulation;

/* `record_count` is the total for all species, and at least `species_count`. The caller frees `out`, even on
 * failure. */
rk_status rk_simulation_init(rk_context *ctx, size_t seed, size_t species_count, size_t record_count,
                             rk_simulation *out);
/* Replaces the batch with the species from index `first_species`, which is less than the species count. */
rk_status rk_simulation_generate_batch(rk_context *ctx, rk_simulation *simulation, size_t first_species);
void rk_simulation_free(rk_simulation *simulation);
