/* The meridians and parallels of a map, and their labels. */
#pragma once

#include "report/figure/drawing.h"

/* The lines extend beyond the frame of `view`, so the caller must set a clip region. */
void rk_draw_graticule(cairo_t *canvas, const rk_view *view);
/* Draws the labels outside the left and bottom sides of the frame. */
void rk_label_graticule(cairo_t *canvas, const rk_view *view);
