#include "analysis/explanation/fit_subset.h"

#include "base/memory.h"

#include <string.h>

static const rk_predictors *get_full_layers(const rk_predictors *self) {
    return ((const rk_fit_subset *)self)->full_request->layers;
}

static rk_status sample_kept_layers(rk_context *ctx, const rk_predictors *self, rk_sampling sampling,
                                    const rk_point *points, size_t count, float *values, size_t stride) {
    const rk_fit_subset *subset = (const rk_fit_subset *)self;
    const rk_predictors *full = get_full_layers(self);
    RK_AUTO_FREE float *columns = nullptr;
    RK_TRY(RK_NEW(columns, full->names.count * count));
    RK_TRY(full->sample(ctx, full, sampling, points, count, columns, count));
    for (size_t predictor = 0; predictor < self->names.count; predictor++)
        memcpy(values + predictor * stride, columns + subset->kept_predictors[predictor] * count,
               count * sizeof *values);
    if (!rk_model_kind_accepts_tables(subset->full_request->kind))
        return RK_OK;
    /* The full fit drops a row if any predictor is missing. Propagating NaN makes every refit use the same
     * rows. */
    for (size_t predictor = 0; predictor < full->names.count; predictor++)
        for (size_t i = 0; i < count; i++)
            if (isnan(columns[predictor * count + i]))
                values[i] = NAN;
    return RK_OK;
}

static rk_status snap_to_cell_centers(rk_context *ctx, const rk_predictors *self, rk_point *points,
                                      size_t count) {
    return get_full_layers(self)->snap_to_cell_centers(ctx, get_full_layers(self), points, count);
}

static rk_status visit_cell_centers(rk_context *ctx, const rk_predictors *self, rk_box box,
                                    rk_cell_center_visitor *visit, void *user) {
    return get_full_layers(self)->visit_cell_centers(ctx, get_full_layers(self), box, visit, user);
}

static rk_status select_layers(rk_context *ctx, rk_fit_subset *subset) {
    const rk_predictors *full = subset->full_request->layers;
    rk_predictors *layers = &subset->layers;
    RK_TRY(RK_NEW(subset->kept_predictors, full->names.count));
    RK_TRY(RK_NEW(layers->summaries, full->names.count));
    RK_TRY(RK_NEW(layers->is_categorical, full->names.count));
    for (size_t predictor = 0; predictor < full->names.count; predictor++) {
        if ((predictor >= subset->first_predictor && predictor < subset->end_predictor) ==
            subset->is_inverted)
            continue;
        size_t index = layers->names.count;
        subset->kept_predictors[index] = predictor;
        layers->summaries[index] = full->summaries[predictor];
        layers->is_categorical[index] = full->is_categorical[predictor];
        RK_TRY(rk_string_list_add(ctx, &layers->names, full->names.items[predictor],
                                  strlen(full->names.items[predictor])));
    }
    layers->extent = full->extent;
    if (full->sample) {
        layers->sample = sample_kept_layers;
        layers->snap_to_cell_centers = snap_to_cell_centers;
        layers->visit_cell_centers = visit_cell_centers;
    }
    return RK_OK;
}

rk_status rk_fit_subset_add_site(rk_context *ctx, const rk_fit_subset *subset, const rk_sites *source,
                                 size_t site, rk_sites *destination) {
    const float *values = rk_sites_get_values(source, site);
    RK_TRY(rk_sites_add(ctx, destination, source->points[site], values));
    for (size_t predictor = 0; predictor < destination->predictor_count; predictor++)
        rk_sites_get_values(destination, destination->count - 1)[predictor] =
            values[subset->kept_predictors[predictor]];
    return RK_OK;
}

static rk_status copy_kept_columns(rk_context *ctx, const rk_fit_subset *subset, const rk_sites *source,
                                   rk_sites *destination) {
    destination->predictor_count = subset->layers.names.count;
    for (size_t i = 0; i < source->count; i++)
        RK_TRY(rk_fit_subset_add_site(ctx, subset, source, i, destination));
    return RK_OK;
}

/* `sources` has one table for each species of the records. If it is nullptr, *out is unchanged. */
static rk_status copy_species_tables(rk_context *ctx, const rk_fit_subset *subset, const rk_sites *sources,
                                     rk_sites **out) {
    if (!sources)
        return RK_OK;
    RK_TRY(RK_NEW(*out, subset->records.species.count));
    for (size_t species = 0; species < subset->records.species.count; species++)
        RK_TRY(copy_kept_columns(ctx, subset, &sources[species], &(*out)[species]));
    return RK_OK;
}

bool rk_fit_subset_is_held_out(const void *user, rk_point point) {
    const rk_fit_subset *subset = user;
    return subset->folds && rk_site_folds_get_fold(subset->folds, point) == subset->fold;
}

/* For models that are fitted on raw records. Like its test row, a record belongs to the fold of its raster
 * cell's center. A species that would lose all its records keeps them, and is not evaluated on this fold. */
static rk_status remove_held_out_records(rk_context *ctx, rk_fit_subset *subset) {
    const rk_records *full = subset->full_request->records;
    size_t record_count = full->offsets[full->species.count], kept_count = 0;
    RK_TRY(RK_NEW(subset->training_offsets, full->species.count + 1));
    RK_TRY(RK_NEW(subset->training_points, record_count));
    size_t *offsets = subset->records.offsets = subset->training_offsets;
    rk_point *points = subset->records.points =
        memcpy(subset->training_points, full->points, record_count * sizeof *points);
    /* The loop overwrites these cell centers with the kept points, behind the index that it reads. */
    RK_TRY(snap_to_cell_centers(ctx, &subset->layers, points, record_count));
    for (size_t species = 0; species < full->species.count; species++) {
        for (size_t i = full->offsets[species]; i < full->offsets[species + 1]; i++)
            if (!rk_fit_subset_is_held_out(subset, points[i]))
                points[kept_count++] = full->points[i];
        if (kept_count == offsets[species]) {
            memcpy(points + kept_count, full->points + full->offsets[species],
                   rk_records_get_count(full, species) * sizeof *points);
            kept_count += rk_records_get_count(full, species);
        }
        offsets[species + 1] = kept_count;
    }
    return RK_OK;
}

rk_status rk_fit_subset_init(rk_context *ctx, rk_fit_subset *subset) {
    const rk_fit_request *full = subset->full_request;
    subset->records = *full->records;
    subset->records.sites = nullptr;
    subset->background = *full->background;
    subset->background.background = (rk_sites){};
    subset->background.absences = nullptr;
    subset->background.is_held_out = subset->folds ? rk_fit_subset_is_held_out : nullptr;
    subset->background.fold = subset;
    subset->network = *full->network;
    RK_TRY(select_layers(ctx, subset));
    if (subset->layers.names.count == 0)
        subset->network.inputs = RK_INPUTS_COORDINATES;
    subset->request = *full;
    subset->request.records = &subset->records;
    subset->request.layers = subset->layers.names.count ? &subset->layers : nullptr;
    subset->request.background = &subset->background;
    subset->request.network = &subset->network;
    subset->request.checkpoints = nullptr;
    RK_TRY(copy_species_tables(ctx, subset, full->records->sites, &subset->records.sites));
    RK_TRY(copy_species_tables(ctx, subset, full->background->absences, &subset->background.absences));
    RK_TRY(copy_kept_columns(ctx, subset, &full->background->background, &subset->background.background));
    return subset->folds && !rk_model_kind_needs_background(full->kind) ? remove_held_out_records(ctx, subset)
                                                                        : RK_OK;
}

void rk_fit_subset_free(rk_fit_subset *subset) {
    free(subset->training_offsets);
    free(subset->training_points);
    rk_sites_free_array(subset->records.sites, subset->records.species.count);
    rk_sites_free_array(subset->background.absences, subset->records.species.count);
    rk_sites_free(&subset->background.background);
    rk_string_list_free(&subset->layers.names);
    free(subset->layers.summaries);
    free(subset->layers.is_categorical);
    free(subset->kept_predictors);
}
