/* Virtual species: a known range, and occurrence records sampled from it with realistic sampling bias. */
#pragma once

#include "simulate/virtual_world.h"

/* Divides `total_count` records, which must be at least `species_count`, among the species. Fills
 * record_counts[species_count] with a skewed distribution like iNaturalist's. */
void rk_distribute_record_counts(size_t seed, size_t total_count, size_t species_count,
                                 size_t *record_counts);

/* Simulates one species. Fills the empty set `range`, which the caller frees, and points[record_count]. */
rk_status rk_simulate_species(rk_context *ctx, const rk_world *world, rk_random random, size_t record_count,
                              rk_cell_set *range, rk_point *points);
