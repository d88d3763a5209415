#include "analysis/projection/projection.h"

#include "analysis/explanation/labeled_sites.h"
#include "analysis/projection/dispersal.h"
#include "base/parallel.h"
#include "grid/outline.h"
#include "ranges/range_summary.h"
#include "thresholds/threshold_lookup.h"

#include <stdio.h>

bool rk_are_training_layers(const rk_model *model, const rk_predictors *layers) {
    for (size_t i = 0; i < model->predictors.count; i++) {
        rk_layer_summary expected = model->summaries[i], actual = layers->summaries[i];
        if (fabs(actual.mean - expected.mean) +
                fabs(actual.standard_deviation - expected.standard_deviation) >
            1e-5 * (expected.max - expected.min))
            return false;
    }
    return true;
}

/* Whether the dispersal distance replaces the model's study area as the limit of gain. */
static bool overrides_study_area(const rk_projection_request *request) {
    return rk_model_has_study_area(request->model) && !isnan(request->dispersal_km);
}

/* Sets projection->gain_limit, and explains the limit in a note. */
static void describe_gain_limit(rk_context *ctx, rk_projection *projection) {
    const rk_model *model = projection->request.model;
    double dispersal_km = projection->request.dispersal_km;
    bool has_region = projection->scenario_plan.mask.study_area;
    const char *limit = "none";
    if (rk_model_uses_location(model)) {
        limit = "place";
        rk_emit_note(
            ctx,
            "Warning: model %s uses location as well as the layers. That anchors its ranges to the "
            "records, so it tends to underestimate both loss and gain, and cannot predict a disjunct "
            "range. To project a niche, use --model maxent or ensemble.",
            rk_model_get_name(model));
    } else if (has_region || (rk_model_has_study_buffers(model) && isnan(dispersal_km))) {
        limit = "study region";
        rk_emit_note(ctx, "Gain is limited to %s; %s.",
                     has_region ? "--region" : "each species' study area, a buffer around its records",
                     rk_model_has_study_area(model)
                         ? "--dispersal KM or --dispersal unlimited replaces that limit"
                         : "omit it to remove that limit");
    } else if (!isfinite(dispersal_km)) {
        rk_emit_note(ctx, "Gain is every suitable cell outside the present range, at any distance; "
                          "--dispersal KM limits it.");
    }
    if (isfinite(dispersal_km))
        snprintf(projection->gain_limit, sizeof projection->gain_limit, "%g km", dispersal_km);
    else
        snprintf(projection->gain_limit, sizeof projection->gain_limit, "%s", limit);
}

rk_status rk_projection_init(rk_context *ctx, const rk_projection_request *request, rk_projection *out) {
    *out = (rk_projection){.request = *request,
                           .scenario_model = rk_make_projected_model(request->model, request->scenario_layers,
                                                                     request->dispersal_km),
                           .scenario_plan = *request->plan};
    if (overrides_study_area(request))
        out->scenario_plan.mask.study_area = nullptr;
    describe_gain_limit(ctx, out);
    RK_TRY(RK_NEW(out->species, RK_PROJECTION_BATCH_SIZE));
    return rk_index_range_thresholds(ctx, request->thresholds, request->model->species.count,
                                     &out->thresholds);
}

/* The ranges that are compared, for the species of one batch. */
typedef struct {
    rk_projection *projection;
    rk_threshold_row thresholds[RK_PROJECTION_BATCH_SIZE];
    rk_range present[RK_PROJECTION_BATCH_SIZE], projected[RK_PROJECTION_BATCH_SIZE];
    rk_range suitable_now[RK_PROJECTION_BATCH_SIZE]; /* on the present layers, beyond the study area */
} batch_ranges;

static void batch_ranges_free(batch_ranges *ranges) {
    for (size_t i = 0; i < RK_PROJECTION_BATCH_SIZE; i++) {
        rk_range_free(&ranges->present[i]);
        rk_range_free(&ranges->projected[i]);
        rk_range_free(&ranges->suitable_now[i]);
    }
}

/* `omission_rate` is the fraction of the species' distinct points outside its present range. */
static const char *get_change_status(const rk_model *model, size_t species,
                                     const rk_projected_species *result, size_t presence_count,
                                     double omission_rate) {
    const double *areas = result->areas_km2;
    double total_km2 =
        areas[RK_CHANGE_LOSS] + areas[RK_CHANGE_STABLE] + areas[RK_CHANGE_GAIN] + areas[RK_CHANGE_UNKNOWN];
    if (isnan(result->threshold))
        return "no threshold";
    if (rk_model_is_constant(model, species))
        return "constant: the model ignores the layers";
    if (total_km2 == 0)
        return "empty on both sets of layers";
    if (presence_count <= RK_MAX_SPARSE_CELLS)
        return "few places: the change is a rough guess";
    if (areas[RK_CHANGE_UNKNOWN] > total_km2 / 10)
        return "partial: one set of layers lacks values for over a tenth of the ranges";
    if (omission_rate > 0.5)
        return "omits most records: the present range holds under half of them";
    if (rk_model_uses_location(model))
        return "anchored: the model uses place";
    return areas[RK_CHANGE_NOVEL] > total_km2 / 10 ? "extrapolated: over a tenth of the ranges is novel"
                                                   : "ok";
}

/* Cells that are suitable on the present layers too are gained by dispersal, not by the scenario, so the net
 * change excludes them. */
static double compute_change_percent(const double areas_km2[RK_CHANGE_CATEGORY_COUNT]) {
    double present_km2 = areas_km2[RK_CHANGE_LOSS] + areas_km2[RK_CHANGE_STABLE];
    double net_km2 =
        areas_km2[RK_CHANGE_GAIN] - areas_km2[RK_CHANGE_SUITABLE_NOW] - areas_km2[RK_CHANGE_LOSS];
    return present_km2 > 0 ? 100 * net_km2 / present_km2 : NAN;
}

static rk_status compare_species_ranges(rk_context *ctx, void *data, size_t index, size_t) {
    batch_ranges *ranges = data;
    const rk_projection_request *request = &ranges->projection->request;
    const rk_model *model = request->model;
    size_t species = ranges->thresholds[index].species;
    rk_projected_species *result = &ranges->projection->species[index];
    *result = (rk_projected_species){.name = model->species.items[species],
                                     .threshold = ranges->projection->thresholds[species]};
    const rk_cell_set *present = &ranges->present[index].levels[RK_LEVEL_RANGE];
    rk_cell_set *projected = &ranges->projected[index].levels[RK_LEVEL_RANGE];
    RK_AUTO(rk_labeled_sites) rows = {};
    RK_TRY(rk_labeled_sites_gather(ctx, request->samples, ranges->projection->first + index, &rows));
    RK_TRY(rk_mess_reference_init(ctx, &rows.sites, model->is_categorical, &result->reference));
    RK_TRY(rk_limit_dispersal(ctx, present, request->dispersal_km, projected));
    rk_range_change_request change_request = {.present = present,
                                              .projected = projected,
                                              .suitable_now =
                                                  &ranges->suitable_now[index].levels[RK_LEVEL_RANGE],
                                              .layers = model->layers,
                                              .scenario_layers = request->scenario_layers,
                                              .reference = &result->reference};
    RK_TRY(rk_compute_range_change(ctx, &change_request, &result->change));
    for (size_t category = 0; category < RK_CHANGE_CATEGORY_COUNT; category++) {
        RK_TRY(rk_cell_set_to_shape(ctx, &result->change.cells[category], &result->shapes[category]));
        result->areas_km2[category] =
            isnan(result->threshold) ? NAN : rk_shape_compute_area_km2(&result->shapes[category]);
    }
    result->change_percent = compute_change_percent(result->areas_km2);
    result->status = get_change_status(
        model, species, result, rows.presence_count,
        rk_compute_omission_rates(request->samples->request->records, result->name, present).distinct_points);
    return RK_OK;
}

static void clear_batch(rk_projection *projection) {
    for (size_t i = 0; i < projection->count; i++) {
        rk_projected_species *result = &projection->species[i];
        rk_mess_reference_free(&result->reference);
        rk_range_change_free(&result->change);
        for (size_t category = 0; category < RK_CHANGE_CATEGORY_COUNT; category++)
            rk_shape_free(&result->shapes[category]);
        *result = (rk_projected_species){};
    }
}

rk_status rk_projection_compute_batch(rk_context *ctx, rk_projection *projection, size_t first) {
    const rk_projection_request *request = &projection->request;
    clear_batch(projection);
    projection->first = first;
    size_t count = projection->count = RK_MIN(RK_PROJECTION_BATCH_SIZE, request->selection->count - first);
    RK_AUTO(batch_ranges) ranges = {.projection = projection};
    for (size_t i = 0; i < count; i++) {
        size_t species = request->selection->indexes[first + i];
        ranges.thresholds[i] =
            (rk_threshold_row){.species = species,
                               .levels = {[RK_LEVEL_RANGE] = projection->thresholds[species],
                                          [RK_LEVEL_CORE] = NAN,
                                          [RK_LEVEL_POSSIBLE] = NAN}};
    }
    RK_TRY(rk_generate_ranges(ctx, request->model, request->plan, ranges.thresholds, count,
                              "Generating present ranges", ranges.present));
    RK_TRY(rk_generate_ranges(ctx, &projection->scenario_model, &projection->scenario_plan, ranges.thresholds,
                              count, "Generating projected ranges", ranges.projected));
    if (overrides_study_area(request)) {
        rk_model unconfined =
            rk_make_projected_model(request->model, request->model->layers, request->dispersal_km);
        RK_TRY(rk_generate_ranges(ctx, &unconfined, &projection->scenario_plan, ranges.thresholds, count,
                                  "Finding suitable cells", ranges.suitable_now));
    }
    RK_TRY(rk_parallel_for(ctx, "Comparing ranges", count, compare_species_ranges, &ranges));
    for (size_t i = 0; i < count; i++) {
        projection->novel_species_count += projection->species[i].areas_km2[RK_CHANGE_NOVEL] > 0;
        projection->unknown_species_count += projection->species[i].areas_km2[RK_CHANGE_UNKNOWN] > 0;
    }
    return RK_OK;
}

void rk_projection_free(rk_projection *projection) {
    clear_batch(projection);
    free(projection->species);
    free(projection->thresholds);
}
