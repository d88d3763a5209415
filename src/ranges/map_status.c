#include "ranges/map_status.h"

#include "data/name_notes.h"

#include <string.h>

/* A range is uninformative above two thirds of the area of the land, or of the globe. */
constexpr double MAX_LAND_RANGE_KM2 = 100e6;
constexpr double MAX_RANGE_KM2 = 340e6;
constexpr double MAX_OMISSION_RATE = 0.5;

/* A map from at most this many distinct points is rough. A calibrated model infers the extent of a range from
 * the spacing of its points, and so needs more of them. */
constexpr size_t MAX_SPARSE_POINTS = 4;
constexpr size_t MAX_SPARSE_CALIBRATED_POINTS = 9;

double rk_estimate_map_f1(const rk_range_results *results, size_t row) {
    const double *areas = results->summaries[row].area_km2;
    if (isnan(areas[RK_LEVEL_CORE]) || isnan(areas[RK_LEVEL_POSSIBLE]))
        return NAN;
    double f1 = rk_model_estimate_f1(results->model, results->thresholds->rows[row].species,
                                     (rk_range_areas){.core_km2 = areas[RK_LEVEL_CORE],
                                                      .range_km2 = areas[RK_LEVEL_RANGE],
                                                      .possible_km2 = areas[RK_LEVEL_POSSIBLE]});
    /* An empty range has an F1 of 0. Rounding here makes the status agree with the value in the table. */
    return areas[RK_LEVEL_RANGE] > 0 || isnan(f1) ? round(1000 * f1) / 1000 : 0;
}

/* Returns the most serious problem of the species' map, or nullptr if there is none. `point_count` is the
 * number of its distinct points. */
static const char *find_map_problem(const rk_range_results *results, size_t species, size_t point_count) {
    const rk_model *model = results->model;
    const rk_range_summary *summary = &results->summaries[species];
    rk_footprint footprint = rk_footprints_get(&model->footprints, species);
    bool is_terrestrial = rk_mask_get_realm(&results->plan->mask, footprint) == RK_REALM_LAND;
    if (rk_model_get_fit_status(model, species) != RK_FIT_STATUS_OK)
        return rk_model_get_fit_message(model, species);
    if (results->thresholds->rows[species].has_no_answer)
        return results->thresholds->rule->no_answer_status;
    if (summary->polygon_count == 0)
        return "empty: no allowed place reaches the threshold";
    if (summary->area_km2[RK_LEVEL_RANGE] > (is_terrestrial ? MAX_LAND_RANGE_KM2 : MAX_RANGE_KM2))
        return "uninformative: the range covers most of the world";
    if (rk_model_is_pointwise(model) && summary->omission.distinct_points > MAX_OMISSION_RATE)
        return "omits most records: try a finer --resolution, a lower threshold or a smoother model";
    if (model->fit_warning)
        return model->fit_warning;
    if (point_count <=
        (rk_model_kind_is_calibrated(model->kind) ? MAX_SPARSE_CALIBRATED_POINTS : MAX_SPARSE_POINTS))
        return "few records: the range is a rough guess";
    if (footprint.cell_count == 1)
        return "one place: the range is a rough guess";
    if (footprint.cell_count <= RK_MAX_SPARSE_CELLS)
        return "few places: the range is a rough guess";
    if (rk_estimate_map_f1(results, species) < RK_MIN_RELIABLE_F1)
        return "low expected F1: the range is likely to be poor";
    return nullptr;
}

rk_status rk_compute_map_statuses(rk_context *ctx, const rk_range_results *results, const rk_records *records,
                                  const rk_species_selection *fitted_species, rk_map_statuses *out) {
    RK_TRY(RK_NEW(out->items, fitted_species->count));
    for (size_t species = 0; species < fitted_species->count; species++) {
        const char *problem = find_map_problem(
            results, species, rk_records_count_distinct_points(records, fitted_species->indexes[species]));
        out->items[species] = problem ? problem : "ok";
        out->doubtful_count += problem != nullptr;
        out->low_f1_count += rk_estimate_map_f1(results, species) < RK_MIN_RELIABLE_F1;
    }
    return RK_OK;
}

void rk_map_statuses_free(rk_map_statuses *statuses) {
    free((void *)statuses->items);
}

rk_status rk_note_empty_ranges(rk_context *ctx, const rk_range_results *results) {
    RK_AUTO(rk_string_list) names = {};
    for (size_t row = 0; row < results->thresholds->count; row++) {
        const char *name = rk_range_results_get_species_name(results, row);
        if (results->summaries[row].polygon_count == 0 && !results->thresholds->rows[row].has_no_answer)
            RK_TRY(rk_string_list_add(ctx, &names, name, strlen(name)));
    }
    return rk_note_names(ctx, "Empty, as no unmasked cell reaches the threshold", &names);
}
