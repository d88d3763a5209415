/* The embedded environment: relief, temperature and biogeographic coordinates, on land or at sea.
 * docs/geodata.md gives the sources. Saved models depend on these values, so changing them needs a new model
 * format version. */
#pragma once

#include "data/point.h"
#include "kernels/spatial.h"

/* Indexes into rk_environment_rows.terrain. */
typedef enum {
    RK_TERRAIN_HEIGHT,          /* the square root of elevation in m, or minus that of depth */
    RK_TERRAIN_RELATIVE_HEIGHT, /* that, less its mean within about 75 km */
    RK_TERRAIN_COAST_DISTANCE,  /* ln(km + 10) */
    RK_TERRAIN_TEMPERATURE /* annual mean in °C: of the sea surface, or estimated from latitude and elevation
                            */
} rk_terrain_field;

/* At sea, the distance between two points' coordinates is their detour in this unit, where
 * (distance by water)² = chord² + detour². On land, exp(-distance) is the similarity of their biotas. */
constexpr float RK_DETOUR_UNIT_KM = 1000;

/* Fills the first `point_count` elements of each row, for at most RK_BLOCK_POINTS points. A point that is not
 * in the requested realm has height 0, and the coordinates of that realm nearby. Thread-safe. */
void rk_sample_environment(const rk_point *points, size_t point_count, bool is_sea, rk_environment_rows *out);
