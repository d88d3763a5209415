/* Evaluates the current batch of a projection at points, such as the pixels of rasters. A species has values
 * only where its range could lie, so the cost is proportional to that area. */
#pragma once

#include "analysis/projection/projection.h"

/* The values that a species has at each point. All are NaN where a scenario layer has NoData. */
enum {
    RK_PROJECTED_SCORE,
    RK_PROJECTED_CHANGE,     /* an index into RK_CHANGE_CLASS_NAMES */
    RK_PROJECTED_MESS,       /* the multivariate environmental similarity */
    RK_PROJECTED_DISSIMILAR, /* the index of the least similar predictor */
    RK_PROJECTED_VALUE_COUNT
};
#define RK_CHANGE_CLASS_NAMES "absent,loss,stable,gain,unknown"

typedef struct rk_projection_sampler rk_projection_sampler;

/* The sampler borrows `projection`, and takes at most `max_point_count` points in one call. The caller frees
 * *out, even on failure. */
rk_status rk_projection_sampler_new(rk_context *ctx, const rk_projection *projection, size_t max_point_count,
                                    rk_projection_sampler **out);
/* Call it after each rk_projection_compute_batch, outside parallel loops. */
rk_status rk_projection_sampler_begin_batch(rk_context *ctx, rk_projection_sampler *sampler);
void rk_projection_sampler_free(rk_projection_sampler *sampler);

typedef struct {
    const rk_point *points;
    size_t point_count;
    size_t first_species, species_count; /* indexes in the projection's selection, within the current batch */
    size_t thread;                       /* the thread index of the parallel loop */
} rk_projection_query;

/* Loads the points of `query` into its thread's scratch memory, and sets has_values[i] to false if species i
 * of the query is NaN at all of them. */
void rk_projection_sampler_load_points(const rk_projection_sampler *sampler, rk_projection_query query,
                                       bool *has_values);
/* Fills out[(value * species_count + species) * point_count + point], for the points that the thread loaded
 * last. */
rk_status rk_projection_sampler_compute(rk_context *ctx, const rk_projection_sampler *sampler,
                                        rk_projection_query query, float *out);
