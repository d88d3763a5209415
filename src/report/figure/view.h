/* An equal-area map projection, and the frame that it fills on a page. */
#pragma once

#include "base/context.h"
#include "grid/sphere.h"

typedef struct {
    double x, y;
} rk_xy;

/* A rectangle on the page, in points from the top left corner. */
typedef struct {
    double left, top, right, bottom;
} rk_frame;

/* The Lambert azimuthal equal-area projection or, if `is_world`, Equal Earth. Both map the unit authalic
 * sphere to a plane whose y axis points north. */
typedef struct {
    bool is_world;
    rk_point center;
    rk_vector east, north, up;     /* the local basis at `center` */
    rk_xy frame_center, half_size; /* of the frame, in plane coordinates */
    rk_frame frame;
    double scale; /* page points per plane unit */
} rk_view;

/* The locations that a view must contain, as unit vectors. Zero-initialize it. */
typedef struct {
    rk_vector *directions;
    size_t count, capacity;
} rk_focus;

rk_status rk_focus_add(rk_context *ctx, rk_focus *focus, rk_point point);
void rk_focus_free(rk_focus *focus);

/* These three return a view without a frame; call rk_view_set_frame next. rk_fit_view needs a nonempty
 * `focus`, and returns the world view if the azimuthal projection cannot contain it. */
rk_view rk_fit_view(const rk_focus *focus);
rk_view rk_make_world_view(const rk_focus *focus);
rk_view rk_make_hemisphere_view(rk_point center);

/* Positions the frame on the page, in points. Its height follows from the view's aspect ratio. */
void rk_view_set_frame(rk_view *view, double left, double top, double width);

/* Returns plane coordinates. In a world view, longitudes are clamped to the edges of the map, not wrapped. */
rk_xy rk_view_project(const rk_view *view, rk_point point);
rk_xy rk_view_plane_to_page(const rk_view *view, rk_xy plane_position);
/* Wraps the longitude to within 180 degrees of the center, and returns page coordinates. */
rk_xy rk_view_project_to_page(const rk_view *view, rk_point point);

/* Returns a box that contains everything in the frame. Its longitudes surround the center's, and may exceed
 * 180. */
rk_box rk_view_get_bounds(const rk_view *view);

static inline bool rk_frame_contains(rk_frame frame, rk_xy position) {
    return position.x >= frame.left && position.x <= frame.right && position.y >= frame.top &&
           position.y <= frame.bottom;
}
