/* The richness command: the number of species in each cell, from ranges or from a thresholded model. */
#include "base/parallel.h"
#include "commands/command_table.h"
#include "commands/stages/loaded_model.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/thresholding.h"
#include "io/model/model_file.h"
#include "io/results/analysis/richness_writer.h"
#include "io/results/map_directory.h"
#include "io/staging/staging.h"
#include "io/vector/range_reader.h"
#include "ranges/occupancy/range_cells.h"
#include "ranges/range_stream.h"

typedef struct {
    const rk_model *model;
    const rk_range_plan *plan;
    const rk_thresholds *thresholds;
    rk_richness_counts *richness;
    size_t first_row;       /* of the current batch in `thresholds` */
    const rk_range *ranges; /* the current batch */
} model_job;

static rk_status add_generated_range(rk_context *ctx, void *data, size_t index, size_t) {
    const model_job *job = data;
    RK_AUTO(rk_cell_set) cells = {};
    RK_TRY(rk_find_range_cells(ctx, job->model, job->plan,
                               job->thresholds->rows[job->first_row + index].species, &job->ranges[index],
                               rk_richness_counts_get_resolution(job->richness), &cells));
    return rk_richness_counts_add_species(ctx, job->richness, &cells);
}

static rk_status add_range_batch(rk_context *ctx, void *data, size_t first_row, size_t range_count,
                                 const rk_range *ranges) {
    model_job *job = data;
    job->first_row = first_row;
    job->ranges = ranges;
    return rk_parallel_for(ctx, nullptr, range_count, add_generated_range, job);
}

static rk_status add_model_file(rk_context *ctx, const rk_settings *settings, const char *path,
                                rk_richness_counts *richness, size_t *species_count) {
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_TRY(rk_range_plan_open(ctx, settings, &plan));
    RK_TRY(rk_loaded_model_open(ctx, settings, path, &loaded));
    RK_TRY(rk_load_thresholds(ctx, settings, &loaded, &loaded.selection, &plan.mask, &thresholds));
    plan.resolution = rk_select_generation_resolution(plan.resolution, &thresholds);
    RK_TRY(rk_range_plan_open_outlines(ctx, settings, &loaded.model, thresholds.outline, &plan));
    *species_count = thresholds.count;
    return rk_stream_ranges(
        ctx, &loaded.model, &plan, &thresholds, nullptr, add_range_batch,
        &(model_job){.model = &loaded.model, .plan = &plan, .thresholds = &thresholds, .richness = richness});
}

typedef struct {
    rk_range_reader *ranges;
    const size_t *species_indexes;
    rk_richness_counts *richness;
} polygon_job;

static rk_status add_species_polygons(rk_context *ctx, void *data, size_t index, size_t) {
    const polygon_job *job = data;
    RK_AUTO(rk_shape) shape = {};
    RK_AUTO(rk_cell_set) cells = {};
    RK_TRY(rk_range_reader_read_shape(ctx, job->ranges, job->species_indexes[index], &shape));
    RK_TRY(rk_find_shape_cells(ctx, &shape, rk_richness_counts_get_resolution(job->richness), &cells));
    return rk_richness_counts_add_species(ctx, job->richness, &cells);
}

static rk_status add_range_file(rk_context *ctx, const rk_settings *settings, const char *path,
                                rk_richness_counts *richness, size_t *species_count) {
    const char *model_option = rk_settings_find_given(
        settings, RK_OPTION_SET(RK_GROUP_THRESHOLD_TABLE, RK_GROUP_LAYERS, RK_GROUP_EXTRAPOLATION,
                                RK_GROUP_SCORE_RASTERS, RK_GROUP_MAXENT_SCORES, RK_GROUP_MASK,
                                RK_GROUP_REGION, RK_GROUP_OUTLINE));
    if (model_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for generating a model's ranges, and %s is not a model",
                       model_option, path);
    RK_AUTO_PTR(rk_range_reader) ranges = nullptr;
    RK_AUTO(rk_species_selection) selection = {};
    RK_TRY(rk_range_reader_open(ctx, nullptr, path, &ranges));
    RK_TRY(rk_select_species(ctx, settings->command.species, settings->records.encoding,
                             rk_range_reader_get_species(ranges), path, &selection));
    RK_TRY(rk_parallel_for(ctx, "Counting species", selection.count, add_species_polygons,
                           &(polygon_job){ranges, selection.indexes, richness}));
    rk_range_reader_report_repairs(ctx, ranges);
    *species_count = selection.count;
    return RK_OK;
}

rk_status rk_richness(rk_context *ctx, const rk_settings *settings, const char *ranges_or_model,
                      const char *output_path) {
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_RICHNESS, settings, ranges_or_model, (rk_files){}));
    bool is_table = rk_has_extension(output_path, ".csv");
    if (!is_table && !rk_has_extension(output_path, ".tif") && !rk_has_extension(output_path, ".tiff"))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "%s: expected the extension .tif for a raster, or .csv for H3 cells", output_path);
    RK_AUTO_FREE char *map_ranges_path = nullptr;
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_TRY(rk_map_directory_find_file(ctx, ranges_or_model, RK_MAP_FILE_RANGES, &map_ranges_path));
    RK_TRY(rk_staging_open_file(ctx, output_path, settings->run.force, &staging));

    const char *input_path = map_ranges_path ? map_ranges_path : ranges_or_model;
    RK_AUTO_PTR(rk_richness_counts) richness = nullptr;
    size_t species_count = 0;
    RK_TRY(rk_richness_counts_new(
        ctx, (int)rk_get_count_or_default(settings->command.resolution, RK_DEFAULT_OCCUPANCY_RESOLUTION),
        &richness));
    RK_TRY((rk_is_model_file(input_path) ? add_model_file : add_range_file)(ctx, settings, input_path,
                                                                            richness, &species_count));
    RK_TRY((is_table ? rk_write_richness_table : rk_write_richness_raster)(ctx, richness,
                                                                           rk_staging_get_path(staging, 0)));
    RK_TRY(rk_staging_commit(ctx, staging));
    rk_emit_completion(ctx, output_path, "Counted %zu species", species_count);
    return RK_OK;
}
