/* A model file records the names of its background and study-area inputs, but not their contents. A later
 * command may use different inputs on purpose, but must not omit them by accident. */
#pragma once

#include "models/model.h"
#include "options/settings.h"

/* Returns RK_ERROR_USAGE if the fit used --background, --absences, --bias, --groups or --region-km, and
 * `settings` has neither that option nor a replacement for it. */
rk_status rk_check_background_options(rk_context *ctx, const rk_settings *settings, const rk_model *model);
/* Returns RK_ERROR_USAGE if the fit used --region, and `settings` has none. */
rk_status rk_check_region_option(rk_context *ctx, const rk_settings *settings, const rk_model *model);
