/* Species richness: the number of species in each H3 cell, accumulated one species at a time. */
#pragma once

#include "grid/cell_set.h"

typedef struct rk_richness_counts rk_richness_counts;

/* `resolution` is from RK_TILE_DEPTH to RK_MAX_RESOLUTION. The caller frees *out. */
rk_status rk_richness_counts_new(rk_context *ctx, int resolution, rk_richness_counts **out);
void rk_richness_counts_free(rk_richness_counts *richness);
RK_DEFINE_CLEANUP(rk_richness_counts, rk_richness_counts_free);

/* Adds one species' range, whose tiles must be sorted. A finer `set` counts once in each cell that contains
 * any of its cells; a coarser one counts in all descendants of its cells. Thread-safe. */
rk_status rk_richness_counts_add_species(rk_context *ctx, rk_richness_counts *richness,
                                         const rk_cell_set *set);

/* The remaining functions are thread-safe once all species have been added. */
int rk_richness_counts_get_resolution(const rk_richness_counts *richness);
/* Returns the exclusive upper bound of tile IDs. */
size_t rk_richness_counts_get_tile_limit(const rk_richness_counts *richness);
/* Fills counts[slot], with 0 for a slot that is not a valid cell. Returns whether any count is positive. */
bool rk_richness_counts_read_tile(const rk_richness_counts *richness, size_t tile,
                                  uint32_t counts[RK_TILE_CELL_COUNT]);
