#include "ranges/range_summary.h"

#include "ranges/outliner.h"

rk_omission_rates rk_compute_omission_rates(const rk_records *records, const char *species_name,
                                            const rk_cell_set *range) {
    size_t species = 0, omitted_record_count = 0, omitted_point_count = 0;
    if (!records || !rk_string_list_find(&records->species, species_name, &species))
        return (rk_omission_rates){NAN, NAN};
    bool is_omitted = false;
    for (size_t i = records->offsets[species]; i < records->offsets[species + 1]; i++) {
        if (!rk_records_is_duplicate(records, species, i)) {
            is_omitted =
                !rk_cell_set_contains(range, rk_cell_from_point(records->points[i], range->resolution));
            omitted_point_count += is_omitted;
        }
        omitted_record_count += is_omitted;
    }
    return (rk_omission_rates){
        .records = (double)omitted_record_count / (double)rk_records_get_count(records, species),
        .distinct_points =
            (double)omitted_point_count / (double)rk_records_count_distinct_points(records, species)};
}

rk_status rk_range_to_shapes(rk_context *ctx, const rk_range_results *results, size_t row,
                             const rk_range *range, const bool is_written[RK_RANGE_SET_COUNT],
                             rk_shape shapes[RK_RANGE_SET_COUNT], rk_range_summary *summary) {
    rk_range written = {};
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        if (is_written[set])
            written.sets[set] = range->sets[set];
    rk_footprint footprint =
        rk_footprints_get(&results->model->footprints, results->thresholds->rows[row].species);
    RK_TRY(rk_outline_range(ctx, results->plan->outliner, footprint, &written, RK_RANGE_SET_COUNT, shapes));
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        summary->area_km2[set] = is_written[set] ? rk_shape_compute_area_km2(&shapes[set]) : NAN;
    summary->polygon_count = rk_shape_count_polygons(&shapes[RK_LEVEL_RANGE]);
    summary->resolution = range->levels[RK_LEVEL_RANGE].resolution;
    return RK_OK;
}
