/* Geographic points and bounding boxes. */
#pragma once

#include <math.h>

/* Degrees on WGS 84: longitude from -180 to 180, latitude from -90 to 90. */
typedef struct {
    double longitude, latitude;
} rk_point;

/* Degrees, with west <= east: a box does not cross the antimeridian. */
typedef struct {
    double west, south, east, north;
} rk_box;

/* Contains no point, and is the identity of rk_merge_boxes. */
#define RK_EMPTY_BOX ((rk_box){.west = INFINITY, .south = INFINITY, .east = -INFINITY, .north = -INFINITY})

/* Returns the smallest box that contains both `a` and `b`. */
static inline rk_box rk_merge_boxes(rk_box a, rk_box b) {
    return (rk_box){.west = fmin(a.west, b.west),
                    .south = fmin(a.south, b.south),
                    .east = fmax(a.east, b.east),
                    .north = fmax(a.north, b.north)};
}

/* Returns whether `a` and `b` overlap or touch. */
static inline bool rk_box_intersects(rk_box a, rk_box b) {
    return a.west <= b.east && a.east >= b.west && a.south <= b.north && a.north >= b.south;
}
