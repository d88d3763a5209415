/* The colors, strokes and text that all parts of a figure share. Lengths are in points (1/72 inch). */
#pragma once

#include "report/figure/view.h"

#include <cairo.h>

/* 0xRRGGBB. The levels of a range differ in lightness, so they stay distinct in grayscale and to readers with
 * any color vision deficiency. */
typedef enum {
    RK_COLOR_BACKGROUND = 0xffffff,
    RK_COLOR_FOREGROUND = 0x1a1a1a,
    RK_COLOR_SECONDARY_TEXT = 0x555555,
    RK_COLOR_SEA = 0xe4eef5,
    RK_COLOR_LAND = 0xfbfaf6,
    RK_COLOR_COAST = 0x4d5760,
    RK_COLOR_GRATICULE = 0xb4bec6,
    RK_COLOR_POSSIBLE_RANGE = 0xfcdfae,
    RK_COLOR_RANGE = 0xf6a759,
    RK_COLOR_CORE_RANGE = 0xdb6420,
    RK_COLOR_EXPERT_RANGE = 0x0b55a5,
    RK_COLOR_LOCATOR_LAND = 0xb9bec2
} rk_color;

RK_DEFINE_CLEANUP(cairo_t, cairo_destroy);
RK_DEFINE_CLEANUP(cairo_surface_t, cairo_surface_destroy);

/* Sets the font options and line style of `canvas`. Call it before the functions below. */
void rk_init_canvas(cairo_t *canvas);

/* These three paint the current path, and then clear it. */
void rk_fill_path(cairo_t *canvas, rk_color color);
void rk_stroke_path(cairo_t *canvas, rk_color color, double width);
/* The casing is a wider white stroke underneath, which keeps the line visible on any color. */
void rk_stroke_path_with_casing(cairo_t *canvas, rk_color color, double width);

/* Appends the frame of `view` to the current path; for a world view, the outline of the projection. */
void rk_add_border(cairo_t *canvas, const rk_view *view);

typedef struct {
    double size;
    rk_color color;
    double anchor; /* horizontal alignment: 0 is left, 0.5 is center, 1 is right */
    bool is_italic, has_halo;
} rk_text_style;

/* Selects a font for the UTF-8 `text`, and returns its advance width. */
double rk_measure_text_width(cairo_t *canvas, rk_text_style style, const char *text);
/* Draws `text` with its baseline through `position`. Returns false if no font has all of its glyphs. */
bool rk_draw_text(cairo_t *canvas, rk_text_style style, rk_xy position, const char *text);

/* Size in bytes of a formatted number. */
constexpr size_t RK_LABEL_SIZE = 64;
/* These two write degrees and hemisphere, as in "12.5°S". */
void rk_format_longitude(double degrees, char out[RK_LABEL_SIZE]);
void rk_format_latitude(double degrees, char out[RK_LABEL_SIZE]);
/* Writes three significant digits (two below 100) with thousands separators, as in "1,230,000". */
void rk_format_rounded(double value, char out[RK_LABEL_SIZE]);
