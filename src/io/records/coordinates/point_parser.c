#include "io/records/coordinates/point_parser.h"

#include "io/crs.h"
#include "io/gdal_handles.h"
#include "io/records/coordinates/coordinate.h"

#include <math.h>

rk_status rk_point_parser_init(rk_context *ctx, const char *crs, rk_point_parser *parser) {
    *parser = (rk_point_parser){};
    if (!crs)
        return RK_OK;
    RK_AUTO_HANDLE(OGRSpatialReferenceH) spatial_reference = nullptr;
    RK_TRY(rk_crs_parse(ctx, crs, &spatial_reference));
    parser->is_projected = !OSRIsGeographic(spatial_reference);
    parser->utm_zone = OSRGetUTMZone(spatial_reference, nullptr);
    return rk_crs_create_transform(ctx, crs, spatial_reference, RK_TO_WGS84, &parser->to_wgs84);
}

void rk_point_parser_free(rk_point_parser *parser) {
    if (parser->to_wgs84)
        OCTDestroyCoordinateTransformation(parser->to_wgs84);
    parser->to_wgs84 = nullptr;
}

/* Returns the drop reason of the transformed point. */
static rk_drop_reason transform_to_wgs84(const rk_point_parser *parser, rk_parsed_point *parsed) {
    rk_point *point = &parsed->point;
    bool is_zero = point->longitude == 0 && point->latitude == 0;
    if (parser->to_wgs84) {
        rk_point degrees = *point;
        if (!OCTTransform(parser->to_wgs84, 1, &degrees.longitude, &degrees.latitude, nullptr))
            return RK_DROP_OUT_OF_RANGE;
        *point = degrees;
    }
    if (!(point->longitude >= -180 && point->longitude <= 360 && fabs(point->latitude) <= 90))
        return RK_DROP_OUT_OF_RANGE;
    parsed->is_wrapped = point->longitude > 180;
    /* Rounding to 12 decimals makes 289.9 and -70.1 the same double. */
    if (parsed->is_wrapped)
        point->longitude = round((point->longitude - 360) * 1e12) / 1e12;
    /* Negative zero would sort and print differently from zero. */
    if (point->longitude == 0)
        point->longitude = 0;
    if (point->latitude == 0)
        point->latitude = 0;
    return is_zero ? RK_DROP_ZERO_COORDINATES : RK_NOT_DROPPED;
}

void rk_normalize_point(const rk_point_parser *parser, rk_parsed_point *parsed) {
    parsed->drop_reason = transform_to_wgs84(parser, parsed);
}

void rk_parse_coordinate_pair(const rk_point_parser *parser, rk_field x, rk_field y,
                              rk_parsed_point *parsed) {
    *parsed = (rk_parsed_point){};
    rk_coordinate_result x_result = rk_coordinate_parse(
        x, parser->is_projected ? RK_AXIS_PROJECTED : RK_AXIS_LONGITUDE, &parsed->point.longitude);
    rk_coordinate_result y_result = rk_coordinate_parse(
        y, parser->is_projected ? RK_AXIS_PROJECTED : RK_AXIS_LATITUDE, &parsed->point.latitude);
    parsed->has_wrong_axes = x_result == RK_COORDINATE_WRONG_AXIS && y_result == RK_COORDINATE_WRONG_AXIS;
    if (x_result == RK_COORDINATE_VALID && y_result == RK_COORDINATE_VALID)
        parsed->drop_reason = RK_NOT_DROPPED;
    else if (x_result == RK_COORDINATE_MISSING || y_result == RK_COORDINATE_MISSING)
        parsed->drop_reason = RK_DROP_NO_COORDINATES;
    else
        parsed->drop_reason = RK_DROP_INVALID_COORDINATES;
}

void rk_parse_point(const rk_point_parser *parser, rk_field x, rk_field y, rk_parsed_point *parsed) {
    rk_parse_coordinate_pair(parser, x, y, parsed);
    if (parsed->drop_reason == RK_NOT_DROPPED)
        rk_normalize_point(parser, parsed);
}
