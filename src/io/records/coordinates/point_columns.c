#include "io/records/coordinates/point_columns.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define WKT_COLUMN_NAMES "WKT|geometry|geom|the_geom|wkt_geom"

/* Includes names that Shapefiles truncate to ten characters. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long lists are split on purpose.
static const char *const COLUMN_NAMES[RK_POINT_COLUMN_COUNT] = {
    [RK_POINT_COLUMN_X] =
        "longitude|decimalLongitude|decimalLon|lon|long|lng|longitude_dd|lon_dd|long_dd|dd_long|"
        "dd_lon|dec_long|dec_lon|declongitude|longitude_decimal|longitude_deg|longitude_wgs84|"
        "lon_wgs84|x_wgs84|location_long|gps_longitude|longitud|longitudine|longitude_e|long_e|"
        "lon_e|longitude_w|long_w|lon_w|lon_deg|long_deg|lon_d|long_d|x|point_x|x_coord|coord_x|"
        "easting|utm_x|"
        "utm_e|" WKT_COLUMN_NAMES,
    [RK_POINT_COLUMN_Y] =
        "latitude|decimalLatitude|decimalLat|lat|latitude_dd|lat_dd|dd_lat|dec_lat|declatitude|"
        "latitude_decimal|latitude_deg|latitude_wgs84|lat_wgs84|y_wgs84|location_lat|gps_latitude|"
        "latitud|latitudine|lat_deg|lat_d|latitude_n|lat_n|latitude_s|lat_s|y|point_y|y_coord|coord_y|"
        "northing|utm_y|utm_n|" WKT_COLUMN_NAMES,
    [RK_POINT_COLUMN_EAST_WEST] =
        "EW|east_west|lon_dir|long_dir|longitude_direction|lon_hemisphere|GPSLongitudeRef",
    [RK_POINT_COLUMN_NORTH_SOUTH] = "NS|north_south|lat_dir|latitude_direction|lat_hemisphere|GPSLatitudeRef",
    [RK_POINT_COLUMN_X_MINUTES] =
        "lon_min|long_min|longitude_min|lon_minutes|long_minutes|longitude_minutes|lon_m|long_m",
    [RK_POINT_COLUMN_Y_MINUTES] = "lat_min|latitude_min|lat_minutes|latitude_minutes|lat_m",
    [RK_POINT_COLUMN_X_SECONDS] =
        "lon_sec|long_sec|longitude_sec|lon_seconds|long_seconds|longitude_seconds|lon_s|long_s",
    [RK_POINT_COLUMN_Y_SECONDS] = "lat_sec|latitude_sec|lat_seconds|latitude_seconds|lat_s",
    [RK_POINT_COLUMN_MAX_LATITUDE] = "lat_max|latitude_max",
    [RK_POINT_COLUMN_UTM_ZONE] = "utm_zone|zone",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

void rk_init_point_requests(const rk_record_options *options,
                            rk_column_request requests[RK_POINT_COLUMN_COUNT]) {
    for (size_t column = 0; column < RK_POINT_COLUMN_COUNT; column++)
        requests[column] = (rk_column_request){COLUMN_NAMES[column], column <= RK_POINT_COLUMN_Y};
    if (options->longitude_column)
        requests[RK_POINT_COLUMN_X].names = options->longitude_column;
    if (options->latitude_column)
        requests[RK_POINT_COLUMN_Y].names = options->latitude_column;
}

static const char *const NEGATIVE_HEMISPHERES[] = {"w|west", "s|south"};

/* Returns whether `column_name` states that values increase toward `hemisphere`. It does in "Lat (deg S)",
 * but not in "Lat (N/S)" or "Lat (negative for south)". */
static bool names_hemisphere(const char *column_name, const char *hemisphere) {
    size_t word_count = 0;
    bool is_matched = false;
    for (const char *cursor = column_name; *cursor;) {
        rk_field word = {cursor, 0};
        while (rk_is_letter(cursor[word.length]))
            word.length++;
        cursor += RK_MAX(word.length, 1);
        if (!word.length || !word_count++)
            continue;
        is_matched = rk_field_match(word, hemisphere);
        if (!is_matched && !rk_field_match(word, "deg|degrees|dd|dec|decimal"))
            return false;
    }
    return is_matched && !strpbrk(column_name, "+-");
}

/* Detects a west or south suffix without a separator, as in LongW and LatS. "lats" may be a plural, so the
 * name of the longitude column decides. */
static bool has_hemisphere_suffix(const char *const column_names[2], size_t axis) {
    rk_field x = rk_field_from_string(column_names[0]), y = rk_field_from_string(column_names[1]);
    if (axis == RK_POINT_COLUMN_X)
        return rk_field_match(x, "longitudew|longw|lonw") && !strpbrk(x.chars, "+-");
    return rk_field_match(y, "latitudes|lats") && !strpbrk(y.chars, "+-") &&
           (y.chars[y.length - 1] == 'S'
                ? !rk_field_match(x, "longitudes|longs|lons")
                : rk_field_match(x, "longitudee|longe|lone|longitudew|longw|lonw") > 0);
}

rk_point_layout rk_detect_point_layout(rk_context *ctx, const rk_point_parser *parser, const char *table_name,
                                       const rk_string_list *column_names,
                                       const size_t columns[RK_POINT_COLUMN_COUNT]) {
    bool has_column[RK_POINT_COLUMN_COUNT];
    for (size_t i = 0; i < RK_POINT_COLUMN_COUNT; i++)
        has_column[i] = columns[i] != RK_NO_COLUMN;
    rk_point_layout layout = {.table_name = table_name};
    layout.is_wkt = has_column[RK_POINT_COLUMN_X] && columns[RK_POINT_COLUMN_X] == columns[RK_POINT_COLUMN_Y];
    layout.has_minutes = !parser->is_projected && has_column[RK_POINT_COLUMN_X_MINUTES] &&
                         has_column[RK_POINT_COLUMN_Y_MINUTES] && !has_column[RK_POINT_COLUMN_MAX_LATITUDE];
    layout.is_complex =
        layout.is_wkt || layout.has_minutes || (parser->utm_zone && has_column[RK_POINT_COLUMN_UTM_ZONE]);
    const char *axis_names[2] = {
        has_column[RK_POINT_COLUMN_X] ? column_names->items[columns[RK_POINT_COLUMN_X]] : "",
        has_column[RK_POINT_COLUMN_Y] ? column_names->items[columns[RK_POINT_COLUMN_Y]] : ""};
    for (size_t axis = 0; axis < 2 && !parser->is_projected; axis++) {
        layout.is_negated[axis] = names_hemisphere(axis_names[axis], NEGATIVE_HEMISPHERES[axis]) ||
                                  has_hemisphere_suffix(axis_names, axis);
        layout.is_complex |= layout.is_negated[axis] || has_column[RK_POINT_COLUMN_EAST_WEST + axis];
        if (layout.is_negated[axis])
            rk_emit_note(ctx, "%s: '%s' is read as degrees %s", table_name, axis_names[axis],
                         axis ? "south" : "west");
    }
    return layout;
}

/* Replaces `texts` with the first two numbers of the WKT in texts[0], such as "POINT (1 2)" or "POINT Z (1 2
 * 3)". Other geometry is left unchanged. */
static void split_wkt_point(rk_field texts[2]) {
    rk_field text = texts[0];
    const char *end = text.chars + text.length, *cursor = memchr(text.chars, '(', text.length);
    if (rk_field_match(text, "point empty"))
        texts[0].length = texts[1].length = 0;
    if (!cursor ||
        !rk_field_match((rk_field){text.chars, (size_t)(cursor - text.chars)},
                        "point|pointz|pointm|pointzm") ||
        end[-1] != ')')
        return;
    for (size_t axis = 0; axis < 2; axis++) {
        while (cursor < end && (*cursor == '(' || *cursor == ' '))
            cursor++;
        texts[axis] = (rk_field){cursor, 0};
        for (; cursor < end && *cursor != ' ' && *cursor != ')'; cursor++)
            texts[axis].length++;
    }
}

/* Joins an axis's degrees, minutes and seconds in `buffer`. A degrees field with a fraction or unit symbols
 * is a complete coordinate, and is returned unchanged. */
static rk_field join_minutes(const rk_field *fields, size_t axis, char *buffer, size_t size) {
    rk_field degrees = fields[axis], digits = degrees;
    rk_field minutes = fields[RK_POINT_COLUMN_X_MINUTES + axis],
             seconds = fields[RK_POINT_COLUMN_X_SECONDS + axis];
    rk_field_consume_sign(&digits);
    for (size_t i = 0; i < digits.length; i++)
        if (!rk_is_digit(digits.chars[i]))
            return degrees;
    if (!digits.length || digits.length > 3 || rk_field_is_missing(minutes))
        return degrees;
    if (rk_field_is_missing(seconds))
        seconds.length = 0;
    snprintf(buffer, size, "%.*s %.*s %.*s", RK_FIELD_FORMAT_ARGS(degrees), RK_FIELD_FORMAT_ARGS(minutes),
             RK_FIELD_FORMAT_ARGS(seconds));
    return rk_field_trim(rk_field_from_string(buffer));
}

/* Parses the zone number in "33", "33N" or "33 T". Returns 0 if there is none. */
static int parse_zone_number(rk_field text) {
    int zone = 0;
    for (size_t i = 0; i < RK_MIN(text.length, 2) && rk_is_digit(text.chars[i]); i++)
        zone = 10 * zone + text.chars[i] - '0';
    return zone;
}

rk_status rk_parse_point_fields(rk_context *ctx, const rk_point_parser *parser, const rk_point_layout *layout,
                                const rk_field fields[RK_POINT_COLUMN_COUNT], size_t line,
                                rk_parsed_point *parsed) {
    rk_field texts[2] = {fields[RK_POINT_COLUMN_X], fields[RK_POINT_COLUMN_Y]};
    char joined[2][192];
    if (layout->is_wkt)
        split_wkt_point(texts);
    for (size_t axis = 0; axis < 2 && layout->has_minutes; axis++)
        texts[axis] = join_minutes(fields, axis, joined[axis], sizeof joined[axis]);
    rk_parse_coordinate_pair(parser, texts[0], texts[1], parsed);
    if (parsed->drop_reason != RK_NOT_DROPPED)
        return RK_OK;

    double *values[2] = {&parsed->point.longitude, &parsed->point.latitude};
    for (size_t axis = 0; axis < 2 && layout->is_complex && !parser->is_projected; axis++)
        if (*values[axis] > 0 &&
            (layout->is_negated[axis] ||
             rk_field_match(fields[RK_POINT_COLUMN_EAST_WEST + axis], NEGATIVE_HEMISPHERES[axis])))
            *values[axis] = -*values[axis];
    int zone = parser->utm_zone ? parse_zone_number(fields[RK_POINT_COLUMN_UTM_ZONE]) : 0;
    if (zone && zone != parser->utm_zone)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: the row is in zone %d, but --crs is UTM zone %d. Clean each zone's rows with "
                       "its own --crs or, if that column is not the UTM zone, rename it",
                       layout->table_name, line, zone, parser->utm_zone);
    rk_normalize_point(parser, parsed);
    return RK_OK;
}
