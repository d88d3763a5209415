/* Converts a pair of coordinate fields to a point in WGS 84 degrees. */
#pragma once

#include "base/context.h"
#include "cleaning/parsed_point.h"
#include "io/table/field.h"

/* Not thread-safe. A zeroed parser reads WGS 84 degrees. */
typedef struct {
    void *to_wgs84; /* an OGRCoordinateTransformationH, or nullptr */
    bool is_projected;
    int utm_zone; /* 0 if the CRS is not UTM */
} rk_point_parser;

/* `crs` is the input's coordinate system, such as EPSG:32633, or nullptr for WGS 84. The caller frees
 * `parser`, even after a failure. */
rk_status rk_point_parser_init(rk_context *ctx, const char *crs, rk_point_parser *parser);
void rk_point_parser_free(rk_point_parser *parser);

/* Calls rk_parse_coordinate_pair and, if both fields are valid, rk_normalize_point. */
void rk_parse_point(const rk_point_parser *parser, rk_field x, rk_field y, rk_parsed_point *parsed);

/* Parses `x` and `y` in the units of the input CRS. */
void rk_parse_coordinate_pair(const rk_point_parser *parser, rk_field x, rk_field y, rk_parsed_point *parsed);
/* Transforms valid parsed coordinates to WGS 84, and wraps longitudes above 180. Sets the drop reason if they
 * are out of range or both zero. */
void rk_normalize_point(const rk_point_parser *parser, rk_parsed_point *parsed);
