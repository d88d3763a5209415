#include "commands/stages/fingerprint.h"

#include "commands/stages/mask_options.h"
#include "io/json.h"
#include "io/raster/layers/layers.h"
#include "io/results/run_record.h"
#include "io/settings_json.h"
#include "io/staging/sidecar_files.h"

#include <stdcountof.h>
#include <string.h>
#include <unistd.h>

/* Appends the file and, for a Shapefile, the sidecar files that hold its attributes and coordinate system.
 * `checksum` is "" unless it is already known. */
static rk_status append_with_sidecars(rk_context *ctx, json_t *list, const char *path, const char *checksum) {
    RK_AUTO(rk_string_list) sidecar_paths = {};
    RK_TRY(rk_append_file_checksum(ctx, list, path, path, checksum));
    if (rk_has_extension(path, ".shp"))
        RK_TRY(rk_list_sidecar_names(ctx, path, &sidecar_paths));
    for (size_t i = 0; i < sidecar_paths.count; i++)
        if (access(sidecar_paths.items[i], F_OK) == 0)
            RK_TRY(rk_append_file_checksum(ctx, list, sidecar_paths.items[i], sidecar_paths.items[i], ""));
    return RK_OK;
}

rk_status rk_list_input_files(rk_context *ctx, const rk_settings *settings, rk_files record_files,
                              rk_fit_inputs *inputs) {
    json_t *list = inputs->input_files = json_array();
    for (size_t i = 0; i < record_files.count; i++)
        RK_TRY(append_with_sidecars(
            ctx, list, record_files.paths[i],
            inputs->records.sites ? "" : inputs->cleaning_summary.pipe_checksums.items[i]));
    for (size_t i = 0; inputs->layers && i < rk_layers_get_source_paths(inputs->layers)->count; i++) {
        const char *path = rk_layers_get_source_paths(inputs->layers)->items[i];
        RK_TRY(rk_append_file_checksum(ctx, list, path, path, ""));
    }
    const char *species = settings->command.species;
    const char *option_paths[] = {rk_settings_get_mask_path(settings),
                                  settings->command.region_path,
                                  settings->records.within_path,
                                  settings->records.synonyms_path,
                                  settings->records.taxa_path,
                                  species && *species == '@' ? species + 1 : nullptr,
                                  settings->command.truth_path,
                                  settings->background.absences_path,
                                  settings->background.bias_path,
                                  settings->background.groups_path,
                                  inputs->background.background.count ? settings->background.source
                                                                      : nullptr};
    for (size_t i = 0; i < countof(option_paths); i++)
        if (option_paths[i])
            RK_TRY(append_with_sidecars(ctx, list, option_paths[i], ""));
    return RK_OK;
}

static json_t *make_base_name_json(const char *path) {
    const char *slash = strrchr(path, '/');
    return rk_json_from_string(slash ? slash + 1 : path);
}

/* Returns a copy of `input_files` in which each file that has a checksum lacks its directory, and removes the
 * same directories from `option_values`. The Python and R packages use a new temporary directory for each
 * run. */
static json_t *strip_input_directories(const json_t *input_files, json_t *option_values) {
    json_t *stripped_files = json_array();
    for (size_t i = 0; i < json_array_size(input_files); i++) {
        json_t *file = json_array_get(input_files, i), *checksum = json_object_get(file, "sha256");
        const char *path = json_string_value(json_object_get(file, "file"));
        if (!path || !json_is_string(checksum)) {
            json_array_append(stripped_files, file);
            continue;
        }
        json_array_append_new(stripped_files, json_pack("[oO]", make_base_name_json(path), checksum));
        const char *option_name = nullptr;
        json_t *value = nullptr;
        json_object_foreach(option_values, option_name, value) {
            const char *string = json_string_value(value);
            if (string && strcmp(string + (*string == '@'), path) == 0)
                json_object_set_new(option_values, option_name, make_base_name_json(path));
        }
    }
    /* The layers' files are among the inputs, and their names are hashed separately. */
    json_object_del(option_values, RK_OPTIONS[RK_OPT_LAYERS].name);
    return stripped_files;
}

/* Stores three spans at `next`, and returns the position after them. */
static rk_byte_span *append_site_spans(rk_byte_span *next, const rk_sites *sites) {
    *next++ = (rk_byte_span){&sites->count, sizeof sites->count};
    *next++ = (rk_byte_span){sites->points, sites->count * sizeof *sites->points};
    *next++ = (rk_byte_span){sites->values, sites->count * sites->predictor_count * sizeof *sites->values};
    return next;
}

/* The parsed rows are hashed because an input from a pipe may have no checksum. Stores at most
 * 6 * (species count + 1) spans at `next`, and returns the position after them. */
static rk_byte_span *append_row_spans(rk_byte_span *next, const rk_records *records,
                                      const rk_background_config *config) {
    size_t species_count = records->species.count;
    if (!records->sites) {
        *next++ = (rk_byte_span){records->offsets, species_count * sizeof *records->offsets};
        *next++ = (rk_byte_span){records->points, records->offsets[species_count] * sizeof *records->points};
    }
    for (size_t species = 0; species < species_count; species++) {
        next = records->sites ? append_site_spans(next, &records->sites[species]) : next;
        next = config->absences ? append_site_spans(next, &config->absences[species]) : next;
    }
    return append_site_spans(next, &config->background);
}

rk_status rk_compute_fingerprint(rk_context *ctx, const rk_settings *settings, rk_option_set options,
                                 const rk_fit_inputs *inputs, rk_checksum *out) {
    const rk_records *records = &inputs->records;
    const rk_predictors *predictors = inputs->layers ? inputs->layers : &inputs->table_predictors;
    RK_AUTO_PTR(json_t) option_values = nullptr;
    RK_AUTO_FREE char *description = nullptr;
    RK_AUTO_FREE rk_byte_span *spans = nullptr;
    RK_TRY(rk_settings_to_json(ctx, settings, options, &option_values));
    RK_TRY(rk_json_dump(ctx,
                        json_pack("[sOooo]", rk_version(), option_values,
                                  strip_input_directories(inputs->input_files, option_values),
                                  rk_json_from_string_list(&records->species),
                                  rk_json_from_string_list(&predictors->names)),
                        0, &description));
    RK_TRY(RK_NEW(spans, 2 + 6 * (records->species.count + 1)));
    spans[0] = (rk_byte_span){description, strlen(description)};
    spans[1] = (rk_byte_span){inputs->selection.indexes, inputs->selection.count * sizeof(size_t)};
    size_t span_count = (size_t)(append_row_spans(spans + 2, records, &inputs->background) - spans);
    return rk_checksum_compute(ctx, spans, span_count, out);
}
