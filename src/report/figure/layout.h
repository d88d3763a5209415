/* Arranges and draws one figure: from the top, the title, the map and the legend. Lengths are in points. */
#pragma once

#include "report/figure/drawing.h"
#include "report/figure/figure.h"

/* Computes the other members of `layout` from its `figure`, `title` and `size.x`. */
rk_status rk_figure_layout_compute(rk_context *ctx, rk_figure_layout *layout);
/* Sets *has_missing_glyphs if no font covers the title. */
rk_status rk_draw_figure(rk_context *ctx, cairo_t *canvas, const rk_figure_layout *layout,
                         bool *has_missing_glyphs);
