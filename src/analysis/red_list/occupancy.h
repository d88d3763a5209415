/* Area of occupancy (AOO): the total area of the occupied cells in a global grid of 2 km by 2 km. */
#pragma once

#include "data/records.h"

constexpr double RK_OCCUPANCY_CELL_KM2 = 4;

/* The grid, with scratch memory for counting cells. Each thread needs its own. */
typedef struct rk_occupancy_grid rk_occupancy_grid;

/* The caller releases *out with free. */
rk_status rk_occupancy_grid_new(rk_context *ctx, rk_occupancy_grid **out);

typedef struct {
    double min_km2, max_km2; /* equal unless some records are obscured */
    /* At least half of the occupied cells contain a single location, so more records would probably add
     * cells. */
    bool is_sparse;
} rk_occupancy;

/* Returns the AOO of `species`, an index in `records`. Introduced records are excluded. */
rk_occupancy rk_compute_occupancy(rk_occupancy_grid *grid, const rk_records *records, size_t species);
