/* The H3 cells that contain records, at one resolution: those of each species, and pools of those of all
 * species. */
#pragma once

#include "thresholds/cell_pool.h"

/* The presence cells of one species. */
typedef struct {
    rk_cell *cells;          /* ascending */
    uint32_t *record_counts; /* by cell */
    size_t count, total_record_count;
    bool is_needed; /* set by the caller before rk_occurrence_cells_bin_records */
} rk_presence_cells;

typedef struct {
    const rk_records *records;         /* borrowed */
    rk_presence_cells *presences;      /* by species of `records` */
    rk_cell_pool all;                  /* the union of `presences`, ascending */
    rk_cell_pool shuffled;             /* the same cells in random order */
    rk_cell_pool by_effort;            /* the same cells by descending record count */
    uint32_t *record_counts;           /* by cell of `all` */
    uint32_t *by_effort_record_counts; /* by cell of `by_effort` */
} rk_occurrence_cells;

/* Initializes a zeroed *out with no cells. The caller frees it, even on failure. */
rk_status rk_occurrence_cells_init(rk_context *ctx, const rk_records *records, int resolution,
                                   rk_occurrence_cells *out);
void rk_occurrence_cells_free(rk_occurrence_cells *occurrences);

/* Fills each entry of `presences` whose is_needed is set, from at most sampling.max_record_count records. */
rk_status rk_occurrence_cells_bin_records(rk_context *ctx, rk_presence_sampling sampling,
                                          rk_occurrence_cells *occurrences);
/* Fills `all` and record_counts from `presences`. */
rk_status rk_occurrence_cells_merge_species(rk_context *ctx, rk_occurrence_cells *occurrences);
/* Fills `shuffled` from `all`. */
rk_status rk_occurrence_cells_shuffle(rk_context *ctx, size_t seed, rk_occurrence_cells *occurrences);
/* Fills by_effort and its counts from `all`. Every species' RK_POOL_TARGET_GROUP is a prefix of that pool. */
rk_status rk_occurrence_cells_sort_by_effort(rk_context *ctx, rk_occurrence_cells *occurrences);
