#include "io/vector/polygon_repair.h"

#include "base/memory.h"
#include "io/vector/geometry.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

/* An edge that spans more degrees of longitude crosses the antimeridian: one from 170 to -170 does, and one
 * from -130 to 150 belongs to a wide box. */
constexpr double MIN_CROSSING_SPAN = 300;
/* A quadrilateral that spans more degrees of latitude is taken as a wide box, whatever its edges. */
constexpr double MAX_CROSSING_BOX_HEIGHT = 60;
/* How many degrees rounding may put a vertex beyond the antimeridian. */
constexpr double TOLERANCE_DEGREES = 1e-6;

static const rk_point WORLD_RING[] = {{-180, -90}, {180, -90}, {180, 90}, {-180, 90}, {-180, -90}};

static bool is_on_meridian(rk_point point, double longitude) {
    double distance = fabs(point.longitude - longitude);
    return distance <= TOLERANCE_DEGREES || fabs(distance - 360) <= TOLERANCE_DEGREES;
}

/* Whether the edge that ends at points[i] of a closed ring crosses the meridian `seam`, which is 180, or 360
 * if longitudes start at 0. */
static bool is_crossing_edge(const rk_point *points, size_t point_count, size_t i, double seam) {
    if (fabs(points[i].longitude - points[i - 1].longitude) <= MIN_CROSSING_SPAN)
        return false;
    int ends_on_seam = is_on_meridian(points[i - 1], seam) + is_on_meridian(points[i], seam);
    if (ends_on_seam < 2)
        return ends_on_seam == 0;
    /* A polygon that was split at the seam has an edge along it; a ring that only crosses it does not. */
    return fabs(points[i].latitude) < 90 && !is_on_meridian(points[i > 1 ? i - 2 : point_count - 2], seam) &&
           !is_on_meridian(points[i + 1 < point_count ? i + 1 : 1], seam);
}

static bool has_crossing_edge(const rk_point *points, size_t point_count, bool was_projected) {
    rk_box box = rk_compute_bounding_box(points, point_count);
    if (!was_projected && point_count <= 5 && box.north - box.south > MAX_CROSSING_BOX_HEIGHT)
        return false;
    for (size_t i = 1; i < point_count; i++)
        if (was_projected ? fabs(points[i].longitude - points[i - 1].longitude) > 180
                          : is_crossing_edge(points, point_count, i, box.west >= 0 ? 360 : 180))
            return true;
    return false;
}

/* Makes longitudes continuous. A ring around a pole then ends 360 degrees from its start. */
static void unwrap_longitudes(rk_point *points, size_t point_count) {
    for (size_t i = 1; i < point_count; i++)
        points[i].longitude -= 360 * round((points[i].longitude - points[i - 1].longitude) / 360);
}

/* Destroys `geometry`, and returns a valid equivalent or nullptr. */
static OGRGeometryH make_valid(OGRGeometryH geometry) {
    /* This method keeps everything that any shell encloses; the default would subtract overlaps. */
    const char *const options[] = {"METHOD=STRUCTURE", nullptr};
    OGRGeometryH valid = OGR_G_MakeValidEx(geometry, (CSLConstList)options);
    OGR_G_DestroyGeometry(geometry);
    return valid;
}

/* Destroys `a` and `b`, and returns the polygonal part of operation(a, b). Returns nullptr on failure, or if
 * an operand is nullptr. */
static OGRGeometryH apply_overlay(OGRGeometryH operation(OGRGeometryH, OGRGeometryH), OGRGeometryH a,
                                  OGRGeometryH b) {
    OGRGeometryH result = a && b ? operation(a, b) : nullptr;
    OGR_G_DestroyGeometry(a);
    OGR_G_DestroyGeometry(b);
    /* Operands that only touch produce lines, which later operations would reject. */
    if (result && wkbFlatten(OGR_G_GetGeometryType(result)) == wkbGeometryCollection) {
        OGRGeometryH areas = OGR_G_Buffer(result, 0, 1);
        OGR_G_DestroyGeometry(result);
        return areas;
    }
    return result;
}

/* Sets *out to the interior of an unwrapped ring, split at each antimeridian crossing and shifted into
 * -180..180. A ring around a pole is first closed through that pole. Clears *is_valid if the ring is invalid.
 */
static rk_status split_ring(rk_context *ctx, const rk_point *ring, size_t point_count, bool *is_valid,
                            OGRGeometryH *out) {
    RK_AUTO_FREE rk_point *points = nullptr;
    RK_TRY(RK_NEW(points, point_count + 3));
    memcpy(points, ring, point_count * sizeof *points);
    rk_box box = rk_compute_bounding_box(points, point_count);
    if (fabs(ring[point_count - 1].longitude - ring[0].longitude) > 180) {
        double pole = box.south + box.north > 0 ? 90 : -90;
        points[point_count] = (rk_point){ring[point_count - 1].longitude, pole};
        points[point_count + 1] = (rk_point){ring[0].longitude, pole};
        points[point_count + 2] = ring[0];
        point_count += 3;
    } else {
        RK_AUTO_HANDLE(OGRGeometryH) unsplit = rk_geometry_from_ring(points, point_count, 0);
        *is_valid &= OGR_G_IsValid(unsplit) != 0;
    }
    *out = OGR_G_CreateGeometry(wkbMultiPolygon);
    for (int period_index = (int)floor((box.west + 180) / 360); period_index * 360.0 - 180 < box.east;
         period_index++) {
        OGRGeometryH piece = make_valid(rk_geometry_from_ring(points, point_count, -360.0 * period_index));
        piece = apply_overlay(OGR_G_Intersection, piece,
                              rk_geometry_from_ring(WORLD_RING, countof(WORLD_RING), 0));
        *out = apply_overlay(OGR_G_Union, *out, piece);
    }
    return RK_OK;
}

static rk_status split_polygon(rk_context *ctx, const rk_shape *polygon, bool *is_valid, OGRGeometryH *out) {
    for (size_t i = 0; i < polygon->ring_count; i++) {
        OGRGeometryH interior = nullptr;
        RK_TRY(split_ring(ctx, polygon->points + polygon->rings[i].first_point, polygon->rings[i].point_count,
                          is_valid, &interior));
        *out = i == 0 ? interior : apply_overlay(OGR_G_Difference, *out, interior);
    }
    return RK_OK;
}

/* Unwraps and clamps a polygon's coordinates. Returns whether it crosses or extends beyond the antimeridian.
 */
static bool normalize_coordinates(rk_shape *polygon, rk_polygon_repair *repair) {
    bool is_crossing = false, is_out_of_range = false;
    for (size_t ring_index = 0; ring_index < polygon->ring_count; ring_index++) {
        rk_point *points = polygon->points + polygon->rings[ring_index].first_point;
        size_t point_count = polygon->rings[ring_index].point_count;
        if (has_crossing_edge(points, point_count, repair->was_projected)) {
            unwrap_longitudes(points, point_count);
            is_crossing = true;
        }
        for (size_t i = 0; i < point_count; i++) {
            if (fabs(fabs(points[i].longitude) - 180) <= TOLERANCE_DEGREES)
                points[i].longitude = copysign(180, points[i].longitude);
            points[i].latitude = RK_CLAMP(points[i].latitude, -90, 90);
            is_out_of_range |= fabs(points[i].longitude) > 180;
        }
    }
    repair->crossing_count += is_crossing;
    return is_crossing || is_out_of_range;
}

static rk_status add_polygon(rk_context *ctx, rk_shape *shape, rk_shape *polygon, rk_polygon_repair *repair) {
    RK_AUTO_HANDLE(OGRGeometryH) geometry = nullptr;
    bool is_valid = true;
    if (normalize_coordinates(polygon, repair)) {
        RK_TRY(split_polygon(ctx, polygon, &is_valid, &geometry));
    } else {
        geometry = rk_geometry_from_shape(polygon);
        is_valid = OGR_G_IsValid(geometry);
        if (!is_valid)
            geometry = make_valid(geometry);
    }
    repair->invalid_count += !is_valid;
    return geometry ? rk_shape_add_geometry(ctx, shape, geometry)
                    : rk_fail_gdal(ctx, "repair one of its polygons", repair->path);
}

rk_status rk_shape_add_repaired(rk_context *ctx, rk_shape *shape, rk_shape *raw, rk_polygon_repair *repair) {
    if (repair->is_known_valid)
        return rk_shape_append(ctx, shape, raw);
    for (size_t first = 0; first < raw->ring_count;) {
        rk_shape polygon = rk_shape_get_polygon(raw, first);
        RK_TRY(add_polygon(ctx, shape, &polygon, repair));
        first += polygon.ring_count;
    }
    return RK_OK;
}

rk_status rk_shape_dissolve(rk_context *ctx, const rk_shape *shape, const char *path, rk_shape *out) {
    rk_gdal_begin();
    RK_AUTO_HANDLE(OGRGeometryH) polygons = rk_geometry_from_shape(shape);
    RK_AUTO_HANDLE(OGRGeometryH) dissolved = OGR_G_UnaryUnion(polygons);
    return dissolved ? rk_shape_add_geometry(ctx, out, dissolved)
                     : rk_fail_gdal(ctx, "merge its polygons", path);
}
