/* Fits the convex hull and the two ellipsoids that summarize all of a species' clusters. */
#include "base/memory.h"
#include "models/auto/profile.h"

/* Covariances are shrunk by adding, to their diagonal, a fraction of its mean and a constant. */
typedef struct {
    double fraction, min_variance;
} shrinkage;

/* Fills the mean of points[point_count][dimension_count], and the inverse of the Cholesky factor of their
 * covariance, packed by rows. */
static void fit_ellipsoid(const float *points, size_t point_count, size_t dimension_count, shrinkage prior,
                          float *mean, float *whitening) {
    double factor[RK_COORDINATE_COUNT][RK_COORDINATE_COUNT] = {},
           inverse[RK_COORDINATE_COUNT][RK_COORDINATE_COUNT] = {};
    double ridge = prior.min_variance;
    for (size_t row = 0; row < dimension_count; row++) {
        mean[row] = rk_compute_moments(points + row, point_count, dimension_count * sizeof *points).mean;
        for (const float *point = points; point < points + point_count * dimension_count;
             point += dimension_count)
            for (size_t k = 0; k <= row; k++)
                factor[row][k] +=
                    (double)(point[row] - mean[row]) * (point[k] - mean[k]) / (double)point_count;
        ridge += prior.fraction * factor[row][row] / (double)dimension_count;
    }
    for (size_t row = 0; row < dimension_count; row++) {
        for (size_t k = 0; k <= row; k++) {
            double residual = factor[row][k] - rk_dot_product_double(factor[row], factor[k], k);
            factor[row][k] = k < row ? residual / factor[k][k] : sqrt(residual + ridge);
        }
        for (size_t k = 0; k <= row; k++) {
            double sum = k == row;
            for (size_t j = k; j < row; j++)
                sum -= factor[row][j] * inverse[j][k];
            inverse[row][k] = sum / factor[row][row];
            *whitening++ = (float)inverse[row][k];
        }
    }
}

/* The sides of the hull face evenly spaced bearings from `center`. Their unit is half of the clusters'
 * radius. */
static void fit_hull(const rk_cluster_list *list, rk_vector center, rk_envelope *out) {
    rk_vector east, north;
    rk_get_tangent_basis(rk_project_to_surface(center), &east, &north);
    double gain = 2 / (rk_compute_robust_radius_km(list->positions, list->count, sizeof(rk_vector)) + 20);
    for (size_t side = 0; side < RK_HULL_SIDE_COUNT; side++) {
        double angle = 2 * M_PI * (double)side / (double)RK_HULL_SIDE_COUNT, extent = -INFINITY;
        rk_vector normal =
            rk_vector_add_scaled(rk_vector_scale(gain * cos(angle), east), gain * sin(angle), north);
        for (size_t s = 0; s < list->count; s++)
            extent = fmax(extent, rk_vector_dot(normal, list->positions[s]));
        float *plane = out->hull_planes[side];
        plane[0] = (float)normal.x, plane[1] = (float)normal.y, plane[2] = (float)normal.z,
        plane[3] = (float)-extent;
    }
}

void rk_envelope_fit(const rk_cluster_list *list, rk_envelope *out) {
    float points[RK_MAX_CLUSTERS * RK_COORDINATE_COUNT] = {};
    for (size_t i = 0; i < 3 * list->count; i++)
        points[i] = list->clusters[i / 3].position[i % 3];
    fit_ellipsoid(points, list->count, 3, (shrinkage){0.05, 500}, out->position_mean,
                  out->position_whitening);
    for (size_t s = 0; s < list->count; s++)
        for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
            points[s * RK_COORDINATE_COUNT + k] =
                RK_COORDINATE_STEP * (float)list->environments[s].coordinates[k];
    fit_ellipsoid(points, list->count, RK_COORDINATE_COUNT, (shrinkage){0.3, 0.01}, out->coordinate_mean,
                  out->coordinate_whitening);
    fit_hull(list, (rk_vector){out->position_mean[0], out->position_mean[1], out->position_mean[2]}, out);
}
