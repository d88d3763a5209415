/* A report's map of species richness, at the finest resolution at which its cell count is within the limit.
 */
#pragma once

#include "ranges/occupancy/richness.h"
#include "report/html/page.h"

/* Zero-initialize it. */
typedef struct {
    rk_richness_counts *counts[RK_MAX_RESOLUTION + 1]; /* by resolution; nullptr if it is not a candidate */
} rk_richness_map;

/* `max_resolution` is the finest resolution of any species' range. The caller frees `out`, even on failure.
 */
rk_status rk_richness_map_init(rk_context *ctx, int max_resolution, rk_richness_map *out);
/* Counts one species. Thread-safe. */
rk_status rk_richness_map_add_range(rk_context *ctx, const rk_richness_map *map, const rk_cell_set *range);
/* Adds the item "richness" to `page`. */
rk_status rk_richness_map_write(rk_context *ctx, const rk_richness_map *map, rk_page *page);
void rk_richness_map_free(rk_richness_map *map);
