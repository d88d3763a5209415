#include "models/geometric/triangulate.h"

#include "base/memory.h"

#include <libqhull_r/qhull_ra.h>
#include <string.h>

/* Appends to `faces` the 3D convex hull of `positions` and the Earth's center, which is vertex number
 * `count`. Faces without the center are the Delaunay triangles; each face with it contains one edge of the
 * spherical convex hull. */
static rk_status compute_3d_hull(rk_context *ctx, const rk_vector *positions, size_t count,
                                 rk_cell_list *faces) {
    RK_AUTO_FREE rk_vector *vertices = nullptr;
    RK_AUTO_FREE qhT *qh = nullptr;
    RK_TRY(RK_NEW(vertices, count + 1));
    RK_TRY(RK_NEW(qh, 1));
    memcpy(vertices, positions, count * sizeof *positions);
    RK_AUTO_FREE char *messages = nullptr; /* keeps Qhull from writing to stderr */
    size_t message_size = 0;
    FILE *log = open_memstream(&messages, &message_size);
    rk_status status = RK_OK;
    qh_zero(qh, log);
    /* QJ joggles the input, which gives triangles even for collinear positions. */
    if (qh_new_qhull(qh, 3, (int)count + 1, &vertices->x, False, (char[]){"qhull QJ Pp"}, nullptr, log))
        status = rk_fail(ctx, RK_ERROR_MEMORY, "Qhull could not triangulate %zu points", count);
    for (facetT *facet = qh->facet_list; status == RK_OK && facet && facet->next; facet = facet->next)
        for (int i = 0; i < 3 && status == RK_OK; i++)
            status = rk_cell_list_add(ctx, faces,
                                      (rk_cell)qh_pointid(qh, ((vertexT *)facet->vertices->e[i].p)->point));
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &(int){}, &(int){});
    if (log)
        fclose(log);
    return status;
}

static bool has_corner(const rk_cell *face, size_t corner) {
    return face[0] == corner || face[1] == corner || face[2] == corner;
}

/* Sets *max_length, and adds to *length_sum and *edge_count, for the edges of `face` that do not end at the
 * Earth's center. Lengths are chords in km. */
static void measure_edges(const rk_vector *positions, size_t count, const rk_cell *face, double *max_length,
                          double *length_sum, size_t *edge_count) {
    *max_length = 0;
    for (size_t i = 0; i < 3; i++) {
        size_t from = face[i], to = face[(i + 1) % 3];
        if (from == count || to == count)
            continue;
        double length = rk_get_chord_km(positions[from], positions[to]);
        *max_length = RK_MAX(*max_length, length);
        *length_sum += length;
        ++*edge_count;
    }
}

/* Appends the Delaunay triangles whose edges are all within the limit that `alpha` sets. */
static rk_status add_short_faces(rk_context *ctx, const rk_vector *positions, size_t count,
                                 const rk_cell_list *faces, double alpha, rk_cell_list *corners) {
    double length_sum = 0, max_length = 0;
    size_t edge_count = 0;
    for (size_t f = 0; f < faces->count; f += 3)
        measure_edges(positions, count, faces->cells + f, &max_length, &length_sum, &edge_count);
    double length_limit = isnan(alpha) ? RK_QUARTER_CIRCLE_KM : alpha * length_sum / (double)edge_count;
    for (size_t f = 0; f < faces->count; f += 3) {
        measure_edges(positions, count, faces->cells + f, &max_length, &length_sum, &edge_count);
        for (size_t i = 0; i < 3 && max_length <= length_limit && !has_corner(faces->cells + f, count); i++)
            RK_TRY(rk_cell_list_add(ctx, corners, faces->cells[f + i]));
    }
    return RK_OK;
}

/* Appends a fan triangulation of the spherical convex hull, joining each of its edges to one of its
 * vertices. */
static rk_status add_fan(rk_context *ctx, size_t count, const rk_cell_list *faces, rk_cell_list *corners) {
    rk_cell apex = (rk_cell)count;
    for (size_t f = 0; f < faces->count; f += 3) {
        const rk_cell *face = faces->cells + f;
        if (!has_corner(face, count))
            continue;
        if (apex == count)
            apex = face[face[0] == count];
        for (size_t i = 0; i < 3 && !has_corner(face, apex); i++)
            RK_TRY(rk_cell_list_add(ctx, corners, face[i] == count ? apex : face[i]));
    }
    return RK_OK;
}

rk_status rk_triangulate(rk_context *ctx, const rk_vector *positions, size_t count, double alpha,
                         rk_cell_list *corners) {
    if (count < 3)
        return RK_OK;
    RK_AUTO(rk_cell_list) faces = {};
    RK_TRY(compute_3d_hull(ctx, positions, count, &faces));
    if (isnan(alpha))
        RK_TRY(add_fan(ctx, count, &faces, corners));
    return corners->count ? RK_OK : add_short_faces(ctx, positions, count, &faces, alpha, corners);
}
