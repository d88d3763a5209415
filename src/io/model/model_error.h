/* Error context for the model readers, whose messages do not name the file. */
#pragma once

#include "base/context.h"

#include <stdio.h>

/* If `status` is RK_ERROR_INPUT, prefixes the context's error with "PATH cannot be used as a model: ".
 * Returns `status`. */
static inline rk_status rk_prefix_model_error(rk_context *ctx, const char *path, rk_status status) {
    if (status != RK_ERROR_INPUT)
        return status;
    char reason[512];
    snprintf(reason, sizeof reason, "%s", rk_context_error(ctx));
    rk_clear_error(ctx);
    return rk_fail(ctx, status, "%s cannot be used as a model: %s", path, reason);
}
