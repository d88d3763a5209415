/* The content of a range map figure, and its layout on a page. */
#pragma once

#include "io/vector/range_writer.h"
#include "models/footprints.h"
#include "report/figure/view.h"

/* The content of one figure. It owns its shapes and borrows the rest. Shapes and records may be empty. */
typedef struct {
    const char *species;
    rk_shape levels[RK_LAYER_COUNT], expert_range;
    bool may_overlap;  /* the polygons may overlap, so the legend omits the sum of their areas */
    bool is_projected; /* the range is an output of the project command */
    rk_footprint records;
    const char *status;   /* a warning for the caption, or nullptr */
    const rk_box *extent; /* nullptr to fit the range; west > east if it crosses the antimeridian */
} rk_figure;

void rk_figure_free(rk_figure *figure);

/* Lengths are in points. */
typedef struct {
    const rk_figure *figure;
    const char *title; /* nullptr for the species name; "" for no title */
    rk_xy size;        /* of the page */
    rk_view view;
    double areas_km2[RK_LAYER_COUNT];
    double dot_radius;            /* of the dot at the center of each cell with records */
    size_t outside_cell_count;    /* cells with records that lie outside the frame */
    size_t outside_polygon_count; /* outlying polygons of the range that the fitted frame omits */
} rk_figure_layout;
