#include "io/vector/geometry.h"

#include "base/memory.h"

static OGRGeometryH create_ring(const rk_point *points, size_t point_count) {
    OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing);
    OGR_G_SetPoints(ring, (int)point_count, &points->longitude, sizeof *points, &points->latitude,
                    sizeof *points, nullptr, 0);
    return ring;
}

OGRGeometryH rk_geometry_from_ring(const rk_point *points, size_t point_count, double shift_degrees) {
    OGRGeometryH polygon = OGR_G_CreateGeometry(wkbPolygon), ring = OGR_G_CreateGeometry(wkbLinearRing);
    OGR_G_SetPointCount(ring, (int)point_count);
    for (size_t i = 0; i < point_count; i++)
        OGR_G_SetPoint_2D(ring, (int)i, points[i].longitude + shift_degrees, points[i].latitude);
    OGR_G_AddGeometryDirectly(polygon, ring);
    return polygon;
}

OGRGeometryH rk_geometry_from_shape(const rk_shape *shape) {
    OGRGeometryH multipolygon = OGR_G_CreateGeometry(wkbMultiPolygon), polygon = nullptr;
    for (size_t i = 0; i < shape->ring_count; i++) {
        const rk_ring *ring = &shape->rings[i];
        if (!ring->is_hole) {
            polygon = OGR_G_CreateGeometry(wkbPolygon);
            OGR_G_AddGeometryDirectly(multipolygon, polygon);
        }
        OGR_G_AddGeometryDirectly(polygon, create_ring(shape->points + ring->first_point, ring->point_count));
    }
    return multipolygon;
}

static rk_status add_polygon(rk_context *ctx, rk_shape *shape, OGRGeometryH polygon) {
    RK_AUTO_FREE rk_point *points = nullptr;
    size_t capacity = 0;
    for (int i = 0; i < OGR_G_GetGeometryCount(polygon); i++) {
        OGRGeometryH ring = OGR_G_GetGeometryRef(polygon, i);
        size_t point_count = (size_t)OGR_G_GetPointCount(ring);
        if (point_count < 3 && i == 0)
            break;
        RK_TRY(RK_RESERVE(points, capacity, point_count));
        OGR_G_GetPoints(ring, &points->longitude, sizeof *points, &points->latitude, sizeof *points, nullptr,
                        0);
        RK_TRY(rk_shape_add_ring(ctx, shape, points, point_count, i > 0));
    }
    return RK_OK;
}

rk_status rk_shape_add_geometry(rk_context *ctx, rk_shape *shape, OGRGeometryH geometry) {
    OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (OGR_GT_IsSubClassOf(type, wkbPolygon))
        return add_polygon(ctx, shape, geometry);
    for (int i = 0; i < OGR_G_GetGeometryCount(geometry); i++)
        RK_TRY(rk_shape_add_geometry(ctx, shape, OGR_G_GetGeometryRef(geometry, i)));
    return RK_OK;
}
