#include "models/maxent/options.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

rk_status rk_maxent_parse_features(rk_context *ctx, const char *text, unsigned *classes) {
    static const char LETTERS[] = RK_FEATURE_LETTERS, PREFIX[] = "auto:";
    const char *next = strcasecmp(text, "auto") == 0 ? "auto:lqph" : text;
    *classes = strncasecmp(next, PREFIX, strlen(PREFIX)) == 0 ? RK_USE_AUTOMATICALLY : 0;
    next += *classes ? strlen(PREFIX) : 0;
    do {
        const char *letter = *next ? strchr(LETTERS, tolower((unsigned char)*next)) : nullptr;
        if (!letter)
            return rk_fail(ctx, RK_ERROR_USAGE,
                           "--features takes auto, letters of lqpht such as lqh, or auto:LETTERS, not '%s'",
                           text);
        *classes |= 1U << (letter - LETTERS);
    } while (*++next);
    return RK_OK;
}
