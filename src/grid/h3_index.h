/* Conversions between rk_cell and H3Index, which rely on H3's documented bit layout, and direct calls to the
 * H3 library. Private to src/grid. */
#pragma once

#include "grid/sphere.h"
#include "grid/tile.h"

#include <h3/h3api.h>

/* The radius of a cell's bounding cap, in mean edge lengths. The descendants of the largest cells extend to
 * about 1.2. */
constexpr double RK_CAP_RADIUS_IN_EDGES = 1.25;

constexpr int H3_DIGIT_BITS = 3;
constexpr int H3_BASE_CELL_SHIFT = 45;
constexpr int H3_RESOLUTION_SHIFT = 52;
constexpr int H3_DIRECTION_SHIFT = 56;
constexpr int H3_MODE_SHIFT = 59;
constexpr int H3_EDGE_MODE = 2;

static inline H3Index h3_from_cell(rk_cell cell, int resolution) {
    int shift = H3_BASE_CELL_SHIFT - H3_DIGIT_BITS * resolution;
    H3Index index = (H3Index)1 << H3_MODE_SHIFT | (H3Index)resolution << H3_RESOLUTION_SHIFT |
                    (((H3Index)1 << shift) - 1);
    for (; shift < H3_BASE_CELL_SHIFT; shift += H3_DIGIT_BITS, cell /= 7)
        index |= (H3Index)(cell % 7) << shift;
    return index | (H3Index)cell << H3_BASE_CELL_SHIFT;
}

static inline rk_cell cell_from_h3(H3Index index, int resolution) {
    rk_cell cell = (rk_cell)(index >> H3_BASE_CELL_SHIFT) & 127;
    for (int level = 1; level <= resolution; level++)
        cell = cell * 7 + ((rk_cell)(index >> (H3_BASE_CELL_SHIFT - H3_DIGIT_BITS * level)) & 7);
    return cell;
}

static inline rk_point point_from_h3(LatLng coordinates) {
    return (rk_point){coordinates.lng / RK_RADIANS_PER_DEGREE, coordinates.lat / RK_RADIANS_PER_DEGREE};
}

/* Returns the index of the directed edge that leaves `cell` across `edge`. */
static inline H3Index get_h3_edge(rk_cell cell, int resolution, size_t edge) {
    static const H3Index EDGE_DIRECTIONS[RK_CELL_EDGE_COUNT] = {6, 2, 3, 1, 5, 4};
    H3Index cell_bits = h3_from_cell(cell, resolution) & (((H3Index)1 << H3_DIRECTION_SHIFT) - 1);
    return cell_bits | (H3Index)H3_EDGE_MODE << H3_MODE_SHIFT | EDGE_DIRECTIONS[edge] << H3_DIRECTION_SHIFT;
}

static inline rk_cell find_h3_cell(rk_point point, int resolution) {
    LatLng coordinates = {point.latitude * RK_RADIANS_PER_DEGREE, point.longitude * RK_RADIANS_PER_DEGREE};
    H3Index index = 0;
    latLngToCell(&coordinates, resolution, &index);
    return cell_from_h3(index, resolution);
}

static inline double get_h3_mean_edge_km(int resolution) {
    double edge_km = 0;
    getHexagonEdgeLengthAvgKm(resolution, &edge_km);
    return edge_km;
}

static inline rk_point get_h3_center(rk_cell cell, int resolution) {
    LatLng center = {};
    cellToLatLng(h3_from_cell(cell, resolution), &center);
    return point_from_h3(center);
}
