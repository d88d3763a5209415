/* Parses the options that configure the record filters. */
#pragma once

#include "cleaning/record_filters.h"
#include "options/values.h"

/* Fills the zeroed `filters` from `options`, except for the region. Returns RK_ERROR_USAGE if an option is
 * invalid. */
rk_status rk_parse_record_filters(rk_context *ctx, const rk_record_options *options,
                                  rk_record_filters *filters);

/* Parses "west,south,east,north" in degrees. West exceeds east in a box that crosses the antimeridian.
 * Returns RK_ERROR_USAGE, naming `option_name`, if `text` is invalid. */
rk_status rk_box_parse(rk_context *ctx, const char *option_name, const char *text, rk_box *box);
