/* The command info: describes a model, a file of ranges or a file of records. */
#include "commands/command_table.h"
#include "commands/stages/loaded_model.h"
#include "data/shape.h"
#include "io/model/model_file.h"
#include "io/records/read_records.h"
#include "io/results/map_directory.h"
#include "io/vector/range_file_summary.h"

constexpr size_t MAX_NAMES_SHOWN = 20;

static rk_status describe_names(rk_context *ctx, const char *title, const rk_string_list *names,
                                rk_string_buffer *out) {
    RK_TRY(rk_string_buffer_printf(ctx, out, "%s (%zu): ", title, names->count));
    RK_TRY(rk_string_list_summarize(ctx, names, MAX_NAMES_SHOWN, out));
    return rk_string_buffer_printf(ctx, out, "\n");
}

/* Rounds outward to integer degrees, because the exact bounds of a single record would reveal its location.
 */
static rk_status describe_bounds(rk_context *ctx, rk_box bounds, rk_string_buffer *out) {
    return rk_string_buffer_printf(ctx, out, "Longitude: %d to %d\nLatitude: %d to %d\n",
                                   (int)floor(bounds.west), (int)ceil(bounds.east), (int)floor(bounds.south),
                                   (int)ceil(bounds.north));
}

static rk_status describe_model(rk_context *ctx, const rk_settings *settings, const char *path,
                                rk_string_buffer *out) {
    RK_AUTO(rk_loaded_model) loaded = {};
    const rk_model *model = &loaded.model;
    RK_TRY(rk_loaded_model_read(ctx, settings, path, &loaded));
    if (loaded.score_rasters) {
        RK_TRY(describe_names(ctx, "Rasters", &model->species, out));
        return rk_string_buffer_printf(
            ctx, out,
            "As --layers, each is a predictor. As a MODEL, each is a species' scores, on a "
            "scale of %g to %g.\n",
            model->min_score, model->max_score);
    }
    RK_TRY(rk_string_buffer_printf(ctx, out, "Model: %s, format version %d\nSettings: %s\n",
                                   rk_model_get_name(model), RK_MODEL_FORMAT_VERSION, model->settings_json));
    if (model->footprints.offsets)
        RK_TRY(rk_string_buffer_printf(ctx, out, "Record footprint: %u cells of H3 resolution %d\n",
                                       model->footprints.offsets[model->species.count],
                                       model->footprints.resolution));
    else
        RK_TRY(rk_string_buffer_printf(ctx, out, "Record footprint: none, so --mask auto masks nothing\n"));
    RK_TRY(describe_names(ctx, "Species", &model->species, out));
    return describe_names(ctx, "Predictors", &model->predictors, out);
}

static rk_status describe_records(rk_context *ctx, const rk_settings *settings, const char *path,
                                  rk_string_buffer *out) {
    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    size_t min_count = SIZE_MAX, max_count = 0;
    RK_TRY(rk_records_read(ctx, &settings->records, (rk_files){&path, 1}, nullptr, &records, &summary));
    for (size_t species = 0; species < records.species.count; species++) {
        min_count = RK_MIN(min_count, rk_records_get_count(&records, species));
        max_count = RK_MAX(max_count, rk_records_get_count(&records, species));
    }
    RK_TRY(rk_cleaning_summary_format(ctx, &summary, out));
    RK_TRY(rk_string_buffer_printf(ctx, out, "\nRecords per species: %zu to %zu\n", min_count, max_count));
    RK_TRY(describe_bounds(
        ctx, rk_compute_bounding_box(records.points, records.offsets[records.species.count]), out));
    return describe_names(ctx, "Species", &records.species, out);
}

static rk_status describe_polygons(rk_context *ctx, const rk_range_file_summary *summary,
                                   rk_string_buffer *out) {
    RK_TRY(rk_string_buffer_printf(ctx, out, "Ranges: %zu, in %zu polygons; %zu empty\n",
                                   summary->species.count, summary->polygon_count,
                                   summary->empty_range_count));
    if (summary->polygon_count) {
        RK_TRY(rk_string_buffer_printf(ctx, out, "Area of a species' polygons: %.0f to %.0f km2\n",
                                       summary->min_area_km2, summary->max_area_km2));
        RK_TRY(describe_bounds(ctx, summary->bounds, out));
    }
    for (rk_range_layer layer = RK_LAYER_CORE; layer < RK_LAYER_COUNT; layer++)
        if (summary->has_layer[layer])
            RK_TRY(rk_string_buffer_printf(ctx, out, "Further layer: %s\n", rk_range_layer_get_name(layer)));
    if (summary->has_habitat)
        RK_TRY(rk_string_buffer_printf(ctx, out, "Further layer: %s\n", RK_HABITAT_LAYER_NAME));
    return RK_OK;
}

static rk_status describe_file(rk_context *ctx, const rk_settings *settings, const char *path,
                               rk_string_buffer *out) {
    if (rk_is_model_file(path))
        return describe_model(ctx, settings, path, out);
    RK_AUTO(rk_range_file_summary) summary = {};
    RK_TRY(rk_range_file_summary_read(ctx, path, &summary));
    if (summary.type == RK_RANGE_FILE_NONE)
        return describe_records(ctx, settings, path, out);
    if (summary.type == RK_RANGE_FILE_POLYGONS)
        RK_TRY(describe_polygons(ctx, &summary, out));
    else
        RK_TRY(rk_string_buffer_printf(ctx, out, "Ranges: %zu, in %zu H3 cells\n", summary.species.count,
                                       summary.cell_count));
    return describe_names(ctx, "Species", &summary.species, out);
}

rk_status rk_info(rk_context *ctx, const rk_settings *settings, const char *path, char **out) {
    RK_AUTO(rk_string_buffer) description = {};
    RK_AUTO_FREE char *map_ranges_path = nullptr;
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_INFO, settings, path, (rk_files){}));
    RK_TRY(rk_map_directory_find_file(ctx, path, RK_MAP_FILE_RANGES, &map_ranges_path));
    RK_TRY(describe_file(ctx, settings, map_ranges_path ? map_ranges_path : path, &description));
    *out = RK_MOVE(description.chars);
    return RK_OK;
}
