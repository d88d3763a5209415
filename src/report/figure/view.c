#include "report/figure/view.h"

#include "base/memory.h"
#include "grid/convex_area.h"

#include <stdcountof.h>

/* The frame is the bounding box of the focus times this factor, plus 25 km on each side, which gives a small
 * range some context. */
constexpr double FRAME_PADDING_FACTOR = 1.1;

constexpr double FIXED_PADDING = 25 / RK_EARTH_RADIUS_KM;
/* Limits on the frame's height divided by its width. */
constexpr double MIN_ASPECT_RATIO = 0.6;
constexpr double MAX_ASPECT_RATIO = 1.05;
/* Limit on the distance of a frame corner from the origin of the plane, where the antipode is at 2. */
constexpr double MAX_CORNER_RADIUS = 1.8;
/* A view centered above the first latitude may move to the pole; above the second, it is oriented by the
 * prime meridian. */
constexpr double POLAR_LATITUDE = 65;
constexpr double CIRCUMPOLAR_LATITUDE = 76;

rk_status rk_focus_add(rk_context *ctx, rk_focus *focus, rk_point point) {
    RK_TRY(RK_RESERVE(focus->directions, focus->capacity, focus->count + 1));
    focus->directions[focus->count++] = rk_point_to_authalic_vector(point);
    return RK_OK;
}

void rk_focus_free(rk_focus *focus) {
    free(focus->directions);
}

/* Šavrič, Patterson and Jenny (2019). `longitude` is in radians from the central meridian. */
static rk_xy project_equal_earth(double longitude, double sine_of_latitude) {
    const double a1 = 1.340264, a2 = -0.081106, a3 = 0.000893, a4 = 0.003796, m = sqrt(3) / 2;
    double angle = asin(m * sine_of_latitude), angle2 = angle * angle, angle6 = angle2 * angle2 * angle2;
    return (rk_xy){longitude * cos(angle) /
                       (m * (a1 + 3 * a2 * angle2 + angle6 * (7 * a3 + 9 * a4 * angle2))),
                   angle * (a1 + a2 * angle2 + angle6 * (a3 + a4 * angle2))};
}

static rk_xy project_azimuthal(const rk_view *view, rk_vector direction) {
    double x = rk_vector_dot(direction, view->east), y = rk_vector_dot(direction, view->north);
    double radius = sqrt(x * x + y * y), chord = rk_get_chord_km(direction, view->up);
    return radius > 0 ? (rk_xy){x * chord / radius, y * chord / radius} : (rk_xy){chord, 0};
}

rk_xy rk_view_project(const rk_view *view, rk_point point) {
    rk_vector direction = rk_point_to_authalic_vector(point);
    if (!view->is_world)
        return project_azimuthal(view, direction);
    double longitude = RK_CLAMP(point.longitude - view->center.longitude, -180, 180);
    return project_equal_earth(longitude * RK_RADIANS_PER_DEGREE, direction.z);
}

rk_xy rk_view_plane_to_page(const rk_view *view, rk_xy plane_position) {
    return (rk_xy){
        view->frame.left + view->scale * (plane_position.x - view->frame_center.x + view->half_size.x),
        view->frame.top + view->scale * (view->frame_center.y + view->half_size.y - plane_position.y)};
}

rk_xy rk_view_project_to_page(const rk_view *view, rk_point point) {
    point.longitude = view->center.longitude + remainder(point.longitude - view->center.longitude, 360);
    return rk_view_plane_to_page(view, rk_view_project(view, point));
}

rk_view rk_make_hemisphere_view(rk_point center) {
    double longitude = center.longitude * RK_RADIANS_PER_DEGREE;
    rk_view view = {.center = center,
                    .east = {-sin(longitude), cos(longitude), 0},
                    .up = rk_point_to_authalic_vector(center),
                    .half_size = {M_SQRT2, M_SQRT2}};
    view.north = rk_vector_cross(view.up, view.east);
    return view;
}

/* Selects a conventional central meridian for which few points of `focus` lie near the edge of the map. */
rk_view rk_make_world_view(const rk_focus *focus) {
    static const double CENTRAL_MERIDIANS[] = {0, 10, 150, -160, -90, 90};
    size_t cut_counts[countof(CENTRAL_MERIDIANS)] = {}, best = 0;
    for (size_t i = 0; i < focus->count; i++) {
        double longitude = rk_point_from_vector(focus->directions[i]).longitude;
        for (size_t c = 0; c < countof(CENTRAL_MERIDIANS); c++)
            cut_counts[c] += fabs(remainder(longitude - CENTRAL_MERIDIANS[c], 360)) > 175;
    }
    for (size_t c = 1; c < countof(CENTRAL_MERIDIANS); c++)
        best = 2 * cut_counts[c] < cut_counts[best] ? c : best;
    return (rk_view){.is_world = true,
                     .center = {CENTRAL_MERIDIANS[best], 0},
                     .half_size = {project_equal_earth(M_PI, 0).x, project_equal_earth(0, 1).y}};
}

static double get_corner_radius(const rk_view *view) {
    return hypot(fabs(view->frame_center.x) + view->half_size.x,
                 fabs(view->frame_center.y) + view->half_size.y);
}

static rk_view fit_azimuthal_view(const rk_focus *focus, rk_point center) {
    rk_view view = rk_make_hemisphere_view(center);
    rk_xy min = {INFINITY, INFINITY}, max = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < focus->count; i++) {
        rk_xy position = project_azimuthal(&view, focus->directions[i]);
        min = (rk_xy){RK_MIN(min.x, position.x), RK_MIN(min.y, position.y)};
        max = (rk_xy){RK_MAX(max.x, position.x), RK_MAX(max.y, position.y)};
    }
    double half_width = FRAME_PADDING_FACTOR * (max.x - min.x) / 2 + FIXED_PADDING;
    double half_height = FRAME_PADDING_FACTOR * (max.y - min.y) / 2 + FIXED_PADDING;
    view.frame_center = (rk_xy){(min.x + max.x) / 2, (min.y + max.y) / 2};
    view.half_size = (rk_xy){RK_MAX(half_width, half_height / MAX_ASPECT_RATIO),
                             RK_MAX(half_height, half_width * MIN_ASPECT_RATIO)};
    return view;
}

rk_view rk_fit_view(const rk_focus *focus) {
    rk_vector direction;
    if (!rk_find_enclosing_cap_center(focus->directions, focus->count, &direction))
        return rk_make_world_view(focus);
    /* Integer degrees are easy to cite. Adding zero turns -0 into 0. */
    rk_point exact = rk_point_from_vector(direction),
             center = {round(exact.longitude) + 0, round(exact.latitude) + 0};
    rk_view view = fit_azimuthal_view(focus, center);
    bool is_circumpolar = fabs(center.latitude) > CIRCUMPOLAR_LATITUDE;
    rk_point pole = {is_circumpolar ? 0 : 30 * round(center.longitude / 30) + 0,
                     copysign(90, center.latitude)};
    if (fabs(center.latitude) > POLAR_LATITUDE &&
        fabs(rk_view_project(&view, pole).y - view.frame_center.y) < view.half_size.y / 2)
        view = fit_azimuthal_view(focus, pole);
    return get_corner_radius(&view) > MAX_CORNER_RADIUS ? rk_make_world_view(focus) : view;
}

void rk_view_set_frame(rk_view *view, double left, double top, double width) {
    view->scale = width / (2 * view->half_size.x);
    view->frame = (rk_frame){
        .left = left, .top = top, .right = left + width, .bottom = top + view->scale * 2 * view->half_size.y};
}

rk_box rk_view_get_bounds(const rk_view *view) {
    /* The margin covers the difference between authalic and geodetic latitude. */
    const double margin = 1.02;
    rk_point center = view->center;
    double angle = view->is_world ? M_PI : 2 * asin(RK_MIN(margin * get_corner_radius(view) / 2, 1));
    double degrees = angle / RK_RADIANS_PER_DEGREE, half_width = 180;
    if (fabs(center.latitude) + degrees < 90)
        half_width = asin(sin(angle) / cos(center.latitude * RK_RADIANS_PER_DEGREE)) / RK_RADIANS_PER_DEGREE;
    return (rk_box){.west = center.longitude - half_width,
                    .south = RK_MAX(center.latitude - degrees, -90),
                    .east = center.longitude + half_width,
                    .north = RK_MIN(center.latitude + degrees, 90)};
}
