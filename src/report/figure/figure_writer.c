#include "report/figure/figure_writer.h"

#include "base/memory.h"
#include "io/file.h"
#include "report/figure/layout.h"
#include "report/figure/png_writer.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <string.h>

const char *const RK_FIGURE_EXTENSIONS[RK_FIGURE_FORMAT_COUNT] = {".png", ".svg", ".pdf"};

constexpr double POINTS_PER_INCH = 72;
constexpr double MM_PER_INCH = 25.4;
constexpr int MAX_WIDTH_PIXELS = 16000;

struct rk_figure_writer {
    const char *path;
    rk_figure_format format;
    const rk_figure_options *options;
    FILE *file;
    cairo_surface_t *surface;
};

/* A write error only sets the file's error indicator; rk_file_finish reports it with its cause. */
static cairo_status_t write_bytes(void *closure, const unsigned char *bytes, unsigned count) {
    rk_figure_writer *writer = closure;
    if (!writer->file)
        return CAIRO_STATUS_WRITE_ERROR;
    fwrite(bytes, 1, count, writer->file);
    return CAIRO_STATUS_SUCCESS;
}

rk_status rk_figure_writer_open(rk_context *ctx, const char *path, rk_figure_format format,
                                const rk_figure_options *options, rk_figure_writer **out) {
    if (format == RK_FIGURE_PNG &&
        options->width_mm / MM_PER_INCH * (double)options->dpi > (double)MAX_WIDTH_PIXELS)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "a PNG is at most %d pixels wide; lower --dpi or --width-mm, or write a PDF",
                       MAX_WIDTH_PIXELS);
    RK_TRY(RK_NEW(*out, 1));
    **out = (rk_figure_writer){.path = path, .format = format, .options = options};
    return rk_file_open(ctx, path, "wb", &(*out)->file);
}

static cairo_t *begin_page(rk_figure_writer *writer, rk_xy size) {
    double scale = writer->format == RK_FIGURE_PNG ? (double)writer->options->dpi / POINTS_PER_INCH : 1;
    if (writer->format == RK_FIGURE_PNG) {
        writer->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(scale * size.x),
                                                     (int)lround(scale * size.y));
    } else if (writer->format == RK_FIGURE_SVG) {
        writer->surface = cairo_svg_surface_create_for_stream(write_bytes, writer, size.x, size.y);
        cairo_svg_surface_set_document_unit(writer->surface, CAIRO_SVG_UNIT_PT);
    } else if (writer->surface) {
        cairo_pdf_surface_set_size(writer->surface, size.x, size.y);
    } else {
        writer->surface = cairo_pdf_surface_create_for_stream(write_bytes, writer, size.x, size.y);
        /* A fixed date makes the output reproducible. */
        cairo_pdf_surface_set_metadata(writer->surface, CAIRO_PDF_METADATA_CREATE_DATE,
                                       "2000-01-01T00:00:00Z");
    }
    cairo_t *canvas = cairo_create(writer->surface);
    cairo_scale(canvas, scale, scale);
    return canvas;
}

static rk_status check_cairo_status(rk_context *ctx, const char *subject, cairo_status_t status) {
    if (status == CAIRO_STATUS_SUCCESS)
        return RK_OK;
    return rk_fail(ctx, status == CAIRO_STATUS_NO_MEMORY ? RK_ERROR_MEMORY : RK_ERROR_INPUT,
                   "cannot draw %s: %s", subject, cairo_status_to_string(status));
}

rk_status rk_figure_writer_add(rk_context *ctx, rk_figure_writer *writer, const rk_figure *figure,
                               bool *has_missing_glyphs) {
    rk_figure_layout layout = {.figure = figure,
                               .title = writer->options->title,
                               .size.x = writer->options->width_mm / MM_PER_INCH * POINTS_PER_INCH};
    RK_TRY(rk_figure_layout_compute(ctx, &layout));
    RK_AUTO_PTR(cairo_t) canvas = begin_page(writer, layout.size);
    RK_TRY(rk_draw_figure(ctx, canvas, &layout, has_missing_glyphs));
    if (writer->format == RK_FIGURE_PDF)
        cairo_show_page(canvas);
    return check_cairo_status(ctx, figure->species, cairo_status(canvas));
}

rk_status rk_figure_writer_finish(rk_context *ctx, rk_figure_writer *writer) {
    if (writer->format == RK_FIGURE_PNG)
        RK_TRY(rk_write_png(ctx, writer->surface, (double)writer->options->dpi * 1000 / MM_PER_INCH,
                            writer->file));
    cairo_surface_finish(writer->surface);
    RK_TRY(check_cairo_status(ctx, writer->path, cairo_surface_status(writer->surface)));
    return rk_file_finish(ctx, writer->path, &writer->file);
}

void rk_figure_writer_free(rk_figure_writer *writer) {
    if (!writer)
        return;
    cairo_surface_destroy(writer->surface);
    if (writer->file)
        fclose(writer->file);
    free(writer);
}
