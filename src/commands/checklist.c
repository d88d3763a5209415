/* The checklist command: the species that a model predicts at a point or within polygons. */
#include "commands/command_table.h"
#include "commands/stages/loaded_model.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/thresholding.h"
#include "io/records/coordinates/point_parser.h"
#include "io/results/analysis/checklist_table.h"
#include "io/staging/staging.h"
#include "io/vector/shape_reader.h"

/* Parses the value of --at. */
static rk_status parse_location(rk_context *ctx, const char *value, rk_point *out) {
    const char *comma = strchr(value, ',');
    rk_parsed_point parsed = {.drop_reason = RK_DROP_INVALID_COORDINATES};
    if (comma && !strchr(comma + 1, ','))
        rk_parse_point(&(rk_point_parser){}, rk_field_trim((rk_field){value, (size_t)(comma - value)}),
                       rk_field_trim(rk_field_from_string(comma + 1)), &parsed);
    if (parsed.drop_reason == RK_DROP_INVALID_COORDINATES || parsed.drop_reason == RK_DROP_OUT_OF_RANGE ||
        parsed.drop_reason == RK_DROP_NO_COORDINATES || parsed.has_wrong_axes)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--at is '%s'; expected a longitude and then a latitude, such as -3.2,55.9", value);
    *out = parsed.point;
    return RK_OK;
}

/* Sets *points to the point of --at, or to the cell centers of --area. The caller frees it, even on failure.
 */
static rk_status read_points(rk_context *ctx, const rk_command_options *options, rk_point **points,
                             size_t *point_count) {
    if (options->location) {
        *point_count = 1;
        RK_TRY(RK_NEW(*points, 1));
        return parse_location(ctx, options->location, *points);
    }
    RK_AUTO(rk_shape) area = {};
    RK_TRY(rk_shape_read(ctx, options->area_path, &area));
    return rk_list_area_points(ctx, &area, options->resolution, points, point_count);
}

rk_status rk_checklist(rk_context *ctx, const rk_settings *settings, const char *model_path,
                       const char *table_path) {
    const rk_command_options *options = &settings->command;
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_CHECKLIST, settings, model_path, (rk_files){}));
    if (!options->location == !options->area_path)
        return rk_fail(ctx, RK_ERROR_USAGE, "give either --at LONGITUDE,LATITUDE or --area FILE");
    if (options->location && options->resolution != RK_UNSET)
        return rk_fail(ctx, RK_ERROR_USAGE, "--resolution is for --area; --at is scored at the point itself");
    RK_TRY(rk_validate_table_path(ctx, table_path));
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    if (table_path)
        RK_TRY(rk_staging_open_file(ctx, table_path, settings->run.force, &staging));

    RK_AUTO_FREE rk_point *points = nullptr;
    size_t point_count = 0;
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_TRY(read_points(ctx, options, &points, &point_count));
    RK_TRY(rk_range_plan_open(ctx, settings, &plan));
    RK_TRY(rk_loaded_model_open(ctx, settings, model_path, &loaded));
    if (options->thresholds_path)
        RK_TRY(rk_load_thresholds(ctx, settings, &loaded, &loaded.selection, &plan.mask, &thresholds));

    rk_checklist_request request = {.model = &loaded.model,
                                    .selection = &loaded.selection,
                                    .mask = &plan.mask,
                                    .thresholds = options->thresholds_path ? &thresholds : nullptr,
                                    .points = points,
                                    .point_count = point_count};
    RK_AUTO_FREE rk_checklist_entry *entries = nullptr;
    size_t entry_count = 0;
    RK_TRY(rk_compute_checklist(ctx, &request, &entries, &entry_count));
    RK_TRY(rk_write_checklist_table(ctx, &request, entries, RK_MIN(entry_count, options->top_count),
                                    staging ? rk_staging_get_path(staging, 0) : nullptr));
    return staging ? rk_staging_commit(ctx, staging) : RK_OK;
}
