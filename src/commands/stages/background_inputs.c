#include "commands/stages/background_inputs.h"

#include "base/memory.h"
#include "commands/stages/keyword_or_path.h"
#include "data/name_notes.h"
#include "data/predictor_screening.h"
#include "io/raster/layers/layers.h"
#include "io/records/sites/read_sites.h"
#include "io/vector/shape_reader.h"

#include <math.h>
#include <stdcountof.h>

static rk_status resolve_negative_source(rk_context *ctx, const rk_background_options *options,
                                         rk_negative_source *out) {
    static const char *const KEYWORDS[] = {"random", "target-group", "all"};
    /* By keyword, and then for a path. */
    static const rk_negative_source SOURCES[] = {RK_NEGATIVES_RANDOM, RK_NEGATIVES_TARGET_GROUP,
                                                 RK_NEGATIVES_UNRECORDED, RK_NEGATIVES_USER_BACKGROUND};
    size_t index = 0;
    if (options->absences_path && options->source)
        return rk_fail(ctx, RK_ERROR_USAGE, "--absences replaces --background; leave one out");
    if (options->source)
        RK_TRY(rk_parse_keyword_or_path(ctx, RK_OPT_BACKGROUND, options->source, KEYWORDS, countof(KEYWORDS),
                                        &index));
    *out = options->absences_path ? RK_NEGATIVES_ABSENCES : SOURCES[index];
    if (options->bias_path && *out != RK_NEGATIVES_RANDOM)
        return rk_fail(
            ctx, RK_ERROR_USAGE,
            "--bias weights a random background; it cannot be used with --absences or another --background");
    return RK_OK;
}

static rk_status read_study_area(rk_context *ctx, const char *path, rk_background_config *config) {
    RK_AUTO(rk_shape) shape = {};
    RK_TRY(rk_shape_read(ctx, path, &shape));
    config->region_box = rk_compute_bounding_box(shape.points, shape.point_count);
    return rk_region_new(ctx, &shape, &config->region);
}

static rk_status open_bias_layer(rk_context *ctx, char *path, rk_background_config *config) {
    RK_TRY(rk_layers_open(ctx, &(rk_layer_options){.paths = {.items = &path, .count = 1}}, nullptr,
                          &config->bias));
    if (config->bias->names.count != 1 || config->bias->summaries[0].min < 0)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: --bias takes one layer of sampling effort, with no value below 0", path);
    return RK_OK;
}

rk_status rk_background_config_open(rk_context *ctx, const rk_settings *settings,
                                    const rk_predictors *predictors, const rk_string_list *species,
                                    rk_background_config *config) {
    const rk_background_options *options = config->options = &settings->background;
    const char *region_path = settings->command.region_path;
    rk_site_source source = {&settings->records, predictors};
    RK_TRY(resolve_negative_source(ctx, options, &config->negative_source));
    RK_TRY(RK_NEW(config->groups, species->count));
    if (options->groups_path)
        RK_TRY(rk_read_group_indexes(ctx, options->groups_path, settings->records.encoding, species,
                                     config->groups));
    if (options->absences_path)
        RK_TRY(rk_absences_read(ctx, source, options->absences_path, species, &config->absences));
    if (config->negative_source == RK_NEGATIVES_USER_BACKGROUND)
        RK_TRY(rk_background_read(ctx, source, options->source, &config->background));
    if (options->bias_path)
        RK_TRY(open_bias_layer(ctx, options->bias_path, config));
    if (region_path && !isnan(options->region_buffer_km))
        return rk_fail(ctx, RK_ERROR_USAGE, "--region replaces --region-km; leave one out");
    return region_path ? read_study_area(ctx, region_path, config) : RK_OK;
}

void rk_background_config_free(rk_background_config *config, size_t species_count) {
    rk_sites_free(&config->background);
    rk_sites_free_array(config->absences, species_count);
    free(config->groups);
    rk_layers_free(config->bias);
    rk_region_free(config->region);
}

rk_status rk_reject_swd_filters(rk_context *ctx, const rk_settings *settings) {
    const char *option_name =
        rk_settings_find_given(settings, RK_OPTION_SET(RK_FILTERS_RECORDS, RK_OPT_CRS, RK_OPT_SYNONYMS,
                                                       RK_OPT_TAXA, RK_GROUP_REGION, RK_OPT_REGION_KM));
    if (option_name)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--%s needs --layers: without them, rows and their predictors are used unchanged",
                       option_name);
    return RK_OK;
}

rk_status rk_read_swd_inputs(rk_context *ctx, const rk_settings *settings, rk_files files,
                             rk_predictors *predictors, rk_records *records, rk_background_config *config) {
    rk_negative_source source = RK_NEGATIVES_RANDOM;
    RK_TRY(rk_reject_swd_filters(ctx, settings));
    RK_TRY(resolve_negative_source(ctx, &settings->background, &source));
    if (source == RK_NEGATIVES_RANDOM || source == RK_NEGATIVES_UNRECORDED)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "this model needs predictors. Give --layers; or, if the records' columns hold them, "
                       "--background FILE, --background target-group or --absences FILE");
    if (files.count == 0)
        return rk_fail(ctx, RK_ERROR_USAGE, "give at least one file of records");
    /* The columns of this table define the predictors. */
    const char *schema_path =
        source == RK_NEGATIVES_USER_BACKGROUND ? settings->background.source : files.paths[0];
    RK_TRY(rk_table_predictors_read(ctx, &settings->records, schema_path, settings->layers.categorical,
                                    predictors));
    RK_TRY(rk_site_records_read(ctx, (rk_site_source){&settings->records, predictors}, files, records));
    RK_TRY(rk_background_config_open(ctx, settings, predictors, &records->species, config));
    RK_TRY(rk_screen_predictors(ctx, records, &config->background, config->absences, predictors));
    return rk_note_names(ctx, "Predictors", &predictors->names);
}
