/* Option values that are either a keyword or the path of a file, as for --mask and --background. */
#pragma once

#include "options/parsing.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Returns the index of `value` in `keywords`, ignoring case, or `keyword_count` if it is not there. */
static inline size_t rk_find_keyword(const char *value, const char *const *keywords, size_t keyword_count) {
    size_t index = 0;
    while (index < keyword_count && strcasecmp(value, keywords[index]) != 0)
        index++;
    return index;
}

/* Sets *index as rk_find_keyword does. A value without a dot or a slash that names no file is taken for a
 * misspelled keyword of `option`, and is RK_ERROR_USAGE. */
static inline rk_status rk_parse_keyword_or_path(rk_context *ctx, rk_option_id option, const char *value,
                                                 const char *const *keywords, size_t keyword_count,
                                                 size_t *index) {
    *index = rk_find_keyword(value, keywords, keyword_count);
    if (*index == keyword_count && !strpbrk(value, "./") && access(value, F_OK) != 0)
        return rk_match_name(ctx, RK_OPTIONS[option].name, value, keywords, keyword_count, index);
    return RK_OK;
}
