#include "analysis/projection/projection_sampler.h"

#include "grid/cell_locator.h"
#include "grid/polyfill.h"
#include "ranges/masked_scorer.h"

#include <stdcountof.h>

struct rk_projection_sampler {
    const rk_projection *projection;
    size_t max_point_count;
    rk_masked_scorer scorer;
    rk_cell_locator *locators[RK_MAX_RESOLUTION + 1]; /* by resolution; created when first needed */
    /* Scratch memory for the loaded points. */
    rk_vector *vectors;      /* [thread][max_point_count] */
    rk_cell *cells;          /* [thread][max_point_count] */
    int *cell_resolutions;   /* [thread]: the resolution of `cells`, or 0 if they are not computed yet */
    float *predictor_values; /* [thread][predictor][max_point_count] */
};

rk_status rk_projection_sampler_new(rk_context *ctx, const rk_projection *projection, size_t max_point_count,
                                    rk_projection_sampler **out) {
    size_t total_point_count = rk_get_thread_count(ctx) * max_point_count;
    RK_TRY(RK_NEW(*out, 1));
    rk_projection_sampler *sampler = *out;
    *sampler = (rk_projection_sampler){.projection = projection, .max_point_count = max_point_count};
    RK_TRY(RK_NEW(sampler->vectors, total_point_count));
    RK_TRY(RK_NEW(sampler->cells, total_point_count));
    RK_TRY(RK_NEW(sampler->cell_resolutions, rk_get_thread_count(ctx)));
    RK_TRY(
        RK_NEW(sampler->predictor_values, total_point_count * projection->scenario_model.predictors.count));
    return rk_masked_scorer_open(ctx, &projection->scenario_model, projection->request.selection,
                                 &projection->scenario_plan.mask, &sampler->scorer);
}

rk_status rk_projection_sampler_begin_batch(rk_context *ctx, rk_projection_sampler *sampler) {
    for (size_t i = 0; i < sampler->projection->count; i++) {
        int resolution = sampler->projection->species[i].change.cells[0].resolution;
        if (!sampler->locators[resolution])
            RK_TRY(rk_cell_locator_new(ctx, resolution, &sampler->locators[resolution]));
    }
    return RK_OK;
}

void rk_projection_sampler_free(rk_projection_sampler *sampler) {
    if (!sampler)
        return;
    rk_masked_scorer_free(&sampler->scorer);
    for (size_t i = 0; i < countof(sampler->locators); i++)
        free(sampler->locators[i]);
    free(sampler->vectors);
    free(sampler->cells);
    free(sampler->cell_resolutions);
    free(sampler->predictor_values);
    free(sampler);
}

/* Returns false only if the projected range of selected species `index` cannot intersect `cap`. */
static bool may_intersect_cap(const rk_projection *projection, size_t index, rk_cap cap) {
    const rk_region *region = projection->scenario_plan.mask.study_area;
    if (region && !(cap.radius_km > 0 ? rk_region_may_intersect_cap(region, cap)
                                      : rk_region_contains(region, rk_point_from_vector(cap.center))))
        return false;
    return rk_model_support_intersects_cap(&projection->scenario_model,
                                           projection->request.selection->indexes[index], cap, !region);
}

void rk_projection_sampler_load_points(const rk_projection_sampler *sampler, rk_projection_query query,
                                       bool *has_values) {
    rk_vector *vectors = sampler->vectors + query.thread * sampler->max_point_count;
    for (size_t i = 0; i < query.point_count; i++)
        vectors[i] = rk_vector_from_point(query.points[i]);
    sampler->cell_resolutions[query.thread] = 0;
    rk_cap cap = rk_cap_from_vectors(vectors, query.point_count);
    for (size_t i = 0; i < query.species_count; i++)
        has_values[i] = may_intersect_cap(sampler->projection, query.first_species + i, cap);
}

/* Returns an index into RK_CHANGE_CLASS_NAMES. */
static float get_change_class(const rk_range_change *change, rk_cell cell) {
    static const rk_change_category CATEGORIES[] = {RK_CHANGE_LOSS, RK_CHANGE_STABLE, RK_CHANGE_GAIN,
                                                    RK_CHANGE_UNKNOWN};
    for (size_t i = 0; i < countof(CATEGORIES); i++)
        if (rk_cell_set_contains(&change->cells[CATEGORIES[i]], cell))
            return (float)(i + 1);
    return 0;
}

/* Completes out[value * stride + point] for selected species `index`. The scores are already in `out`. */
static void compute_species_values(const rk_projection_sampler *sampler, rk_projection_query query,
                                   size_t index, const float *predictor_values, float *out, size_t stride) {
    const rk_projection *projection = sampler->projection;
    const rk_projected_species *species = &projection->species[index - projection->first];
    const rk_vector *vectors = sampler->vectors + query.thread * sampler->max_point_count;
    rk_cell *cells = sampler->cells + query.thread * sampler->max_point_count;
    int resolution = species->change.cells[0].resolution;
    if (sampler->cell_resolutions[query.thread] != resolution) {
        rk_cell_locator_find_cells(sampler->locators[resolution], query.points, query.point_count, cells);
        sampler->cell_resolutions[query.thread] = resolution;
    }
    for (size_t i = 0; i < query.point_count; i++, out++) {
        rk_mess mess = {NAN, 0};
        if (may_intersect_cap(projection, index, (rk_cap){vectors[i], 0}))
            mess = rk_compute_mess(&species->reference, predictor_values + i, sampler->max_point_count);
        bool has_values = !isnan(mess.similarity);
        out[RK_PROJECTED_SCORE * stride] = has_values ? out[RK_PROJECTED_SCORE * stride] : NAN;
        out[RK_PROJECTED_CHANGE * stride] =
            has_values && !isnan(species->threshold) ? get_change_class(&species->change, cells[i]) : NAN;
        out[RK_PROJECTED_MESS * stride] = mess.similarity;
        out[RK_PROJECTED_DISSIMILAR * stride] = has_values ? (float)mess.predictor : NAN;
    }
}

rk_status rk_projection_sampler_compute(rk_context *ctx, const rk_projection_sampler *sampler,
                                        rk_projection_query query, float *out) {
    const rk_predictors *layers = sampler->projection->request.scenario_layers;
    float *predictor_values =
        sampler->predictor_values + query.thread * layers->names.count * sampler->max_point_count;
    RK_TRY(rk_masked_scorer_score_points(ctx, &sampler->scorer, query.points, query.point_count,
                                         query.first_species, query.species_count, out, query.thread));
    RK_TRY(layers->sample(ctx, layers, RK_SAMPLE_NEAREST, query.points, query.point_count, predictor_values,
                          sampler->max_point_count));
    for (size_t i = 0; i < query.species_count; i++)
        compute_species_values(sampler, query, query.first_species + i, predictor_values,
                               out + i * query.point_count, query.species_count * query.point_count);
    return RK_OK;
}
