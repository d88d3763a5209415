#include "commands/stages/analysis/figure_source.h"

#include "base/memory.h"
#include "io/model/model_file.h"
#include "io/records/occurrences/filter_options.h"
#include "io/records/read_records.h"
#include "io/records/species/species_name.h"
#include "io/results/map_directory.h"
#include "io/table/table.h"

#include <stdcountof.h>
#include <string.h>

/* Reads the statuses other than "ok" from the species.csv at `path`. */
static rk_status read_statuses(rk_context *ctx, const char *path, rk_figure_source *source) {
    static const rk_column_request COLUMNS[] = {{"species", true}, {"status", true}};
    const rk_string_list *species = rk_figure_source_get_species(source);
    RK_AUTO_PTR(rk_table) table = nullptr;
    RK_AUTO(rk_string_buffer) name = {};
    RK_TRY(RK_NEW(source->statuses.items, species->count));
    source->statuses.count = source->statuses.capacity = species->count;
    RK_TRY(rk_table_open(ctx, path, nullptr, COLUMNS, countof(COLUMNS), &table));
    for (;;) {
        bool has_row = false;
        RK_TRY(rk_table_read_row(ctx, table, &has_row));
        if (!has_row)
            return RK_OK;
        rk_field raw_name = rk_table_get_field(table, 0), status = rk_table_get_field(table, 1);
        size_t index = 0;
        RK_TRY(rk_normalize_species_name(ctx, raw_name.chars, raw_name.length, &name));
        if (name.length && status.length && !rk_field_equals(status, rk_field_from_string("ok")) &&
            rk_string_list_find(species, name.chars, &index) && !source->statuses.items[index])
            RK_TRY(rk_format_string(ctx, &source->statuses.items[index], "%.*s", (int)status.length,
                                    status.chars));
    }
}

/* Fills only the species of `model` and their footprints: the cells that contain the records of `files`. */
static rk_status read_footprints(rk_context *ctx, const rk_settings *settings, rk_files files,
                                 rk_model *model) {
    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    RK_TRY(rk_records_read(ctx, &settings->records, files, nullptr, &records, &summary));
    RK_TRY(rk_footprints_build(ctx, &records, nullptr, records.species.count,
                               (rk_footprint_options){.resolution = RK_FOOTPRINT_RESOLUTION},
                               &model->tensors));
    model->species = RK_MOVE(records.species);
    return rk_footprints_open(ctx, &model->tensors, model->species.count, &model->footprints);
}

static rk_status open_levels(rk_context *ctx, const char *path, rk_figure_source *source) {
    RK_TRY(rk_range_reader_open(ctx, nullptr, path, &source->levels[RK_LAYER_RANGES]));
    for (rk_range_layer level = RK_LAYER_CORE; level < RK_LAYER_COUNT; level++)
        RK_TRY(rk_range_reader_open_sibling_layer(ctx, source->levels[RK_LAYER_RANGES],
                                                  rk_range_layer_get_name(level), &source->levels[level]));
    return RK_OK;
}

rk_status rk_figure_source_open(rk_context *ctx, const rk_settings *settings, const char *maps_path,
                                rk_files record_files, rk_figure_source *source) {
    const char *record_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_RECORDS));
    if (record_option && !record_files.count)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for RECORDS; give them after the maps", record_option);
    if (record_files.count && settings->figure.no_records)
        return rk_fail(ctx, RK_ERROR_USAGE, "--no-records conflicts with RECORDS; omit one of them");
    source->has_extent = settings->figure.extent;
    if (source->has_extent)
        RK_TRY(rk_box_parse(ctx, "extent", settings->figure.extent, &source->extent));

    RK_AUTO_FREE char *ranges_path = nullptr;
    RK_AUTO_FREE char *species_table_path = nullptr;
    RK_AUTO_FREE char *model_path = nullptr;
    RK_TRY(rk_map_directory_find_file(ctx, maps_path, RK_MAP_FILE_RANGES, &ranges_path));
    RK_TRY(rk_map_directory_find_file(ctx, maps_path, RK_MAP_FILE_SPECIES, &species_table_path));
    RK_TRY(rk_map_directory_find_file(ctx, maps_path, RK_MAP_FILE_MODEL, &model_path));
    if (!ranges_path && rk_is_model_file(maps_path))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s is a model or a raster, and plot draws polygons; expected the output directory of "
                       "map, or a .gpkg from ranges",
                       maps_path);
    RK_TRY(open_levels(ctx, ranges_path ? ranges_path : maps_path, source));
    rk_record_options name_options = {.encoding = settings->records.encoding,
                                      .synonyms_path = settings->records.synonyms_path};
    if (settings->command.truth_path)
        RK_TRY(
            rk_range_reader_open(ctx, &name_options, settings->command.truth_path, &source->expert_ranges));
    if (species_table_path)
        RK_TRY(read_statuses(ctx, species_table_path, source));
    if (record_files.count)
        return read_footprints(ctx, settings, record_files, &source->model);
    return model_path && !settings->figure.no_records ? rk_model_load(ctx, model_path, &source->model)
                                                      : RK_OK;
}

void rk_figure_source_free(rk_figure_source *source) {
    for (size_t level = 0; level < RK_LAYER_COUNT; level++)
        rk_range_reader_free(source->levels[level]);
    rk_range_reader_free(source->expert_ranges);
    rk_model_free(&source->model);
    rk_string_list_free(&source->statuses);
}

const rk_string_list *rk_figure_source_get_species(const rk_figure_source *source) {
    return rk_range_reader_get_species(source->levels[RK_LAYER_RANGES]);
}

/* Leaves `out` empty if `reader` is nullptr or lacks the species `name`. */
static rk_status read_shape(rk_context *ctx, rk_range_reader *reader, const char *name, rk_shape *out) {
    size_t species = 0;
    if (!reader || !rk_string_list_find(rk_range_reader_get_species(reader), name, &species))
        return RK_OK;
    return rk_range_reader_read_shape(ctx, reader, species, out);
}

rk_status rk_figure_source_read(rk_context *ctx, const rk_figure_source *source, size_t species,
                                rk_figure *out) {
    size_t model_index = 0;
    *out = (rk_figure){.species = rk_figure_source_get_species(source)->items[species],
                       .may_overlap = !rk_range_reader_is_rangekit_output(source->levels[RK_LAYER_RANGES]),
                       .is_projected = rk_range_reader_has_layer(source->levels[RK_LAYER_RANGES], "gain"),
                       .status = source->statuses.count ? source->statuses.items[species] : nullptr,
                       .extent = source->has_extent ? &source->extent : nullptr};
    if (rk_string_list_find(&source->model.species, out->species, &model_index))
        out->records = rk_footprints_get(&source->model.footprints, model_index);
    for (size_t level = 0; level < RK_LAYER_COUNT; level++)
        RK_TRY(read_shape(ctx, source->levels[level], out->species, &out->levels[level]));
    if (!out->status && !out->levels[RK_LAYER_RANGES].ring_count)
        out->status = "the range is empty";
    return read_shape(ctx, source->expert_ranges, out->species, &out->expert_range);
}
