#include "io/records/coordinates/point_table.h"

#include "base/memory.h"

#include <math.h>

rk_status rk_point_table_open(rk_context *ctx, const rk_record_options *options, const char *path,
                              const rk_column_request *extra_requests, size_t extra_count,
                              rk_point_table *points) {
    RK_AUTO_FREE rk_column_request *requests = nullptr;
    RK_TRY(RK_NEW(requests, RK_POINT_REQUEST_COUNT + extra_count));
    rk_init_point_requests(options, requests);
    for (size_t i = 0; i < extra_count; i++)
        requests[RK_POINT_REQUEST_COUNT + i] = extra_requests[i];
    RK_TRY(rk_table_open(ctx, path, options->encoding, requests, RK_POINT_REQUEST_COUNT + extra_count,
                         &points->table));
    /* Point geometry with a CRS is already in WGS 84, which the zeroed parser and layout read. */
    if (rk_table_has_crs(points->table) && !options->longitude_column)
        return RK_OK;
    RK_TRY(rk_point_parser_init(ctx, options->crs, &points->parser));
    size_t columns[RK_POINT_COLUMN_COUNT];
    for (size_t i = 0; i < RK_POINT_COLUMN_COUNT; i++)
        columns[i] = rk_table_get_column(points->table, i);
    points->layout = rk_detect_point_layout(ctx, &points->parser, rk_table_get_name(points->table),
                                            rk_table_get_header(points->table), columns);
    return RK_OK;
}

void rk_point_table_free(rk_point_table *points) {
    rk_table_free(points->table);
    rk_point_parser_free(&points->parser);
    points->table = nullptr;
}

rk_status rk_point_table_read_point(rk_context *ctx, const rk_point_table *points, rk_point *out) {
    rk_field fields[RK_POINT_COLUMN_COUNT];
    rk_parsed_point parsed;
    for (size_t i = 0; i < RK_POINT_COLUMN_COUNT; i++)
        fields[i] = rk_table_get_field(points->table, i);
    RK_TRY(rk_parse_point_fields(ctx, &points->parser, &points->layout, fields,
                                 rk_table_get_line(points->table), &parsed));
    *out = parsed.drop_reason == RK_DROP_NO_COORDINATES ? (rk_point){NAN, NAN} : parsed.point;
    if (parsed.drop_reason != RK_DROP_INVALID_COORDINATES && parsed.drop_reason != RK_DROP_OUT_OF_RANGE)
        return RK_OK;
    return rk_fail(
        ctx, RK_ERROR_INPUT,
        "%s:%zu: %s: longitude '%.*s', latitude '%.*s'. Correct or clear them, specify the columns with "
        "--longitude and --latitude if they are swapped, or pass --crs if they are not degrees",
        rk_table_get_name(points->table), rk_table_get_line(points->table),
        rk_drop_reason_get_label(parsed.drop_reason), RK_FIELD_FORMAT_ARGS(fields[RK_POINT_COLUMN_X]),
        RK_FIELD_FORMAT_ARGS(fields[RK_POINT_COLUMN_Y]));
}
