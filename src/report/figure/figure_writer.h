/* Writes a species' range map as a publication figure, in PNG, SVG or PDF. */
#pragma once

#include "options/values.h"
#include "report/figure/figure.h"

/* In the order of the choices of --format. */
typedef enum { RK_FIGURE_PNG, RK_FIGURE_SVG, RK_FIGURE_PDF, RK_FIGURE_FORMAT_COUNT } rk_figure_format;
extern const char *const RK_FIGURE_EXTENSIONS[RK_FIGURE_FORMAT_COUNT];

typedef struct rk_figure_writer rk_figure_writer;

/* Creates the file at `path`. The writer borrows `path` and `options`, and the caller frees *out even on
 * failure. Returns RK_ERROR_USAGE if a PNG would exceed the maximum width in pixels. */
rk_status rk_figure_writer_open(rk_context *ctx, const char *path, rk_figure_format format,
                                const rk_figure_options *options, rk_figure_writer **out);
/* Adds a page; only a PDF can have more than one. Sets *has_missing_glyphs if no font covers the title. */
rk_status rk_figure_writer_add(rk_context *ctx, rk_figure_writer *writer, const rk_figure *figure,
                               bool *has_missing_glyphs);
/* Flushes and closes the file, and reports any write error. */
rk_status rk_figure_writer_finish(rk_context *ctx, rk_figure_writer *writer);
void rk_figure_writer_free(rk_figure_writer *writer);
RK_DEFINE_CLEANUP(rk_figure_writer, rk_figure_writer_free);
