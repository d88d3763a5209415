/* The coordinate columns of any table of points. Most tables have two. Field data sheets may split each
 * coordinate into degrees, minutes and seconds, and GIS exports may combine both in one WKT column. */
#pragma once

#include "io/records/coordinates/point_parser.h"
#include "io/table/header.h"
#include "options/values.h"

/* The first eight form pairs, so adding an axis (0 for x, 1 for y) to the first of a pair selects its column.
 */
enum {
    RK_POINT_COLUMN_X,
    RK_POINT_COLUMN_Y,
    RK_POINT_COLUMN_EAST_WEST,
    RK_POINT_COLUMN_NORTH_SOUTH,
    RK_POINT_COLUMN_X_MINUTES,
    RK_POINT_COLUMN_Y_MINUTES,
    RK_POINT_COLUMN_X_SECONDS,
    RK_POINT_COLUMN_Y_SECONDS,
    RK_POINT_COLUMN_MAX_LATITUDE, /* if it is present, lat_min is a minimum and not minutes */
    RK_POINT_COLUMN_UTM_ZONE,
    RK_POINT_COLUMN_COUNT
};

/* Fills `requests`, which borrow column names from `options`. */
void rk_init_point_requests(const rk_record_options *options,
                            rk_column_request requests[RK_POINT_COLUMN_COUNT]);

/* How a table stores its coordinates. A zeroed layout is two plain columns. */
typedef struct {
    const char *table_name; /* borrowed, for messages */
    bool is_complex;        /* needs rk_parse_point_fields, because rk_parse_point on x and y is not enough */
    bool is_wkt, has_minutes;
    bool is_negated[2]; /* by axis; the column name is like "Longitude (W)" */
} rk_point_layout;

/* `columns` has each request's index in `column_names`, or RK_NO_COLUMN. Emits a note for each negated axis.
 */
rk_point_layout rk_detect_point_layout(rk_context *ctx, const rk_point_parser *parser, const char *table_name,
                                       const rk_string_list *column_names,
                                       const size_t columns[RK_POINT_COLUMN_COUNT]);

/* Parses one row's `fields`. Invalid coordinates set parsed->drop_reason. Returns RK_ERROR_INPUT, naming
 * `line`, only if the row's UTM zone differs from the parser's. */
rk_status rk_parse_point_fields(rk_context *ctx, const rk_point_parser *parser, const rk_point_layout *layout,
                                const rk_field fields[RK_POINT_COLUMN_COUNT], size_t line,
                                rk_parsed_point *parsed);
