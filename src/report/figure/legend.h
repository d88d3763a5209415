/* The part of a figure below the map: the legend, the scale bar, the caption and the locator globe. */
#pragma once

#include "report/figure/drawing.h"
#include "report/figure/figure.h"

/* The symbols that the map and its legend share. */
extern const rk_color RK_LEVEL_COLORS[RK_LAYER_COUNT];
constexpr double RK_EXPERT_LINE_WIDTH = 0.9;
/* Appends a dot to the current path, for rk_fill_dots to paint. */
void rk_add_dot(cairo_t *canvas, rk_xy position);
void rk_fill_dots(cairo_t *canvas, double radius);

/* Draws the legend, scale bar and caption. Returns the y coordinate of their bottom, in points. */
double rk_draw_legend(cairo_t *canvas, const rk_figure_layout *layout);
/* Draws a small globe that shows the extent of the map; does nothing for a map of continental width. */
rk_status rk_draw_locator_globe(rk_context *ctx, cairo_t *canvas, const rk_figure_layout *layout);
