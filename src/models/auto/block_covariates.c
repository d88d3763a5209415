#include "models/auto/block_covariates.h"

#include "base/memory.h"

#include <string.h>

/* Predictors are also sampled on a ring around each point, because ranges depend on the surrounding area more
 * than on one raster cell. */
constexpr double RING_RADIUS_KM = 35;
constexpr size_t RING_POINT_COUNT = 6;
constexpr double COAST_SEARCH_KM = 4;

size_t rk_block_covariates_get_size(const rk_covariate_grids *grids, const rk_model *model) {
    return sizeof(rk_block_covariates) +
           (grids->column_count + model->predictors.count + 1) * sizeof(rk_predictor_rows);
}

/* Returns vertex number `index` of a hexagon around `center`. Within 50 km of a pole the hexagon is
 * distorted, which is harmless. */
static rk_point get_ring_point(rk_point center, double cos_latitude, size_t index, double radius_km) {
    static const double east[RING_POINT_COUNT] = {1, 0.5, -0.5, -1, -0.5, 0.5},
                        north[RING_POINT_COUNT] = {0, 0.866, 0.866, 0, -0.866, -0.866};
    double degrees = radius_km / RK_KM_PER_DEGREE,
           longitude = center.longitude + degrees * east[index] / RK_MAX(cos_latitude, 0.01);
    longitude += longitude > 180 ? -360 : longitude < -180 ? 360 : 0;
    return (rk_point){longitude, RK_CLAMP(center.latitude + degrees * north[index], -90, 90)};
}

/* Returns the landmass at `point` or, as a coastal cell's center may be at sea, COAST_SEARCH_KM from it.
 * Returns 0 if there is none. */
static uint32_t find_landmass(const rk_region *land, rk_point point, double cos_latitude) {
    uint32_t landmass = rk_region_find_polygon(land, point);
    for (size_t i = 0; !landmass && i < RING_POINT_COUNT; i++)
        landmass = rk_region_find_polygon(land, get_ring_point(point, cos_latitude, i, COAST_SEARCH_KM));
    return landmass;
}

static void store_vector(rk_row *rows, size_t i, rk_vector vector) {
    rows[0][i] = (float)vector.x, rows[1][i] = (float)vector.y, rows[2][i] = (float)vector.z;
}

static void fill_land_and_effort(const rk_covariate_grids *grids, const rk_point *points, size_t point_count,
                                 rk_block_covariates *out) {
    for (size_t i = 0; i < point_count; i++) {
        rk_vector position = rk_vector_from_point(points[i]), east, north;
        rk_get_tangent_basis(position, &east, &north);
        store_vector(out->geometry.position, i, position);
        store_vector(out->geometry.east, i, east);
        store_vector(out->geometry.north, i, north);
        out->geometry.landmass[i] = (float)find_landmass(grids->land, points[i], north.z);
        for (size_t k = 0; k < RK_SMOOTHING_COUNT; k++) {
            out->land_fraction[k][i] = rk_global_grid_interpolate(&grids->land_fraction[k], points[i]);
            out->effort[k][i] = rk_global_grid_interpolate(&grids->effort[k], points[i]) *
                                (float)(2 * M_PI * RK_SMOOTHING_KM[k] * RK_SMOOTHING_KM[k]);
        }
    }
}

/* Samples each layer into the scratch rows that follow the columns in out->predictors. */
static rk_status sample_layers(rk_context *ctx, const rk_covariate_grids *grids, const rk_model *model,
                               rk_sampling sampling, const rk_point *points, size_t point_count,
                               rk_block_covariates *out) {
    return model->layers->sample(ctx, model->layers, sampling, points, point_count,
                                 out->predictors[grids->column_count].value,
                                 sizeof(rk_predictor_rows) / sizeof(float));
}

/* Fills values[point_count] with one niche column, from the samples that sample_layers left in
 * `covariates`. */
static void read_column(const rk_covariate_grids *grids, const rk_model *model,
                        const rk_block_covariates *covariates, size_t column, size_t point_count,
                        float *values) {
    size_t layer = (size_t)grids->columns[column].layer;
    memcpy(values, covariates->predictors[grids->column_count + layer].value, point_count * sizeof *values);
    for (size_t i = 0; model->is_categorical[layer] && i < point_count; i++)
        values[i] = isnan(values[i]) ? NAN : (float)(values[i] == grids->columns[column].class_value);
}

rk_status rk_block_covariates_sample_values(rk_context *ctx, const rk_covariate_grids *grids,
                                            const rk_model *model, const rk_point *points, size_t point_count,
                                            rk_block_covariates *out) {
    memset(out->has_values, 0, sizeof out->has_values);
    if (grids->column_count == 0)
        return RK_OK;
    RK_TRY(sample_layers(ctx, grids, model, RK_SAMPLE_NEAREST, points, point_count, out));
    for (size_t column = 0; column < grids->column_count; column++) {
        read_column(grids, model, out, column, point_count, out->predictors[column].value);
        for (size_t i = 0; i < point_count; i++)
            out->has_values[i] += (float)!isnan(out->predictors[column].value[i]);
    }
    for (size_t i = 0; i < point_count; i++)
        out->has_values[i] = (float)(2 * out->has_values[i] >= (float)grids->column_count);
    return RK_OK;
}

/* Adds one ring point's differences from the center's values to rows->mean, and their squares to
 * rows->variance. */
static void add_differences(const float *restrict ring, size_t point_count,
                            rk_predictor_rows *restrict rows) {
    for (size_t i = 0; i < point_count; i++) {
        float difference = ring[i] - rows->value[i];
        difference = isnan(difference) ? 0 : difference;
        rows->mean[i] += difference / (RING_POINT_COUNT + 1);
        rows->variance[i] += difference * difference / (float)RING_POINT_COUNT;
    }
}

static rk_status fill_ring_moments(rk_context *ctx, const rk_covariate_grids *grids, const rk_model *model,
                                   const rk_point *points, size_t point_count, rk_block_covariates *out) {
    rk_point ring[RK_BLOCK_POINTS];
    rk_row values;
    for (size_t column = 0; column < grids->column_count; column++) {
        memcpy(out->predictors[column].mean, out->predictors[column].value, sizeof(rk_row));
        memset(out->predictors[column].variance, 0, sizeof(rk_row));
    }
    for (size_t index = 0; index < RING_POINT_COUNT; index++) {
        for (size_t i = 0; i < point_count; i++)
            ring[i] = get_ring_point(points[i], out->geometry.north[2][i], index, RING_RADIUS_KM);
        RK_TRY(sample_layers(ctx, grids, model, RK_SAMPLE_CELL, ring, point_count, out));
        for (size_t column = 0; column < grids->column_count; column++) {
            read_column(grids, model, out, column, point_count, values);
            add_differences(values, point_count, &out->predictors[column]);
        }
    }
    return RK_OK;
}

rk_status rk_block_covariates_fill(rk_context *ctx, const rk_covariate_grids *grids, const rk_model *model,
                                   const rk_point *points, size_t point_count, rk_block_covariates *out) {
    fill_land_and_effort(grids, points, point_count, out);
    RK_TRY(rk_block_covariates_sample_values(ctx, grids, model, points, point_count, out));
    if (grids->column_count)
        RK_TRY(fill_ring_moments(ctx, grids, model, points, point_count, out));
    memset(out->roughness, 0, sizeof out->roughness);
    for (size_t column = 0; column < grids->column_count; column++) {
        size_t layer = (size_t)grids->columns[column].layer;
        double deviation = model->is_categorical[layer] ? 1 : model->summaries[layer].standard_deviation;
        float weight = (float)(1 / (deviation * deviation * (double)grids->column_count));
        for (size_t i = 0; i < point_count; i++)
            out->roughness[i] += out->predictors[column].variance[i] * weight;
    }
    return RK_OK;
}
