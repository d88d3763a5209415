/* Footprints: the H3 cells that contain each species' records. Models store these instead of coordinates. */
#pragma once

#include "data/records.h"
#include "data/tensors.h"
#include "geodata/realm.h"
#include "grid/cell.h"

/* The H3 resolution of footprints, unless finer maps are requested. */
constexpr int RK_FOOTPRINT_RESOLUTION = 6;
/* A footprint with at most this many cells is too sparse for a reliable map. */
constexpr size_t RK_MAX_SPARSE_CELLS = 4;

/* The footprints of all of a model's species, borrowed from its tensors. Zeroed if it has none. */
typedef struct {
    int resolution;
    const uint32_t *offsets;       /* species s has the cells from offsets[s] up to offsets[s + 1] */
    const uint32_t *record_counts; /* for each cell */
    const uint32_t *realms;        /* an rk_realm for each species */
    const rk_cell *cells;
} rk_footprints;

/* One species' footprint. */
typedef struct {
    const rk_cell *cells;          /* ascending */
    const uint32_t *record_counts; /* for each cell */
    size_t cell_count;
    int resolution;
    rk_realm realm;
} rk_footprint;

typedef struct {
    int resolution;
    bool counts_distinct_points; /* records with equal coordinates count once in record_counts */
} rk_footprint_options;

/* Adds to `tensors` the footprints of the species of `records` with the indexes selected_species[0] to
 * selected_species[species_count - 1], or of all species if `selected_species` is nullptr. Collective. */
rk_status rk_footprints_build(rk_context *ctx, const rk_records *records, const size_t *selected_species,
                              size_t species_count, rk_footprint_options options, rk_tensors *tensors);
/* False for a model that was fitted on predictor tables, whose coordinates may be in any units. */
bool rk_tensors_contain_footprints(const rk_tensors *tensors);
/* Points *out at the footprint tensors. Returns RK_ERROR_INPUT if one is missing or invalid. */
rk_status rk_footprints_open(rk_context *ctx, const rk_tensors *tensors, size_t species_count,
                             rk_footprints *out);

/* Returns an empty footprint with RK_REALM_ANY if `footprints` is zeroed. */
rk_footprint rk_footprints_get(const rk_footprints *footprints, size_t species);
/* Sets *out to a new array of the cells' centers, which the caller frees. */
rk_status rk_footprint_compute_positions(rk_context *ctx, rk_footprint footprint, rk_vector **out);
/* Whether 80% of the cells are within 300 km of their median, so that H3 resolution 5 would be too coarse. */
bool rk_footprint_is_narrow(rk_footprint footprint);
