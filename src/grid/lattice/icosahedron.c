#include "grid/lattice/icosahedron.h"

#include "grid/h3_index.h"
#include "grid/neighbors.h"

#include <pthread.h>

constexpr int ICOSAHEDRON_VERTEX_COUNT = 12;

static rk_face faces[RK_MAX_RESOLUTION + 1][RK_FACE_COUNT];

rk_vector rk_get_h3_center_vector(rk_cell cell, int resolution) {
    return rk_vector_from_point(get_h3_center(cell, resolution));
}

/* `vertex_sum` is the sum of the face's three vertices. */
static rk_face create_face(rk_vector vertex_sum, int resolution) {
    rk_face face = {.center = rk_vector_scale(1 / sqrt(rk_vector_dot(vertex_sum, vertex_sum)), vertex_sum)};
    rk_cell center_cell = find_h3_cell(rk_point_from_vector(face.center), resolution);
    for (size_t edge = 0; edge < 2; edge++) {
        rk_vector neighbor =
            rk_get_h3_center_vector(rk_cell_get_neighbor(center_cell, resolution, edge), resolution);
        face.steps[edge] = rk_vector_add_scaled(
            rk_vector_scale(1 / rk_vector_dot(neighbor, face.center), neighbor), -1, face.center);
    }
    for (size_t edge = 0; edge < 2; edge++) {
        rk_vector normal = rk_vector_cross(face.steps[1 - edge], face.center);
        face.axes[edge] = rk_vector_scale(1 / rk_vector_dot(normal, face.steps[edge]), normal);
    }
    return face;
}

static bool are_adjacent(rk_vector a, rk_vector b) {
    return rk_vector_dot(a, b) > 0;
}

/* The vertices of the icosahedron are the centers of the pentagons, and each face is three mutually adjacent
 * vertices. */
static void init_faces(int resolution) {
    H3Index pentagons[ICOSAHEDRON_VERTEX_COUNT];
    rk_vector vertices[ICOSAHEDRON_VERTEX_COUNT];
    getPentagons(0, pentagons);
    rk_face *next_face = faces[resolution];
    for (size_t a = 0; a < ICOSAHEDRON_VERTEX_COUNT; a++) {
        vertices[a] = rk_get_h3_center_vector(cell_from_h3(pentagons[a], 0), 0);
        for (size_t b = 0; b < a; b++)
            for (size_t c = 0; c < b && are_adjacent(vertices[a], vertices[b]); c++)
                if (are_adjacent(vertices[a], vertices[c]) && are_adjacent(vertices[b], vertices[c]))
                    *next_face++ =
                        create_face(rk_vector_add_scaled(rk_vector_add_scaled(vertices[a], 1, vertices[b]), 1,
                                                         vertices[c]),
                                    resolution);
    }
}

static void init_all_faces(void) {
    for (int resolution = 0; resolution <= RK_MAX_RESOLUTION; resolution++)
        init_faces(resolution);
}

const rk_face *rk_get_faces(int resolution) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_all_faces);
    return faces[resolution];
}
