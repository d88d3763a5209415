#include "commands/stages/red_list_validation.h"

#include "io/vector/range_writer.h"

#include <string.h>

rk_status rk_validate_red_list_options(rk_context *ctx, const rk_settings *settings, const char *path) {
    const rk_red_list_options *options = &settings->red_list;
    const char *attribute_option =
        rk_settings_find_given(settings, RK_OPTION_SET(RK_OPT_COMPILER, RK_OPT_CITATION, RK_OPT_SEASONAL));
    if (!options->is_enabled)
        return attribute_option
                   ? rk_fail(ctx, RK_ERROR_USAGE, "--%s is for --red-list; add --red-list", attribute_option)
                   : RK_OK;
    if (rk_has_extension(path, ".csv") || rk_has_extension(path, ".tif") || rk_has_extension(path, ".tiff"))
        return rk_fail(ctx, RK_ERROR_USAGE, "%s: --red-list is for polygons; write a .shp, .gpkg or .geojson",
                       path);
    if ((options->compiler && strlen(options->compiler) > RK_SHAPEFILE_MAX_STRING_BYTES) ||
        (options->citation && strlen(options->citation) > RK_SHAPEFILE_MAX_STRING_BYTES))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--compiler and --citation are limited to %d bytes each; shorten them",
                       RK_SHAPEFILE_MAX_STRING_BYTES);
    if (!options->compiler || !options->citation)
        rk_emit_note(ctx,
                     "The Red List needs a compiler and a citation; give --compiler and --citation, or fill "
                     "those fields in later.");
    return RK_OK;
}

rk_status rk_validate_native_origin(rk_context *ctx, const rk_settings *settings, const rk_model *model) {
    if (model->uses_introduced_records && settings->red_list.is_enabled)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--red-list labels the ranges as native, but the model was fitted on records that are "
                       "flagged as introduced or vagrant; map or fit them again with --drop-introduced");
    return RK_OK;
}
