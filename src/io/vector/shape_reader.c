#include "io/vector/shape_reader.h"

#include "io/vector/polygon_source.h"

rk_status rk_shape_read(rk_context *ctx, const char *path, rk_shape *out) {
    RK_AUTO(rk_polygon_source) source = {};
    RK_AUTO(rk_shape) shape = {};
    *out = (rk_shape){};
    RK_TRY(rk_polygon_source_open(ctx, path, &source));
    for (size_t layer_index = 0; layer_index < source.layer_count;) {
        RK_AUTO_HANDLE(OGRFeatureH) feature = nullptr;
        RK_TRY(rk_polygon_source_read_feature(ctx, &source, layer_index, &feature));
        if (feature)
            RK_TRY(rk_polygon_source_append_polygons(ctx, &source, layer_index, feature, &shape));
        else
            layer_index++;
    }
    if (!shape.ring_count)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s contains no polygon. Points and lines enclose no area.",
                       path);
    rk_polygon_source_report_repairs(ctx, &source);
    *out = RK_MOVE(shape);
    return RK_OK;
}

rk_status rk_region_read(rk_context *ctx, const char *path, rk_region **out) {
    RK_AUTO(rk_shape) shape = {};
    RK_TRY(rk_shape_read(ctx, path, &shape));
    return rk_region_new(ctx, &shape, out);
}

bool rk_file_has_polygons(rk_context *ctx, const char *path) {
    RK_AUTO(rk_polygon_source) source = {};
    RK_AUTO_HANDLE(OGRFeatureH) feature = nullptr;
    bool has_polygons = rk_polygon_source_open(ctx, path, &source) == RK_OK;
    if (has_polygons && wkbFlatten(OGR_L_GetGeomType(source.layers[0].handle)) == wkbUnknown)
        has_polygons = rk_polygon_source_read_feature(ctx, &source, 0, &feature) == RK_OK && feature &&
                       OGR_F_GetGeometryRef(feature) &&
                       OGR_G_GetDimension(OGR_F_GetGeometryRef(feature)) == 2;
    rk_clear_error(ctx);
    return has_polygons;
}
