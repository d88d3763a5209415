#include "ranges/raster_diagnostics.h"

#include "base/parallel.h"
#include "data/name_notes.h"
#include "models/raster/raster_model.h"

/* Relative to the area of the thresholded raster. */
constexpr double AREA_TOLERANCE = 0.05;

rk_status rk_note_records_outside_rasters(rk_context *ctx, const rk_score_rasters *rasters,
                                          const rk_species_selection *selection, const rk_records *records) {
    RK_AUTO(rk_sites) covered_sites = {.predictor_count = 1};
    RK_AUTO(rk_string_list) entries = {};
    RK_AUTO(rk_string_buffer) entry = {};
    for (size_t i = 0, species = 0; i < selection->count; i++) {
        const rk_predictors *layer = &rasters->items[selection->indexes[i]]->layer;
        if (!rk_string_list_find(&records->species, layer->names.items[0], &species))
            continue;
        size_t record_count = rk_records_get_count(records, species);
        covered_sites.count = entry.length = 0;
        RK_TRY(rk_sites_add_from_layers(ctx, &covered_sites, layer, RK_SAMPLE_NEAREST,
                                        records->points + records->offsets[species], record_count));
        if (covered_sites.count == record_count)
            continue;
        RK_TRY(rk_string_buffer_printf(ctx, &entry, "%s (%zu of %zu)", layer->names.items[0],
                                       record_count - covered_sites.count, record_count));
        RK_TRY(rk_string_list_add(ctx, &entries, entry.chars, entry.length));
    }
    return rk_note_names(ctx, "With records that are ignored, as their raster has no value near them",
                         &entries);
}

typedef struct {
    const rk_score_rasters *rasters;
    const rk_threshold_row *rows;
    double *areas_km2; /* by row */
} area_job;

static rk_status compute_raster_area(rk_context *ctx, void *data, size_t row, size_t) {
    const area_job *job = data;
    const rk_score_raster *raster = job->rasters->items[job->rows[row].species];
    return raster->compute_area_km2(ctx, raster, job->rows[row].levels[RK_LEVEL_RANGE], &job->areas_km2[row]);
}

static rk_status note_changed_areas(rk_context *ctx, const rk_score_rasters *rasters,
                                    const rk_range_results *results) {
    const rk_thresholds *thresholds = results->thresholds;
    RK_AUTO_FREE double *raster_areas_km2 = nullptr;
    RK_AUTO(rk_string_list) entries = {};
    RK_AUTO(rk_string_buffer) entry = {};
    RK_TRY(RK_NEW(raster_areas_km2, thresholds->count));
    RK_TRY(rk_parallel_for(ctx, "Checking areas", thresholds->count, compute_raster_area,
                           &(area_job){rasters, thresholds->rows, raster_areas_km2}));
    for (size_t row = 0; row < thresholds->count; row++) {
        double range_km2 = results->summaries[row].area_km2[RK_LEVEL_RANGE],
               raster_km2 = raster_areas_km2[row];
        if (fabs(range_km2 - raster_km2) > AREA_TOLERANCE * raster_km2) {
            entry.length = 0;
            RK_TRY(rk_string_buffer_printf(ctx, &entry, "%s (%.1f km2 for %.1f)",
                                           rk_range_results_get_species_name(results, row), range_km2,
                                           raster_km2));
            RK_TRY(rk_string_list_add(ctx, &entries, entry.chars, entry.length));
        }
    }
    return rk_note_names(
        ctx, "Ranges with an area over 5% from the raster's own, which a higher --resolution would keep",
        &entries);
}

rk_status rk_note_raster_resampling_loss(rk_context *ctx, const rk_score_rasters *rasters,
                                         const rk_range_results *results) {
    const rk_mask *mask = &results->plan->mask;
    size_t coarsened_count = 0;
    int max_resolution = 0;
    for (size_t row = 0; row < results->thresholds->count; row++) {
        int resolution =
            rk_score_raster_get_resolution(rasters->items[results->thresholds->rows[row].species]);
        coarsened_count += resolution > results->summaries[row].resolution;
        max_resolution = RK_MAX(max_resolution, resolution);
    }
    if (coarsened_count)
        rk_emit_note(
            ctx,
            "Rasters with smaller cells than their maps: %zu. A map's cell has the score at its centre; "
            "--resolution %d keeps more detail.",
            coarsened_count, max_resolution);
    bool is_masked = mask->allowed_region || mask->study_area ||
                     (mask->realm != RK_REALM_UNSPECIFIED && mask->realm != RK_REALM_ANY);
    return is_masked ? RK_OK : note_changed_areas(ctx, rasters, results);
}
