#include "report/figure/png_writer.h"

#include <math.h>
#include <png.h>

/* Maps are mostly uniform color, so row filters and higher compression levels gain little. */
constexpr int COMPRESSION_LEVEL = 3;

static void write_bytes(png_structp png, png_bytep bytes, size_t count) {
    fwrite(bytes, 1, count, png_get_io_ptr(png));
}

static void handle_png_error(png_structp png, const char *) {
    png_longjmp(png, 1);
}

static void write_image(png_structp png, png_infop info, cairo_surface_t *image,
                        png_uint_32 pixels_per_meter) {
    const bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    size_t height = (size_t)cairo_image_surface_get_height(image),
           stride = (size_t)cairo_image_surface_get_stride(image);
    png_set_IHDR(png, info, (png_uint_32)cairo_image_surface_get_width(image), (png_uint_32)height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_pHYs(png, info, pixels_per_meter, pixels_per_meter, PNG_RESOLUTION_METER);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_write_info(png, info);
    /* cairo stores a pixel as the native-endian integer 0x00RRGGBB. */
    png_set_filler(png, 0, is_little_endian ? PNG_FILLER_AFTER : PNG_FILLER_BEFORE);
    if (is_little_endian)
        png_set_bgr(png);
    for (size_t row = 0; row < height; row++)
        png_write_row(png, cairo_image_surface_get_data(image) + row * stride);
    png_write_end(png, info);
}

static bool try_write_image(png_structp png, png_infop info, cairo_surface_t *image,
                            png_uint_32 pixels_per_meter) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_image(png, info, image, pixels_per_meter);
    return true;
}

rk_status rk_write_png(rk_context *ctx, cairo_surface_t *image, double pixels_per_meter, FILE *file) {
    cairo_surface_flush(image);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, handle_png_error, nullptr);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, write_bytes, nullptr);
    bool is_written = info && try_write_image(png, info, image, (png_uint_32)lround(pixels_per_meter));
    png_destroy_write_struct(&png, &info);
    return is_written ? RK_OK : rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
}
