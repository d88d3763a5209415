/* The command predict: writes a model's scores for the rows of a table, or as a raster. */
#include "commands/command_table.h"
#include "commands/stages/loaded_model.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "io/results/score_output.h"
#include "io/staging/staging.h"

/* Refills the batch's sites from `table`, and `labels` from its first column. is_scorable[i] becomes false
 * for a row whose coordinates are missing, and *has_more_rows becomes false at the end of the table. */
static rk_status read_batch(rk_context *ctx, rk_site_table *table, rk_score_batch *batch,
                            rk_string_list *labels, bool *is_scorable, bool *has_more_rows) {
    rk_string_list_free(labels);
    for (batch->sites.count = 0; batch->sites.count < batch->capacity;) {
        RK_TRY(rk_site_table_read_row(ctx, table, has_more_rows));
        if (!*has_more_rows)
            break;
        rk_field label = rk_table_get_column_field(table->points.table, 0);
        bool has_point = is_scorable[batch->sites.count] = !isnan(table->point.longitude);
        RK_TRY(rk_string_list_add(ctx, labels, label.chars, label.length));
        RK_TRY(rk_sites_add(ctx, &batch->sites, has_point ? table->point : (rk_point){}, table->values));
    }
    return RK_OK;
}

static rk_status stream_scores(rk_context *ctx, rk_site_table *table, const rk_masked_scorer *scorer,
                               rk_csv *csv) {
    RK_AUTO(rk_score_batch) batch = {};
    RK_AUTO(rk_string_list) labels = {};
    RK_AUTO_FREE bool *is_scorable = nullptr;
    RK_AUTO_FREE size_t *extrapolated_counts = nullptr;
    RK_TRY(rk_score_batch_init(ctx, scorer, table->predictors.count, &batch));
    RK_TRY(RK_NEW(is_scorable, batch.capacity));
    RK_TRY(RK_NEW(extrapolated_counts, scorer->model->predictors.count));
    rk_score_table_write_header(csv, rk_table_get_header(table->points.table)->items[0], scorer);
    for (bool has_more_rows = true; has_more_rows;) {
        RK_TRY(read_batch(ctx, table, &batch, &labels, is_scorable, &has_more_rows));
        rk_count_extrapolated_sites(scorer->model, &batch.sites, extrapolated_counts);
        RK_TRY(rk_score_batch_compute(ctx, &batch));
        RK_TRY(rk_score_table_write_batch(ctx, csv, &batch, &labels, is_scorable));
    }
    rk_note_extrapolated_sites(ctx, scorer->model, extrapolated_counts);
    return rk_csv_finish(ctx, csv);
}

static rk_status predict_points(rk_context *ctx, const rk_settings *settings, const rk_loaded_model *loaded,
                                const rk_mask *mask, const char *output_path) {
    RK_AUTO(rk_site_table) table = {};
    RK_AUTO(rk_masked_scorer) scorer = {};
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_site_table_open(ctx, &settings->records, settings->command.points_path,
                              rk_loaded_model_get_site_request(loaded, rk_loaded_model_is_swd(loaded)),
                              &table));
    RK_TRY(rk_masked_scorer_open(ctx, &loaded->model, &loaded->selection, mask, &scorer));
    RK_TRY(rk_csv_open(ctx, output_path, nullptr, &csv));
    return stream_scores(ctx, &table, &scorer, csv);
}

rk_status rk_predict(rk_context *ctx, const rk_settings *settings, const char *model_path,
                     const char *output_path) {
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_PREDICT, settings, model_path, (rk_files){}));
    bool is_raster =
        output_path && (rk_has_extension(output_path, ".tif") || rk_has_extension(output_path, ".tiff"));
    bool has_points = settings->command.points_path, has_layers = settings->layers.paths.count > 0;
    if (is_raster ? has_points || !has_layers : !has_points)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "give either --points FILE, for a table, or --layers PATH and -o FILE.tif");
    RK_TRY(rk_reject_record_filters(ctx, settings, RK_OPTION_SET(RK_OPT_SYNONYMS, RK_OPT_TAXA),
                                    "points to score"));
    RK_TRY(rk_validate_table_path(ctx, is_raster ? nullptr : output_path));
    if (output_path)
        RK_TRY(rk_staging_open_file(ctx, output_path, settings->run.force, &staging));
    RK_TRY(rk_range_plan_open(ctx, settings, &plan));
    RK_TRY(rk_loaded_model_open_allowing_swd(ctx, settings, model_path, &loaded));

    const char *staged_path = staging ? rk_staging_get_path(staging, 0) : nullptr;
    if (is_raster)
        RK_TRY(rk_write_score_raster(ctx, &loaded.model, &loaded.selection, &plan.mask, loaded.layers,
                                     (rk_box){}, staged_path));
    else
        RK_TRY(predict_points(ctx, settings, &loaded, &plan.mask, staged_path));
    return staging ? rk_staging_commit(ctx, staging) : RK_OK;
}
