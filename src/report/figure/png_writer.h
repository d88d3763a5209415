/* Encodes a cairo image as PNG. cairo's own encoder is several times slower, and omits the resolution. */
#pragma once

#include "base/context.h"

#include <cairo.h>
#include <stdio.h>

/* `image` has CAIRO_FORMAT_RGB24. A write error only sets the error indicator of `file`, which rk_file_finish
 * reports. */
rk_status rk_write_png(rk_context *ctx, cairo_surface_t *image, double pixels_per_meter, FILE *file);
