#include "grid/lattice/lattice_search.h"

#include "base/memory.h"
#include "grid/lattice/icosahedron.h"

#include <pthread.h>

/* A point within this fraction of a cell from a cell boundary is passed to H3, whose rounding decides. */
constexpr double BOUNDARY_TOLERANCE = 1e-6;
/* Separates adjacent faces, whose centers are 41.8 degrees apart, from the next nearest, at 70.5 degrees. */
constexpr double MIN_ADJACENT_COSINE = 0.5;

constexpr int FACE_EDGE_COUNT = 3;
constexpr int BATCH_SIZE = 64;

typedef struct {
    double sine, cosine;
} sine_cosine;

static rk_vector face_edge_normals[RK_FACE_COUNT][FACE_EDGE_COUNT]; /* pointing into the face */
static sine_cosine integer_angles[361];                             /* indexed by degrees + 180 */
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static void init_tables(void) {
    const rk_face *faces = rk_get_faces(0);
    for (size_t face = 0; face < RK_FACE_COUNT; face++)
        for (size_t other = 0, edge = 0; other < RK_FACE_COUNT; other++)
            if (other != face && rk_vector_dot(faces[face].center, faces[other].center) > MIN_ADJACENT_COSINE)
                face_edge_normals[face][edge++] =
                    rk_vector_add_scaled(faces[face].center, -1, faces[other].center);
    for (int i = 0; i <= 360; i++)
        integer_angles[i] =
            (sine_cosine){sin((i - 180) * RK_RADIANS_PER_DEGREE), cos((i - 180) * RK_RADIANS_PER_DEGREE)};
}

/* Applies the angle sum identities to the nearest integer angle and the remainder. The Taylor series of the
 * remainder have errors below 1e-15. */
static inline sine_cosine compute_sine_cosine(double degrees) {
    int nearest = (int)(degrees + 180.5);
    double x = (degrees - (nearest - 180)) * RK_RADIANS_PER_DEGREE, square = x * x;
    sine_cosine integer = integer_angles[nearest];
    sine_cosine remainder = {x + x * square * (square * (1.0 / 120) - 1.0 / 6),
                             1 + square * (square * (1.0 / 24) - 0.5)};
    return (sine_cosine){integer.sine * remainder.cosine + integer.cosine * remainder.sine,
                         integer.cosine * remainder.cosine - integer.sine * remainder.sine};
}

/* Returns the unit vector of `point`, or the zero vector if a coordinate is NaN or outside -180..180. */
static rk_vector compute_direction(rk_point point) {
    if (!(fabs(point.longitude) <= 180 && fabs(point.latitude) <= 180))
        return (rk_vector){};
    sine_cosine longitude = compute_sine_cosine(point.longitude),
                latitude = compute_sine_cosine(point.latitude);
    return (rk_vector){latitude.cosine * longitude.cosine, latitude.cosine * longitude.sine, latitude.sine};
}

/* Sets *nearest, initially a guess, to the face nearest to `direction`. Returns false if two faces tie within
 * BOUNDARY_TOLERANCE. */
static bool find_face(const rk_face *faces, rk_vector direction, size_t *nearest) {
    const rk_vector *edge_normals = face_edge_normals[*nearest];
    if (rk_vector_dot(direction, edge_normals[0]) > BOUNDARY_TOLERANCE &&
        rk_vector_dot(direction, edge_normals[1]) > BOUNDARY_TOLERANCE &&
        rk_vector_dot(direction, edge_normals[2]) > BOUNDARY_TOLERANCE)
        return true;
    double max_cosine = 0, second_cosine = 0;
    for (size_t face = 0; face < RK_FACE_COUNT; face++) {
        double cosine = rk_vector_dot(direction, faces[face].center);
        second_cosine = RK_MAX(second_cosine, RK_MIN(cosine, max_cosine));
        *nearest = cosine > max_cosine ? face : *nearest;
        max_cosine = RK_MAX(max_cosine, cosine);
    }
    return max_cosine - second_cosine > BOUNDARY_TOLERANCE;
}

/* Returns the face, column and row of the nearest lattice node, packed into an integer; or 0 near a cell
 * boundary. */
static uint64_t find_node_key(const rk_face *faces, size_t nearest, rk_vector direction) {
    const rk_face *face = &faces[nearest];
    double scale = 1 / rk_vector_dot(direction, face->center);
    double x = rk_vector_dot(direction, face->axes[0]) * scale + RK_NODE_ORIGIN,
           y = rk_vector_dot(direction, face->axes[1]) * scale + RK_NODE_ORIGIN;
    int64_t column = (int64_t)x, row = (int64_t)y;
    x -= (double)column, y -= (double)row;
    /* Squared distances to three vertices of the enclosing lattice rhombus, minus that to its origin
     * vertex. */
    double right = 1 - 2 * x - y, up = 1 - x - 2 * y, diagonal = 3 - 3 * x - 3 * y;
    double left_min = RK_MIN(0, up), right_min = RK_MIN(right, diagonal), lower_min = RK_MIN(0, right),
           upper_min = RK_MIN(up, diagonal);
    if (fabs(left_min - right_min) < BOUNDARY_TOLERANCE || fabs(lower_min - upper_min) < BOUNDARY_TOLERANCE)
        return 0;
    column += right_min < left_min, row += upper_min < lower_min;
    return ((uint64_t)nearest << RK_NODE_AXIS_BITS | (uint64_t)column) << RK_NODE_AXIS_BITS | (uint64_t)row;
}

/* Separate short loops over a batch let the processor overlap the latencies of several points. */
void rk_find_node_keys(const rk_point *points, size_t count, int resolution, uint64_t *node_keys) {
    pthread_once(&tables_once, init_tables);
    const rk_face *faces = rk_get_faces(resolution);
    rk_vector directions[BATCH_SIZE];
    for (size_t first = 0, nearest = 0; first < count; first += BATCH_SIZE) {
        size_t batch_size = RK_MIN(BATCH_SIZE, count - first);
        for (size_t i = 0; i < batch_size; i++)
            directions[i] = compute_direction(points[first + i]);
        for (size_t i = 0; i < batch_size; i++)
            node_keys[first + i] =
                find_face(faces, directions[i], &nearest) ? find_node_key(faces, nearest, directions[i]) : 0;
    }
}
