/* Conversion of cell sets to smooth polygons. */
#pragma once

#include "data/shape.h"
#include "grid/cell_set.h"

typedef bool rk_cell_predicate(const void *user, rk_cell cell, int resolution);

typedef struct {
    /* Patches and holes of at most this many cells, which must be below 6, are omitted. */
    size_t max_speck_cell_count;
    /* A patch is kept whatever its size if this accepts one of its cells. It may be nullptr. */
    rk_cell_predicate *is_required;
    const void *user;
} rk_smoothing_options;

/* Fills *out, initially zeroed, with valid polygons of about the area of `set`, whose boundary passes between
 * the centers of the cells inside and outside it. They are split at the antimeridian, and their shells are
 * counterclockwise. The caller frees *out, even on failure. */
rk_status rk_cell_set_to_smooth_shape(rk_context *ctx, const rk_cell_set *set, rk_smoothing_options options,
                                      rk_shape *out);
