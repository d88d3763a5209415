#include "io/results/score_output.h"

#include "io/raster/output/raster_writer.h"

#include <float.h>
#include <string.h>

/* A raster over a box has pixels of 2.5 arc-minutes, or of the smallest multiple that keeps their number
 * within MAX_RASTER_PIXELS. */
constexpr double MAX_PIXELS_PER_DEGREE = 24;
constexpr double MAX_RASTER_PIXELS = 4e6;

void rk_score_table_write_header(rk_csv *csv, const char *label_column, const rk_masked_scorer *scorer) {
    rk_csv_write_string(csv, label_column);
    for (size_t band = 0; band < scorer->selection->count; band++)
        rk_csv_write_string(csv, scorer->model->species.items[scorer->selection->indexes[band]]);
    rk_csv_end_row(csv);
}

typedef struct {
    const rk_score_batch *batch;
    const rk_string_list *labels;
    const bool *is_scorable;
} score_rows;

static void write_score_block(rk_csv *csv, const void *job, size_t block) {
    const score_rows *rows = job;
    const float *scores = rk_score_batch_get_block_scores(rows->batch, block);
    size_t first_site = block * RK_BLOCK_POINTS,
           site_count = rk_score_batch_get_block_size(rows->batch, block);
    size_t band_count = rows->batch->scorer->selection->count;
    for (size_t i = 0; i < site_count; i++) {
        rk_csv_write_string(csv, rows->labels->items[first_site + i]);
        for (size_t band = 0; band < band_count; band++)
            rk_csv_write_number(csv, rows->is_scorable[first_site + i] ? scores[band * site_count + i] : NAN,
                                FLT_DECIMAL_DIG);
        rk_csv_end_row(csv);
    }
}

rk_status rk_score_table_write_batch(rk_context *ctx, rk_csv *csv, const rk_score_batch *batch,
                                     const rk_string_list *labels, const bool *is_scorable) {
    return rk_csv_write_blocks(ctx, csv, nullptr, rk_score_batch_count_blocks(batch), write_score_block,
                               &(score_rows){batch, labels, is_scorable});
}

static rk_status score_patch(rk_context *ctx, void *scorer, rk_raster_patch patch, float *scores) {
    return rk_masked_scorer_score_points(ctx, scorer, patch.points, patch.point_count, patch.first_band,
                                         patch.band_count, scores, patch.thread_index);
}

rk_status rk_write_score_raster(rk_context *ctx, const rk_model *model, const rk_species_selection *selection,
                                const rk_mask *mask, const rk_predictors *layers, rk_box bounds,
                                const char *path) {
    RK_AUTO(rk_masked_scorer) scorer = {};
    RK_AUTO(rk_string_list) band_names = {};
    RK_TRY(rk_masked_scorer_open(ctx, model, selection, mask, &scorer));
    for (size_t band = 0; band < selection->count; band++) {
        const char *name = model->species.items[selection->indexes[band]];
        RK_TRY(rk_string_list_add(ctx, &band_names, name, strlen(name)));
    }
    if (bounds.west > bounds.east)
        bounds = (rk_box){.west = -180, .south = -90, .east = 180, .north = 90};
    double square_degrees = (bounds.east - bounds.west) * (bounds.north - bounds.south);
    double pixel_multiple = ceil(MAX_PIXELS_PER_DEGREE * sqrt(square_degrees / MAX_RASTER_PIXELS));
    rk_raster_writer_config config = {.outputs = {{.path = path, .kind = RK_RASTER_CONTINUOUS}},
                                      .band_names = &band_names,
                                      .layers = layers,
                                      .box = bounds,
                                      .cell_degrees = RK_MAX(pixel_multiple, 1) / MAX_PIXELS_PER_DEGREE};
    return rk_write_rasters(
        ctx, &config, (rk_raster_source){.compute_values = score_patch, .user_data = &scorer}, "Predicting");
}
