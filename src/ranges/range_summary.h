/* Measurements of generated ranges. */
#pragma once

#include "data/records.h"
#include "ranges/range_generation.h"

/* The fractions of a species' records, and of their distinct points, that lie outside its range. */
typedef struct {
    double records, distinct_points;
} rk_omission_rates;

typedef struct {
    double area_km2[RK_RANGE_SET_COUNT]; /* of each set's polygons; NaN for a set that is not written */
    rk_omission_rates omission;
    size_t polygon_count; /* of RK_LEVEL_RANGE; 0 if the range is empty */
    int resolution;       /* H3 resolution of the cells */
} rk_range_summary;

/* What is kept of a model's ranges after their cells have been streamed out. It owns only `summaries`. */
typedef struct {
    const rk_model *model;
    const rk_range_plan *plan;
    const rk_thresholds *thresholds;
    rk_range_summary *summaries; /* one for each row of `thresholds` */
    rk_box bounds;               /* of all the polygons */
} rk_range_results;

static inline void rk_range_results_free(rk_range_results *results) {
    free(results->summaries);
}

/* Returns the name of the species in `row` of the thresholds. */
static inline const char *rk_range_results_get_species_name(const rk_range_results *results, size_t row) {
    return results->model->species.items[results->thresholds->rows[row].species];
}

/* Returns NaN rates if `records` is nullptr or lacks `species_name`. */
rk_omission_rates rk_compute_omission_rates(const rk_records *records, const char *species_name,
                                            const rk_cell_set *range);

/* Fills the zeroed shapes[i] with the polygons of range->sets[i] if is_written[i], and `summary` except for
 * its omission rates. The range is that of `row` in `results`. The caller frees the shapes, even on failure.
 */
rk_status rk_range_to_shapes(rk_context *ctx, const rk_range_results *results, size_t row,
                             const rk_range *range, const bool is_written[RK_RANGE_SET_COUNT],
                             rk_shape shapes[RK_RANGE_SET_COUNT], rk_range_summary *summary);
