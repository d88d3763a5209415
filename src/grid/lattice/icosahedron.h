/* The faces of the icosahedron on which H3 lays its lattice. Private to src/grid. */
#pragma once

#include "grid/sphere.h"
#include "grid/tile.h"

constexpr int RK_FACE_COUNT = 20;

typedef struct {
    rk_vector center;   /* a unit vector */
    rk_vector steps[2]; /* the lattice basis in the tangent plane: offsets to two nodes 60 degrees apart */
    rk_vector axes[2];  /* the dual basis: coordinate i of v is dot(v, axes[i]) / dot(v, center) */
} rk_face;

/* Returns a static array of RK_FACE_COUNT faces. Thread-safe. */
const rk_face *rk_get_faces(int resolution);

/* Returns the cell's center as H3 computes it, in km from the Earth's center. */
rk_vector rk_get_h3_center_vector(rk_cell cell, int resolution);
