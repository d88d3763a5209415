/* Cartographic generalization: adds cell sets to a payload at the finest resolution that fits `byte_budget`.
 */
#pragma once

#include "models/footprints.h"
#include "report/html/payload.h"

constexpr size_t RK_MAX_NESTED_AREAS = 3;

/* Appends sets[i] as the entry names[i], for up to RK_MAX_NESTED_AREAS sets of one resolution. All are
 * coarsened equally, in a way that approximately preserves their areas. */
rk_status rk_payload_add_areas(rk_context *ctx, rk_payload *payload, const char *const *names,
                               const rk_cell_set *sets, size_t set_count, size_t byte_budget);

/* Appends scattered cells as the entry `name`. Coarsening keeps the ancestor of every cell. */
rk_status rk_payload_add_point_cells(rk_context *ctx, rk_payload *payload, const char *name,
                                     const rk_cell_set *set, size_t byte_budget);

/* Appends a footprint that is not empty as the point cells "records", no finer than `max_resolution`. */
rk_status rk_payload_add_footprint(rk_context *ctx, rk_payload *payload, rk_footprint footprint,
                                   int max_resolution, size_t byte_budget);
