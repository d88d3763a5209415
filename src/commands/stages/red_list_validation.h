/* Validation of --red-list, which adds IUCN Red List attributes to range polygons. */
#pragma once

#include "models/model.h"
#include "options/settings.h"

/* Validates --red-list, --compiler, --citation and --seasonal for ranges that are written to `path`. Returns
 * RK_ERROR_USAGE if an attribute is too long or lacks --red-list, or if `path` is not a polygon format. */
rk_status rk_validate_red_list_options(rk_context *ctx, const rk_settings *settings, const char *path);

/* Returns RK_ERROR_USAGE for --red-list if `model` was fitted on records of introduced or vagrant
 * individuals. */
rk_status rk_validate_native_origin(rk_context *ctx, const rk_settings *settings, const rk_model *model);
