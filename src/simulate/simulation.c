#include "simulate/simulation.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "grid/outline.h"
#include "simulate/virtual_species.h"

#include <stdio.h>

rk_status rk_simulation_init(rk_context *ctx, size_t seed, size_t species_count, size_t record_count,
                             rk_simulation *out) {
    out->seed = seed;
    out->species_count = species_count;
    RK_TRY(RK_NEW(out->record_counts, species_count));
    rk_distribute_record_counts(seed, record_count, species_count, out->record_counts);
    return rk_world_generate(ctx, seed, &out->world);
}

static rk_status generate_species(rk_context *ctx, void *job, size_t index, size_t) {
    rk_simulation *simulation = job;
    rk_simulated_species *species = &simulation->batch[index];
    RK_AUTO(rk_cell_set) cells = {};
    snprintf(species->name, sizeof species->name, "Simulated %06zu", simulation->batch_start + index + 1);
    species->record_count = simulation->record_counts[simulation->batch_start + index];
    RK_TRY(RK_NEW(species->records, species->record_count));
    RK_TRY(rk_simulate_species(ctx, &simulation->world,
                               rk_random_stream(simulation->seed, species->name, "simulation"),
                               species->record_count, &cells, species->records));
    return rk_cell_set_to_shape(ctx, &cells, &species->range);
}

static void clear_batch(rk_simulation *simulation) {
    for (size_t i = 0; i < simulation->batch_size; i++) {
        rk_shape_free(&simulation->batch[i].range);
        free(RK_MOVE(simulation->batch[i].records));
    }
}

rk_status rk_simulation_generate_batch(rk_context *ctx, rk_simulation *simulation, size_t first_species) {
    clear_batch(simulation);
    simulation->batch_start = first_species;
    simulation->batch_size = RK_MIN(RK_SIMULATION_BATCH_SIZE, simulation->species_count - first_species);
    return rk_parallel_for(ctx, nullptr, simulation->batch_size, generate_species, simulation);
}

void rk_simulation_free(rk_simulation *simulation) {
    clear_batch(simulation);
    rk_world_free(&simulation->world);
    free(simulation->record_counts);
}
